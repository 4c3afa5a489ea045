import { TOTP } from 'otpauth';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { CLIENT_SECRET, startProvider } from '../../support/provider.ts';
import { useServer } from '../../support/server.ts';
import { setUpWithToken, signOnSteps } from '../../support/sign-on.ts';
import { apiClient, expectRefusal, keyClient, PASSWORD, signIn } from '../../support/tracker.ts';

// Only ever read from a redirect.
const PANEL = 'https://parapet.invalid/tracker/';
const DISCOVERY = '/.well-known/openid-configuration';
const SPENT = /expired, was already used or began in another browser/;

const provider = await startProvider(PANEL);
const server = useServer({ settings: { domain: PANEL, oidc: { ...provider.settings, timeout_secs: 3 } } });
const { visit, visitToLink, finish, signOn, join, link } = signOnSteps(server, provider);
const nobody = apiClient(server);
let owner: ReturnType<typeof apiClient>;

beforeAll(async () => {
  owner = await setUpWithToken(server);
  provider.people['olive-1'] = {
    preferred_username: 'olive',
    email: 'olive@firm.example',
    email_verified: true,
  };
  expect((await link(owner, 'olive-1')).status).toBe(200);
});
afterEach(() => provider.mend());
afterAll(() => provider.stop());

const invite = async (terms = {}) => (await owner.post('/orgs/1/invitations', terms)).token;
const sentences = async () => (await owner.get('/audit?page_size=5')).items.map(({ sentence }) => sentence);
const json = (body) => (response) =>
  response.setHeader('Content-Type', 'application/json').end(JSON.stringify(body));

async function newMember(username) {
  await owner.post('/orgs/1/members', { username, password: PASSWORD });
  return signIn(server, username);
}

test('a linked user signs in, also to a server that did not see the start', async () => {
  const trip = await visit({ subject: 'olive-1' });
  await server.restart();
  const { browser } = await finish(trip);
  expect(await browser.get('/me')).toMatchObject({ user: { username: 'olive' }, auth: 'session' });
  expect(await browser.get('/account/identity')).toMatchObject({
    has_password: true,
    linked: { issuer: `${provider.issuer}/`, subject: 'olive-1', label: 'olive@firm.example' },
  });
  expect((await sentences()).slice(0, 2)).toEqual([
    'olive signed in through the identity provider',
    'olive linked their account at the identity provider',
  ]);
});

test('the request has PKCE and the address from the settings, and its cookie is kept from scripts', async () => {
  const { body, headers } = await nobody.send(
    'POST',
    '/single-sign-on',
    {},
    { 'X-Forwarded-Host': 'other.invalid' },
  );
  expect(Object.fromEntries(new URL(body.url).searchParams)).toMatchObject({
    redirect_uri: PANEL,
    code_challenge_method: 'S256',
    nonce: expect.stringMatching(/^\w{64}$/),
  });
  expect(headers.get('Set-Cookie')).toMatch(/^__Host-.*HttpOnly; Secure; SameSite=Lax/);
  expect((await nobody.get('/bootstrap')).single_sign_on).toEqual({
    name: 'Acme ID',
    password_sign_in: true,
  });
});

test('an answer works once, in time, and only in the browser that asked, which may have two under way', async () => {
  const first = await visit({ subject: 'olive-1' });
  const second = await visit({ subject: 'olive-1' }, first.browser);
  const other = await visit({ subject: 'olive-1' });
  for (const browser of [nobody, other.browser])
    await expectRefusal(finish({ ...first, browser }), 403, SPENT);
  const race = await Promise.all([1, 2].map(() => finish({ ...first, browser: second.browser })));
  expect(race.map(({ status }) => status).sort()).toEqual([200, 403]);
  expect((await finish(second)).status).toBe(200);
  await server.sql('update tracker_sign_on_attempts set expires_at = now()');
  await expectRefusal(finish(other), 403, SPENT);
});

test("one attempt's code is no good in another", async () => {
  const [theirs, ours] = [await visit({ subject: 'olive-1' }), await visit({ subject: 'stranger' })];
  const response = new URLSearchParams(ours.response);
  response.set('code', new URLSearchParams(theirs.response).get('code'));
  await expectRefusal(finish({ ...ours, response: String(response) }), 503, /could not be used/);
});

