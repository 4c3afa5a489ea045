import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { runCli } from '../../cli/parapet-cli.ts';
import { codeOf, enrol } from '../../support/second-factor.ts';
import { scratchFolder, useServer } from '../../support/server.ts';
import {
  apiClient,
  cookieClient,
  expectRefusal,
  keyClient,
  PASSWORD,
  signIn,
} from '../../support/tracker.ts';
import { operations } from '../../support/world.ts';
import { attemptSignIn, newMember, newOrg } from './team.ts';

const FACTOR = '/account/second-factor';
// The test stands in for the proxy, so that it can speak for several addresses.
const server = useServer({ settings: { trusted_proxies: ['127.0.0.1'] } });
let founder: Awaited<ReturnType<typeof signIn>>;
let org: Awaited<ReturnType<typeof newOrg>>;

beforeAll(async () => {
  const [, setup_token] = await server.program.waitFor(/"setup_token": ?"(\w+)"/);
  const first = { org_name: 'Red Team', username: 'olive', password: PASSWORD, setup_token };
  founder = cookieClient(server, await apiClient(server).send('POST', '/bootstrap', first));
  org = await newOrg(server, founder, 'Careful');
});

async function enrolled(username, role = 'member', home = org) {
  const client = await newMember(server, home, username, role);
  return { ...client, ...(await enrol(client)) };
}

const waitingSession = async (username) => cookieClient(server, await attemptSignIn(server, username));
const statusWith = async (username, code) => (await attemptSignIn(server, username, { code })).status;

test('enrolment takes the password and a first code, and ends other sessions', async () => {
  const ann = await newMember(server, org, 'ann', 'member');
  const [other, key] = [await signIn(server, 'ann'), await keyClient(server, ann)];
  await expectRefusal(ann.send('POST', FACTOR, {}), 400, /password is required/);
  await expectRefusal(ann.send('POST', FACTOR, { password: 'guess' }), 403, /password is wrong/);
  await expectRefusal(key.send('POST', FACTOR, { password: PASSWORD }), 403, /API key/);
  const { secret, uri } = await ann.post(FACTOR, { password: PASSWORD });
  expect(uri).toMatch(new RegExp(`^otpauth://totp/Parapet:ann.*secret=${secret}&`));

  const confirm = (client, code) => client.send('POST', `${FACTOR}/confirm`, { code });
  await expectRefusal(confirm(ann, codeOf(secret, 1)), 403, /code is wrong/);
  await expectRefusal(confirm(other, codeOf(secret)), 409, /not begun/);
  expect(await statusWith('ann', undefined)).toBe(200);
  expect(new Set((await confirm(ann, codeOf(secret))).body.recovery_codes).size).toBe(10);

  await expectRefusal(other.send('GET', '/me'), 401, /has ended/);
  expect(await key.get(FACTOR)).toMatchObject({ enabled: true, recovery_codes_left: 10 });
  await expectRefusal(ann.send('POST', FACTOR, { password: PASSWORD }), 409, /already/);
  expect((await ann.get(org.members)).items).toMatchObject([
    { username: 'olive', has_second_factor: false },
    { username: 'ann', has_second_factor: true },
  ]);
});

test('a password alone opens no route, and the code gives a new session', async () => {
  const { nextCode, firstCode } = await enrolled('bob');
  await expectRefusal(attemptSignIn(server, 'bob', { password: 'guess', code: nextCode }), 401, /password/);
  const first = await attemptSignIn(server, 'bob');
  expect([first.status, first.body]).toEqual([401, { error: expect.any(String), needs: 'code' }]);
  const waiting = cookieClient(server, first);
  for (const { method, template, route } of operations.filter(({ role }) => role !== 'public')) {
    const { status, body } = await waiting.send(method, template.replace(/\{\w+\}/g, '1'));
    expect([route, status, body.needs]).toEqual([route, 401, 'code']);
  }

  const give = (client, code) => client.send('POST', '/session/code', { code });
  await expectRefusal(give(apiClient(server), nextCode), 401, /has ended/);
  expect((await give(waiting, firstCode)).body.error).toMatch(/already used/);
  const bob = cookieClient(server, await give(waiting, ` ${nextCode.slice(0, 3)} ${nextCode.slice(3)}\n`));
  expect((await bob.get('/me')).user.username).toBe('bob');
  await expectRefusal(waiting.send('GET', '/me'), 401, /has ended/);
});

