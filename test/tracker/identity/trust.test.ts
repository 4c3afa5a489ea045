import { request } from 'node:http';
import { beforeAll, describe, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import {
  apiClient,
  cookieClient,
  expectRefusal,
  keyClient,
  newPentest,
  PASSWORD,
  signIn,
  uploadForm,
} from '../../support/tracker.ts';
import { attemptSignIn, newMember, newOrg } from './team.ts';

const NEW_PASSWORD = 'a different phrase';

// The test stands in for the proxy, so that it can speak for several addresses.
const server = useServer({ settings: { trusted_proxies: ['127.0.0.1'] } });
const nobody = apiClient(server);
const first = { org_name: 'Red Team', username: 'olive', password: PASSWORD };

function statusUnderHost(Host, method, path, headers = {}) {
  return new Promise((resolve) => {
    const options = { method, headers: { ...headers, Host, Origin: `http://${Host}` } };
    request(`${server.url}/api/v1${path}`, options, (reply) => resolve(reply.resume().statusCode)).end();
  });
}

describe('first run', () => {
  test('a rebound name or another origin cannot set the server up', async () => {
    expect(await statusUnderHost('rebound.example', 'POST', '/bootstrap')).toBe(403);
    await expectRefusal(
      nobody.send('POST', '/bootstrap', first, { Origin: 'https://evil.example' }),
      403,
      /origin/,
    );
  });

  test('a server behind a proxy takes only the printed token, and only once', async () => {
    await expectRefusal(nobody.send('POST', '/bootstrap', first), 403, /setup_token/);
    const [, setup_token] = await server.program.waitFor(/"setup_token": ?"(\w+)"/);
    await nobody.post('/bootstrap', { ...first, setup_token });
    await expectRefusal(
      nobody.send('POST', '/bootstrap', { ...first, username: 'late', setup_token }),
      409,
      /already/,
    );
  });
});

describe('a server that is set up', () => {
  let org: Awaited<ReturnType<typeof newOrg>>;
  beforeAll(async () => {
    org = await newOrg(server, await signIn(server, 'olive'), 'Crew');
  });

  test('the cookie is Secure behind HTTPS, and never one that the caller chose', async () => {
    const planted = { Cookie: 'parapet_session=planted' };
    const reply = await attemptSignIn(server, 'olive', {}, { ...planted, 'X-Forwarded-Proto': 'https' });
    expect(reply.headers.get('Set-Cookie')).toMatch(/^parapet_session=\w{43};.*Secure/);
    await expectRefusal(nobody.send('GET', '/me', undefined, planted), 401, /sign in/);
  });

  test("a password change ends the user's other sessions alone", async () => {
    const pat = await newMember(server, org, 'pat', 'member');
    const [other, key] = [await signIn(server, 'pat'), await keyClient(server, pat)];
    const change = (current_password, new_password) =>
      pat.send('POST', '/account/password', { current_password, new_password });
    await expectRefusal(change('not it', NEW_PASSWORD), 403, /current_password/);
    await expectRefusal(change(PASSWORD, 'short'), 400, /new_password.*8/);
    await other.get('/me');

    expect((await change(PASSWORD, NEW_PASSWORD)).status).toBe(204);
    await expectRefusal(other.send('GET', '/me'), 401, /sign in/);
    for (const client of [pat, key, org.owner]) await client.get('/me');
    expect((await attemptSignIn(server, 'pat')).status).toBe(401);
    const again = await signIn(server, 'pat', NEW_PASSWORD);

    await key.post('/account/password', { current_password: NEW_PASSWORD, new_password: PASSWORD });
    for (const client of [pat, again]) await expectRefusal(client.send('GET', '/me'), 401, /sign in/);
  });

  test.each([
    { Origin: 'https://evil.example' },
    { Origin: 'http://127.0.0.1:1' },
    { 'Sec-Fetch-Site': 'cross-site' },
  ])('a page marked %j cannot upload, sign in, sign out or delete', async (headers) => {
    const { path } = await newPentest(org.owner);
    for (const [method, target, body] of [
      ['POST', `${path}/ingest`, uploadForm('<nmaprun/>', 'scan.xml')],
      ['POST', '/session', { username: 'olive', password: PASSWORD }],
      ['DELETE', '/session'],
      ['DELETE', org.path],
    ]) {
      await expectRefusal(org.owner.send(method, target, body, headers), 403, /another origin/);
    }
  });

  test('a form without any mark cannot pass as a sign-in', async () => {
    const body = JSON.stringify({ username: 'olive', password: PASSWORD });
    await expectRefusal(
      nobody.send('POST', '/session', body, { 'Content-Type': 'text/plain' }),
      415,
      /application\/json/,
    );
  });

  test.each([
    ['rebound.example', 403],
    ['localhost.rebound.example', 403],
    ['127.0.0.1.rebound.example', 403],
    ['localhost', 200],
  ])('a signed-in request under the name %s gets %i', async (host, status) => {
    expect(await statusUnderHost(host, 'GET', '/me', org.owner.headers)).toBe(status);
  });

  test('an unknown user, a removed one and a wrong password look alike', async () => {
    await org.owner.delete((await newMember(server, org, 'gone', 'member')).path);
    const replies = [
      await attemptSignIn(server, 'ghost'),
      await attemptSignIn(server, 'gone'),
      await attemptSignIn(server, 'olive', { password: 'not the password' }),
      await attemptSignIn(server, 'pat', { org: 'red-team' }),
    ].map(({ status, body, headers }) => ({ status, body, headers: [...headers.keys()] }));
    expect(replies[0].status).toBe(401);
    expect(replies).toEqual(replies.map(() => replies[0]));
  });

  test('wrong passwords in both places count together, for one address and for a while', async () => {
    const tom = await newMember(server, org, 'tom', 'viewer');
    const from = (n) => ({ 'X-Forwarded-For': `198.51.100.${n}, 203.0.113.9` });
    const change = (current_password, n) =>
      tom.send('POST', '/account/password', { current_password, new_password: NEW_PASSWORD }, from(n));
    for (let n = 0; n < 5; n++) {
      expect((await change('guess', n)).status).toBe(403);
      expect(
        (await attemptSignIn(server, n % 2 ? 'TOM' : 'tom', { password: 'guess' }, from(n))).status,
      ).toBe(401);
    }
    for (const reply of [await change(PASSWORD, 9), await attemptSignIn(server, 'tom', {}, from(9))]) {
      expect(reply.status).toBe(429);
      expect(Number(reply.headers.get('Retry-After'))).toBeLessThanOrEqual(300);
    }
    expect((await attemptSignIn(server, 'tom', {}, { 'X-Forwarded-For': '203.0.113.10' })).status).toBe(200);
    await server.sql('update parapet_sign_in_failures set expires_at = now()');
    expect((await attemptSignIn(server, 'tom', {}, from(9))).status).toBe(200);
  });

  test('Basic credentials are no way around the limit, because the tracker takes none', async () => {
    const basic = { Authorization: `Basic ${btoa(`olive:${PASSWORD}`)}` };
    await expectRefusal(nobody.send('GET', '/me', undefined, basic), 401, /Sign in/);
  });

  test('no table or log holds a password, key or session token, and no audit entry a hash', async () => {
    const session = cookieClient(server, await attemptSignIn(server, 'olive'));
    const { key } = await session.post('/api-keys', { name: 'dumped key' });
    const tables = await server.sql(`
      select tablename, query_to_xml(format('select * from %I', tablename), true, false, '')::text as dump
      from pg_tables where schemaname = current_schema()`);
    const everything = JSON.stringify(tables) + server.output();
    expect(everything).toContain('dumped key');
    for (const secret of [PASSWORD, NEW_PASSWORD, key.slice(-40), session.headers.Cookie.slice(-43)]) {
      expect(everything).not.toContain(secret);
    }
    expect(tables.find(({ tablename }) => tablename === 'tracker_audit_log').dump).not.toMatch(
      /scrypt|[0-9a-f]{64}/,
    );
  });
});
