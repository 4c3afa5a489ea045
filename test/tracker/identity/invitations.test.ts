import { TOTP } from 'otpauth';
import { afterEach, beforeAll, describe, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import {
  apiClient,
  cookieClient,
  expectRefusal,
  keyClient,
  PASSWORD,
  setUpOwner,
} from '../../support/tracker.ts';
import { attemptSignIn, newMember, newOrg } from './team.ts';

const server = useServer();
const ENDED = /unknown, or it has been used/;
const orgs = {};
beforeAll(async () => {
  const olive = await setUpOwner(server);
  orgs.crew = await newOrg(server, olive, 'Crew');
  orgs.home = await newOrg(server, olive, 'Home');
});

// One test's dead links must not throttle the next.
const endThrottle = () => server.sql('update parapet_sign_in_failures set expires_at = now()');
afterEach(endThrottle);

const visitor = () => apiClient(server);
const list = () => `${orgs.crew.path}/invitations`;
const invite = (fields = {}, maker = orgs.crew.owner) => maker.post(list(), fields);
const preview = ({ token }) => visitor().send('POST', '/invitations/preview', { token });
const accept = ({ token }, username, fields = {}) =>
  visitor().send('POST', '/invitations/accept', { token, username, password: PASSWORD, ...fields });
const signInWith = ({ token }, username, fields = {}) =>
  visitor().send('POST', '/invitations/sign-in', { token, username, password: PASSWORD, ...fields });
const membersCalled = async (name) => (await orgs.crew.owner.get(`${orgs.crew.members}?q=${name}`)).items;
const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString();

describe('accepting', () => {
  test('a newcomer reads the offer, chooses a password and is signed in, once', async () => {
    const made = await invite({ role: 'viewer', access: 'assigned', note: 'Tom, a contractor' });
    const { id, slug, name } = orgs.crew;
    expect((await preview(made)).body).toEqual({
      org: { id, slug, name },
      role: 'viewer',
      access: 'assigned',
      invited_by: 'olive',
      expires_at: made.expires_at,
    });
    const tom = cookieClient(server, await accept(made, 'tom'));
    expect(await tom.get('/me')).toMatchObject({ user: { username: 'tom' }, org: { id }, role: 'viewer' });
    expect(await membersCalled('tom')).toMatchObject([{ access: 'assigned' }]);
    expect((await attemptSignIn(server, 'tom')).status).toBe(200);
    await expectRefusal(accept(made, 'second'), 404, ENDED);
    const { items } = await orgs.crew.owner.get('/audit?sort=created_at');
    expect(items.map(({ sentence }) => sentence).slice(-4)).toEqual([
      `olive made the invitation ${made.id} to join as viewer, for assigned engagements only`,
      `tom accepted the invitation ${made.id} from olive and joined as viewer`,
      'tom created their account and signed in',
      'tom signed in',
    ]);
  });

  test('a session joins and enters the organization, and a key cannot agree for its issuer', async () => {
    const [made, sam] = [await invite(), await newMember(server, orgs.home, 'sam', 'admin')];
    const body = { token: made.token };
    await expectRefusal(
      (await keyClient(server, sam)).send('POST', '/session/invitation', body),
      403,
      /sign in/,
    );
    await sam.post('/session/invitation', body);
    expect(await sam.get('/me')).toMatchObject({ org: { slug: 'crew' }, role: 'member' });
    expect(JSON.stringify(await orgs.home.owner.get('/audit'))).not.toMatch(/Crew|invitation/);
  });

  test('a user with no organization left joins with their password', async () => {
    await orgs.home.owner.delete((await newMember(server, orgs.home, 'lee', 'member')).path);
    const made = await invite();
    await expectRefusal(signInWith(made, 'lee', { password: 'a guess' }), 401, /username or password/);
    await expectRefusal(signInWith(made, 'nobody'), 401, /username or password/);
    const lee = cookieClient(server, await signInWith(made, 'LEE'));
    expect(await lee.get('/me')).toMatchObject({ user: { username: 'lee' }, org: { slug: 'crew' } });
  });

  test('a password alone does not join a user who has a second factor', async () => {
    const kim = await newMember(server, orgs.home, 'kim', 'member');
    const { secret } = await kim.post('/account/second-factor', { password: PASSWORD });
    const code = new TOTP({ secret }).generate();
    const { recovery_codes } = await kim.post('/account/second-factor/confirm', { code });
    const made = await invite();
    for (const fields of [{}, { code: 'wrong' }, { code }]) {
      const { status, body, headers } = await signInWith(made, 'kim', fields);
      expect([status, body.needs, headers.get('Set-Cookie')]).toEqual([401, 'code', null]);
    }
    expect(await membersCalled('kim')).toEqual([]);
    const joined = cookieClient(server, await signInWith(made, 'kim', { code: recovery_codes[0] }));
    expect((await joined.get('/me')).org.slug).toBe('crew');
    expect(JSON.stringify(await orgs.crew.owner.get('/audit'))).not.toContain(recovery_codes[0]);
  });

  test('a mistake does not spend it', async () => {
    const made = await invite({ role: 'viewer' });
    await expectRefusal(accept(made, 'Ｏlive'), 409, /is taken/);
    await expectRefusal(accept(made, 'max', { password: 'short' }), 400, /password.*8/);
    await expectRefusal(signInWith(made, 'olive'), 409, /already a member/);
    const again = orgs.crew.owner.send('POST', '/session/invitation', { token: made.token });
    await expectRefusal(again, 409, /already a member/);
    expect(await membersCalled('olive')).toMatchObject([{ role: 'owner' }]);
    expect((await accept(made, 'max')).status).toBe(201);
  });

  test('several uses at once give one member, and no other account', async () => {
    const made = await invite();
    const replies = await Promise.all([1, 2, 3, 4].map((n) => accept(made, `twin${n}`)));
    expect(replies.map(({ status }) => status).sort()).toEqual([201, 404, 404, 404]);
    expect(await membersCalled('twin')).toHaveLength(1);
    expect(await server.sql("select id from tracker_users where username like 'twin%'")).toHaveLength(1);
  });

  test('guesses are throttled for a while, and a right token clears nothing', async () => {
    const made = await invite();
    for (let n = 0; n < 10; n++) {
      expect((await preview(made)).status).toBe(200);
      await expectRefusal(preview({ token: `guess${n}` }), 404, ENDED);
    }
    await expectRefusal(preview(made), 429, /try again in/);
    await expectRefusal(accept(made, 'hasty'), 429, /try again in/);
    await endThrottle();
    expect((await preview(made)).status).toBe(200);
  });
});

describe('making and ending', () => {
  test('it gives no more than its maker holds, and does not last for ever', async () => {
    const admin = await keyClient(server, orgs.crew.owner, { role: 'admin', expires_at: inDays(2) });
    for (const [fields, status, cause] of [
      [{ role: 'owner' }, 403, /Only an owner/],
      [{ role: 'admin', access: 'assigned' }, 400, /access must be all/],
      [{ expires_at: inDays(-1) }, 400, /in the future/],
      [{ expires_at: inDays(31) }, 400, /within 30 days/],
      [{ expires_at: inDays(3) }, 403, /outlive/],
      [{ base_url: 'javascript:alert(1)' }, 400, /base_url must be/],
    ])
      await expectRefusal(admin.send('POST', list(), fields), status, cause);
    const daysOf = ({ expires_at }) => Math.round((Date.parse(expires_at) - Date.now()) / 86_400_000);
    expect([await invite(), await invite({}, admin)].map(daysOf)).toEqual([7, 2]);
  });

  test('it ends when revoked, and when it expires', async () => {
    const [revoked, expired, open] = [
      await invite({ note: 'trio' }),
      await invite({ note: 'trio' }),
      await invite({ note: 'trio' }),
    ];
    await orgs.crew.owner.delete(`${list()}/${revoked.id}`);
    await server.sql(`update tracker_invitations set expires_at = now() where id = ${expired.id}`);
    for (const made of [revoked, expired]) await expectRefusal(accept(made, 'late'), 404, ENDED);
    expect((await orgs.crew.owner.get(`${list()}?q=TRIO`)).items).toMatchObject([{ id: open.id }]);
  });

  test('it ends for good when its maker can no longer make it', async () => {
    const ada = await newMember(server, orgs.crew, 'ada', 'owner');
    const made = [await invite({ role: 'owner' }, ada), await invite({ role: 'admin' }, ada)];
    const statusesAs = async (role) => {
      await orgs.crew.owner.patch(ada.path, { role });
      return (await Promise.all(made.map((each) => preview(each)))).map(({ status }) => status);
    };
    expect(await statusesAs('admin')).toEqual([404, 200]);
    expect(await statusesAs('member')).toEqual([404, 404]);
    expect(await statusesAs('owner')).toEqual([404, 404]);
    const last = await invite({}, ada);
    await orgs.crew.owner.delete(ada.path);
    await expectRefusal(preview(last), 404, ENDED);
  });

  test('it ends with the key that made it, or with a key above that', async () => {
    const top = await orgs.crew.owner.post('/api-keys', { name: 'top' });
    const child = await keyClient(server, apiClient(server, { Authorization: `Bearer ${top.key}` }));
    const made = await invite({}, child);
    expect(await orgs.crew.owner.get(`/api-keys/${top.id}/descendants`)).toMatchObject({ invitations: 1 });
    await orgs.crew.owner.delete(`/api-keys/${top.id}`);
    await expectRefusal(preview(made), 404, ENDED);
  });

  test("the link has the caller's address, and its token is not stored", async () => {
    const headers = { 'Idempotency-Key': 'once' };
    const { id, token, url } = await orgs.crew.owner.post(
      list(),
      { base_url: 'https://team.example/parapet' },
      headers,
    );
    expect(url).toBe(`https://team.example/parapet/#/invitation?token=${token}`);
    await expectRefusal(orgs.crew.owner.send('POST', list(), {}, headers), 422, new RegExp(`id ${id}\\b`));
    const stored = [await server.sql('select * from tracker_invitations'), await orgs.crew.owner.get(list())];
    const una = await newMember(server, orgs.home, 'una', 'member');
    await una.post('/session/invitation', { token }, { 'Idempotency-Key': 'join' });
    for (const table of ['tracker_audit_log', 'tracker_idempotency_keys'])
      stored.push(await server.sql(`select * from ${table}`));
    expect(JSON.stringify(stored)).not.toContain(token);
  });
});