test('of requests that race with one code, one wins', async () => {
  const { nextCode, recoveryCodes } = await enrolled('cat');
  for (const code of [nextCode, recoveryCodes[0].toUpperCase()]) {
    const sessions = await Promise.all([1, 2, 3, 4].map(() => waitingSession('cat')));
    const replies = await Promise.all(sessions.map((each) => each.send('POST', '/session/code', { code })));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 401, 401, 401]);
  }
});

test('guesses are counted across addresses, sessions and routes, and the wait grows', async () => {
  const dan = await enrolled('dan');
  const code = codeOf(dan.secret, 1);
  const guess = (n) => attemptSignIn(server, 'dan', { code }, { 'X-Forwarded-For': `192.0.2.${n}` });
  await expectRefusal(dan.send('POST', `${FACTOR}/disable`, { code }), 403, /code is wrong/);
  expect((await (await waitingSession('dan')).send('POST', '/session/code', { code })).status).toBe(401);
  const replies = await Promise.all(Array.from({ length: 12 }, (_, n) => guess(n)));
  expect(replies.filter(({ status }) => status === 401)).toHaveLength(8);
  await expectRefusal(attemptSignIn(server, 'dan', { code: dan.nextCode }), 429, /Too many wrong codes/);

  const wait = (time) =>
    server.sql(`update parapet_sign_in_failures set expires_at = expires_at - interval '${time}'`);
  await wait('5 minutes');
  expect((await guess(1)).status).toBe(401);
  expect(Number((await guess(2)).headers.get('Retry-After'))).toBeGreaterThan(300);
  await wait('10 minutes');
  expect(await statusWith('dan', dan.recoveryCodes[0])).toBe(200);
  expect([await statusWith('dan', code), await statusWith('dan', code)]).toEqual([401, 401]);
});

test('recovery codes are replaced, and the factor switched off, only with a code', async () => {
  const eve = await enrolled('eve');
  const [code, old] = eve.recoveryCodes;
  const key = await keyClient(server, eve);
  for (const action of ['recovery-codes', 'disable']) {
    await expectRefusal(key.send('POST', `${FACTOR}/${action}`, { code }), 403, /API key/);
    await expectRefusal(eve.send('POST', `${FACTOR}/${action}`, { code: 'x' }), 403, /code is wrong/);
  }
  await expectRefusal(attemptSignIn(server, 'eve', { code, org: 'elsewhere' }), 401, /organization/);
  const { recovery_codes } = await eve.post(`${FACTOR}/recovery-codes`, { code });
  expect(await statusWith('eve', old)).toBe(401);
  expect(await statusWith('ann', recovery_codes[0])).toBe(401);
  await eve.post(`${FACTOR}/disable`, { code: recovery_codes[0] });
  expect(await eve.get(FACTOR)).toMatchObject({ enabled: false, recovery_codes_left: 0 });
  expect(await statusWith('eve', undefined)).toBe(200);
});

test('a waiting session expires, and an account without a password needs a recent sign-in', async () => {
  const [fay, gus] = [
    await newMember(server, org, 'fay', 'viewer'),
    await newMember(server, org, 'gus', 'viewer'),
  ];
  const { recoveryCodes } = await enrolled('hal');
  const waiting = await waitingSession('hal');
  await server.sql(`
    update tracker_users set password_hash = null where id in (${fay.id}, ${gus.id});
    update tracker_sessions set created_at = created_at - interval '10 minutes',
      expires_at = expires_at - interval '10 minutes' where user_id <> ${fay.id}`);
  await expectRefusal(waiting.send('POST', '/session/code', { code: recoveryCodes[0] }), 401, /has ended/);
  await expectRefusal(gus.send('POST', FACTOR, {}), 403, /Sign out and in again/);
  expect((await fay.post(FACTOR, {})).secret).toHaveLength(32);
});

