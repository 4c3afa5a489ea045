import { decodeJwt, SignJWT, UnsecuredJWT } from 'jose';
import { beforeAll, describe, expect, test } from 'vitest';
import { ADMIN_SQL, basic, cheapHash, clientOf, useExchange } from '../client.ts';

const SECRET = 'a signing secret for tests only, of some length';
const ROOT = '/taxii2/default/';
const ADMIN = { username: 'admin', password: 'admin-pass' };

describe('by default', () => {
  const accounts = { zoë: 'pä:ss', guessed: 'right', changing: 'before', leaving: 'bye' };
  const { server, anonymous, newCollection } = useExchange({
    settings: { auth: { secret: SECRET, token_ttl_secs: 600 }, trusted_proxies: ['127.0.0.1'] },
    seedSql:
      ADMIN_SQL +
      Object.entries(accounts)
        .map(
          ([name, password]) =>
            `insert into accounts values (default, '${name}', '${cheapHash(password)}', null, 'junk');`,
        )
        .join(''),
  });
  const statusWith = async (authorization: string, headers = {}) =>
    (await clientOf(server, authorization).get(ROOT, headers)).status;
  const signIn = (fields: unknown, headers = {}) =>
    anonymous.send('POST', '/management/auth', fields, headers);
  const tokenOf = (claims, secret = SECRET) =>
    new SignJWT(claims).setProtectedHeader({ alg: 'HS256' }).sign(Buffer.from(secret));

  beforeAll(() => newCollection());

  test('health needs no credentials', async () => {
    expect((await anonymous.get('/management/health')).body).toEqual({ alive: true });
  });

  test("a token has OpenTAXII's claims and works as Bearer or Token", async () => {
    const { token } = (await signIn(ADMIN)).body;
    expect(decodeJwt(token)).toEqual({
      account_id: 1,
      seal: expect.any(String),
      exp: expect.closeTo(Date.now() / 1000 + 600, -2),
    });
    for (const scheme of ['Bearer', 'bearer', 'Token'])
      expect(await statusWith(`${scheme} ${token}`)).toBe(200);
  });

  test('signing in takes a form too, and refuses what is missing or wrong', async () => {
    const form = { 'Content-Type': 'application/x-www-form-urlencoded' };
    expect((await signIn(String(new URLSearchParams(ADMIN)), form)).body).toHaveProperty('token');
    expect(await signIn({ username: 'admin' })).toMatchObject({
      status: 400,
      body: { error: 'password is required' },
    });
    expect((await signIn('{')).status).toBe(400);
    for (const username of ['admin', 'nobody', 'a\0']) {
      expect((await signIn({ username, password: 'wrong' })).body).toEqual({
        error: 'Wrong username or password',
      });
    }
  });

  test('Basic works in UTF-8 and in Latin-1', async () => {
    expect(await statusWith(basic('zoë', 'pä:ss'))).toBe(200);
    expect(await statusWith(`Basic ${btoa('zoë:pä:ss')}`)).toBe(200);
  });

  test('bad credentials get 401 with a challenge, even where none are needed', async () => {
    const exp = Math.floor(Date.now() / 1000) + 600;
    const tokens = [
      'nonsense',
      new UnsecuredJWT({ account_id: 1, exp }).encode(),
      await tokenOf({ account_id: 1, exp }, `not ${SECRET}`),
      await tokenOf({ account_id: 1, exp: exp - 1200 }),
      await tokenOf({ account_id: 1 }),
      await tokenOf({ account_id: 2 ** 40, exp }),
      await tokenOf({ account_id: '1', exp }),
    ];
    for (const value of [
      basic('admin', 'no'),
      'Basic !',
      'Basic',
      'Digest x',
      ...tokens.map((t) => `Bearer ${t}`),
    ]) {
      const { status, headers } = await clientOf(server, value).get('/taxii2/');
      expect([status, headers.get('WWW-Authenticate')], value).toEqual([
        401,
        expect.stringMatching(/^Basic realm=/),
      ]);
    }
    expect(await statusWith(`Bearer ${await tokenOf({ account_id: 1, exp })}`)).toBe(200);
  });

  test('a burst of first requests shares one check instead of overflowing the queue', async () => {
    const from = { 'X-Forwarded-For': '192.0.2.9' };
    const burst = Array.from({ length: 150 }, () => statusWith(basic('admin', 'admin-pass'), from));
    expect(new Set(await Promise.all(burst))).toEqual(new Set([200]));
  });

  test('ten failures throttle that account at that address, whatever the password', async () => {
    expect(await statusWith(basic('guessed', 'right'))).toBe(200);
    for (let n = 0; n < 10; n++) expect(await statusWith(basic('guessed', `wrong ${n}`))).toBe(401);
    const { status, headers } = await clientOf(server, basic('guessed', 'right')).get(ROOT);
    expect([status, Number(headers.get('Retry-After')) > 0]).toEqual([429, true]);
    expect(await statusWith(basic('guessed', 'right'), { 'X-Forwarded-For': '192.0.2.1' })).toBe(200);
    expect(await statusWith(basic('admin', 'admin-pass'))).toBe(200);
  });

  test('a changed password and a removed account take effect at once', async () => {
    const { token } = (await signIn({ username: 'leaving', password: 'bye' })).body;
    expect(await statusWith(basic('changing', 'before'))).toBe(200);
    await server.sql(`
      update accounts set password_hash = '${cheapHash('after')}' where username = 'changing';
      delete from accounts where username = 'leaving'`);
    expect(await statusWith(basic('changing', 'before'))).toBe(401);
    expect(await statusWith(basic('changing', 'after'))).toBe(200);
    expect(await statusWith(`Bearer ${token}`)).toBe(401);
  });
});

describe('without support_basic_auth', () => {
  const { server, admin, anonymous } = useExchange({ settings: { support_basic_auth: false } });

  test('only tokens work', async () => {
    const { status, headers } = await admin.get('/taxii2/');
    expect([status, headers.get('WWW-Authenticate')]).toEqual([401, 'Bearer realm="TAXII"']);
    const { token } = (await anonymous.send('POST', '/management/auth', ADMIN)).body;
    expect((await clientOf(server, `Bearer ${token}`).get('/management/accounts')).status).toBe(200);
  });
});