test("a stranger gets nothing, even with a user's name and verified address", async () => {
  const counts = () =>
    server.sql(
      `select ${['users', 'user_identities', 'members', 'sessions', 'audit_log', 'sign_on_attempts'].map(
        (table) => `(select count(*) from tracker_${table}) as ${table}`,
      )}`,
    );
  const before = await counts();
  for (const subject of ['olive', 'OLIVE-1']) {
    provider.people[subject] = provider.people['olive-1'];
    const refused = await signOn(subject);
    await expectRefusal(refused, 403, new RegExp(`No Parapet user is linked.*"${subject}"`));
    expect(refused.headers.has('Set-Cookie')).toBe(false);
  }
  expect(await counts()).toEqual(before);
});

test('the same subject from another issuer is another person', async () => {
  await server.sql(`insert into tracker_user_identities values ('https://former.invalid/', 'former', 1)`);
  await expectRefusal(signOn('former'), 403, /No Parapet user/);
});

describe('linking', () => {
  test('takes the password, and is finished by the session that gave it', async () => {
    const ana = await newMember('ana');
    const start = (client, current_password) =>
      client.send('POST', '/account/identity/start', { current_password });
    await expectRefusal(start(ana, 'a wrong guess'), 403, /current_password is wrong/);
    await expectRefusal(start(await keyClient(server, ana), PASSWORD), 403, /link an account/);
    await expectRefusal(finish(await visit({ subject: 'ana-1' }, ana), '/account/identity'), 403, SPENT);

    const trip = await visitToLink(ana, 'ana-1');
    const { browser: asOlive } = await visit(
      { subject: 'x' },
      apiClient(server, {
        Cookie: trip.browser.headers.Cookie.replace(ana.headers.Cookie, owner.headers.Cookie),
      }),
    );
    await expectRefusal(finish({ ...trip, browser: asOlive }, '/account/identity'), 403, SPENT);
    await expectRefusal(finish(trip), 403, SPENT);
    expect((await finish(trip, '/account/identity')).body.linked.subject).toBe('ana-1');
  });

  test('is one to one, and unlinking ends the other sessions', async () => {
    const ben = await newMember('ben');
    await expectRefusal(link(ben, 'olive-1'), 409, /linked to another user/);
    await link(ben, 'ben-1');
    await expectRefusal(link(ben, 'ben-2'), 409, /unlink that first/);
    const { browser } = await signOn('ben-1');
    await ben.delete('/account/identity');
    expect((await browser.send('GET', '/me')).status).toBe(401);
    await expectRefusal(signOn('ben-1'), 403, /No Parapet user/);
    await expectRefusal(ben.send('DELETE', '/account/identity'), 404, /not linked/);
    expect(await sentences()).toContain('ben unlinked their account at the identity provider');
  });
});

describe('an invitation', () => {
  test('makes a user with a free name and no password, who cannot unlink', async () => {
    provider.people.namesake = provider.people['olive-1'];
    const token = await invite({ role: 'viewer' });
    await expectRefusal(join('namesake', { token, username: 'OLIVE' }), 409, /is taken.*If it is yours/);
    const { browser, body } = await join('namesake', { token });
    expect(body).toMatchObject({ user: { username: 'olive2' }, role: 'viewer' });
    await expectRefusal(join('latecomer', { token }), 404, /invitation/);
    await expectRefusal(browser.send('DELETE', '/account/identity'), 409, /no password/);
    await expectRefusal(nobody.send('POST', '/session', { username: 'olive2', password: '' }), 401, /wrong/);

    await owner.delete(`/orgs/1/members/${body.user.id}`);
    await expectRefusal(signOn('namesake'), 403, /no organization/);
    expect((await join('namesake', { token: await invite(), username: 'unused' })).body.user).toEqual(
      body.user,
    );
  });

  test("takes the name from UserInfo where the ID token has none, but never another person's", async () => {
    provider.profiles['carl-1'] = { preferred_username: 'carl', email: 'carl@firm.example' };
    const { browser, body } = await join('carl-1', { token: await invite() });
    expect(body.user.username).toBe('carl');
    expect((await browser.get('/account/identity')).linked.label).toBe('carl@firm.example');

    for (const fault of [json({ sub: 'olive-1', name: 'Olive' }), (response) => response.destroy()]) {
      provider.faults['/me'] = fault;
      expect((await signOn('carl-1')).body.user).toEqual(body.user);
      expect((await browser.get('/account/identity')).linked.label).toBe('carl@firm.example');
    }
  });

  test('is kept when the person is a member already', async () => {
    const token = await invite();
    await expectRefusal(join('olive-1', { token }), 409, /already a member/);
    expect((await join('cy-1', { token, username: 'Cy' })).body.user.username).toBe('Cy');
  });
});