test('no secret or code is logged, audited or kept for a retry', async () => {
  const { headers } = await newMember(server, org, 'ivy', 'member');
  const ivy = apiClient(server, { ...headers, 'Idempotency-Key': 'again' });
  const { secret, firstCode, nextCode, recoveryCodes } = await enrol(ivy);
  expect(await statusWith('ivy', recoveryCodes[0])).toBe(200);
  await (await waitingSession('ivy')).post('/session/code', { code: nextCode });
  const renewed = (await ivy.post(`${FACTOR}/recovery-codes`, { code: recoveryCodes[1] })).recovery_codes;

  const rows = await server.sql(`
    select details::text || sentence as text from tracker_audit_log
    union all select reply from tracker_idempotency_keys union all select digest from tracker_recovery_codes`);
  const kept = rows.map(({ text }) => text).join() + server.output();
  expect(kept).toContain('ivy signed in with their second factor');
  for (const text of [secret, ...recoveryCodes, ...renewed])
    expect(kept.replaceAll('-', '')).not.toContain(text.replaceAll('-', ''));
  expect(kept).not.toMatch(new RegExp(`\\b(${firstCode}|${nextCode})\\b`));
});

test('parapet-cli logs in with a password and a code', async () => {
  const { recoveryCodes } = await enrolled('jon');
  const folder = scratchFolder();
  const cli = (line) =>
    runCli(line, { url: server.url, key: '', pentest: '', folder, stdin: `${PASSWORD}\n` });
  expect(await cli('login --username jon')).toMatchObject({
    code: 4,
    stderr: expect.stringMatching(/--code/),
  });
  expect((await cli(`login --username jon --code ${recoveryCodes[0]}`)).stdout).toMatch(/as jon/);
  expect(readFileSync(join(folder, '.config/parapet/cli.json'), 'utf8')).not.toContain(PASSWORD);
  expect((await cli('second-factor status')).stdout).toMatch(/codes left: 9/);
});

describe('an organization that requires it', () => {
  let strict: typeof org;
  let kim: Awaited<ReturnType<typeof newMember>>;
  let key: Awaited<ReturnType<typeof keyClient>>;

  beforeAll(async () => {
    strict = await newOrg(server, founder, 'Strict');
    kim = await newMember(server, strict, 'kim', 'admin');
    key = await keyClient(server, kim);
  });

  test('has an owner with one', async () => {
    await expectRefusal(
      strict.owner.send('PATCH', strict.path, { require_second_factor: true }),
      409,
      /your own/,
    );
    const { key } = await (await enrolled('lee', 'owner', strict)).post('/api-keys', { name: 'cli' });
    const run = await runCli('second-factor require', {
      url: server.url,
      key,
      pentest: '',
      folder: scratchFolder(),
    });
    expect(run.stdout).toBe('Strict requires a second factor\n');
  });

  test('holds back existing sessions on every route but those to enrol or go, and no key', async () => {
    const open = [];
    for (const { method, template, route } of operations.filter(({ role }) => role !== 'public')) {
      const { body } = await kim.send(method, `${template.replace(/\{\w+\}/g, '1')}?knock=1`);
      if (body.needs !== 'second_factor') open.push(route);
    }
    expect(open.sort()).toEqual([
      'DELETE /session',
      `GET ${FACTOR}`,
      'GET /me',
      'GET /orgs',
      `POST ${FACTOR}`,
      `POST ${FACTOR}/confirm`,
      'POST /session/invitation',
      'POST /session/org',
    ]);
    expect((await attemptSignIn(server, 'kim')).body.must_enrol).toBe(true);
    expect((await key.get(strict.members)).total).toBe(3);
  });

  test('is closed to a session of another organization, by path or by switching', async () => {
    const olive = await signIn(server, 'olive');
    expect((await olive.send('GET', strict.members)).body.needs).toBe('second_factor');
    expect((await olive.send('PATCH', strict.path, { require_second_factor: false })).status).toBe(403);
    expect((await olive.post('/session/org', { org_id: strict.id })).must_enrol).toBe(true);
    expect((await olive.send('GET', '/pentests')).status).toBe(403);
    expect((await olive.post('/session/org', { org_id: org.id })).must_enrol).toBe(false);
    await olive.delete(strict.ownerPath);
  });

  test('opens on enrolment, and closes when the factor is switched off', async () => {
    const { nextCode } = await enrol(kim);
    expect((await kim.send('GET', '/pentests')).status).toBe(200);
    await kim.post(`${FACTOR}/disable`, { code: nextCode });
    expect((await kim.send('GET', '/pentests')).status).toBe(403);
  });
});