test('the second factor is still asked for', async () => {
  const { browser } = await join('dee-1', { token: await invite() });
  const { secret } = await browser.post('/account/second-factor', {});
  const { recovery_codes } = await browser.post('/account/second-factor/confirm', {
    code: new TOTP({ secret }).generate(),
  });
  const waiting = (await signOn('dee-1')).browser;
  expect((await waiting.send('GET', '/me')).body.needs).toBe('code');
  expect((await waiting.post('/session/code', { code: recovery_codes[0] })).user.username).toBe('user');
});

describe('a provider', () => {
  test('that refuses is quoted', async () => {
    await expectRefusal(finish(await visit({ deny: '1' })), 403, /refused the sign-in: "access_denied"/);
  });

  test('that rotates its keys is followed at once, and a token that no listed key signed is refused', async () => {
    const old = await (await fetch(`${provider.issuer}/jwks`)).json();
    provider.rotateKeys();
    expect((await signOn('olive-1')).status).toBe(200);
    const {
      keys: [{ kid }],
    } = await (await fetch(`${provider.issuer}/jwks`)).json();
    provider.faults['/jwks'] = json({ keys: [{ ...old.keys[0], kid }] });
    await expectRefusal(signOn('olive-1'), 503, /could not be used/);
    await expect.poll(server.output).toMatch(/signature verification failed/);
  });

  test.each([
    ['never answers', '/token', () => undefined, /no answer within 3 s/],
    ['stops halfway', '/jwks', (response) => response.write('{'), /no answer within 3 s/],
    ['answers without end', '/token', json('x'.repeat(2 ** 20)), /larger than 1048576 bytes/],
    ['redirects', '/token', (response) => response.writeHead(307, { Location: '/me' }).end(), /307/],
    ['drops the connection', '/token', (response) => response.destroy(), /fetch failed|socket|connection/i],
    [
      'rejects the client',
      '/token',
      (response) =>
        json({ error: 'invalid_client', error_description: CLIENT_SECRET })(
          Object.assign(response, { statusCode: 400 }),
        ),
      /invalid_client/,
    ],
    ['names another issuer', DISCOVERY, json({ issuer: `${provider.issuer}/other` }), /does not match/],
    [
      'names an endpoint without https',
      DISCOVERY,
      json({ issuer: provider.issuer, token_endpoint: provider.issuer.replace('http', 'ftp') }),
      /https/i,
    ],
  ])('that %s signs nobody in, and the log says why', async (_what, path, fault, cause) => {
    const trip = await visit({ subject: 'olive-1' });
    const logged = server.output().length;
    provider.faults[path] = fault;
    await expectRefusal(finish(trip), 503, /identity provider did not answer/);
    await expect.poll(() => server.output().slice(logged), { timeout: 10_000 }).toMatch(cause);
    expect(server.output()).not.toContain(CLIENT_SECRET);
  });

  test('that is down stops neither the start nor passwords', async () => {
    provider.faults[DISCOVERY] = (response) => response.destroy();
    await server.restart();
    await expectRefusal(nobody.send('POST', '/single-sign-on', {}), 503, /identity provider/);
    await (await signIn(server, 'olive')).get('/ready');
    provider.mend();
    expect((await signOn('olive-1')).status).toBe(200);
  });
});
