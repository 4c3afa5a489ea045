import { request } from 'node:http';
import { beforeAll, describe, expect, test } from 'vitest';
import { useServer } from '../support/server.ts';
import { apiClient, cookieClient, expectRefusal, PASSWORD, signIn } from '../support/tracker.ts';

const server = useServer();
const nobody = apiClient(server);
const owner = { org_name: 'Équipe Rouge', username: 'Olive', password: PASSWORD };

describe('first-run set-up', () => {
  test('refuses a short password and changes nothing', async () => {
    await expectRefusal(
      nobody.send('POST', '/bootstrap', { ...owner, password: 'short' }),
      400,
      /password.*8/,
    );
    expect(await nobody.get('/bootstrap')).toEqual({ needs_setup: true });
  });

  test('asks for the token when a proxy is in between', async () => {
    const proxied = { 'X-Forwarded-For': '203.0.113.9' };
    expect(await nobody.get('/bootstrap', undefined, proxied)).toEqual({
      needs_setup: true,
      needs_setup_token: true,
    });
    await expectRefusal(nobody.send('POST', '/bootstrap', owner, proxied), 403, /setup_token/);
    await expectRefusal(
      nobody.send('POST', '/bootstrap', { ...owner, setup_token: 'guess' }, proxied),
      403,
      /setup_token/,
    );
  });

  test('does not answer to a foreign host name', async () => {
    const status = await new Promise((resolve) => {
      request(`${server.url}/api/v1/bootstrap`, { headers: { Host: 'rebound.example' } }, (reply) =>
        resolve(reply.resume().statusCode),
      ).end();
    });
    expect(status).toBe(403);
  });

  test('of several at once, one wins and is signed in', async () => {
    const replies = await Promise.all([1, 2, 3].map(() => nobody.send('POST', '/bootstrap', owner)));
    expect(replies.map((reply) => reply.status).sort()).toEqual([201, 409, 409]);
    const winner = replies.find((reply) => reply.status === 201);
    expect(winner.headers.get('Set-Cookie')).toMatch(/HttpOnly.*SameSite=Lax/);
    expect(await cookieClient(server, winner).get('/me')).toMatchObject({
      user: { username: 'Olive' },
      org: { slug: 'equipe-rouge', name: 'Équipe Rouge' },
      role: 'owner',
      auth: 'session',
      binary_path: expect.stringContaining('parapet'),
    });
    expect(await nobody.get('/bootstrap')).toEqual({ needs_setup: false });
  });
});

describe('sessions', () => {
  let olive: ReturnType<typeof apiClient>;
  beforeAll(async () => {
    olive = await signIn(server, 'OLIVE');
  });

  test('an unknown user, a wrong password and a wrong organization look alike', async () => {
    const attempts = [{ username: 'ghost' }, { password: 'not the password' }, { org: 'elsewhere' }];
    for (const attempt of attempts) {
      const reply = nobody.send('POST', '/session', { username: 'olive', password: PASSWORD, ...attempt });
      await expectRefusal(reply, 401, /^The username, password or organization is wrong$/);
    }
  });

  test('signing in again replaces the session, and signing out ends it', async () => {
    const first = await signIn(server, 'olive');
    const second = cookieClient(
      server,
      await first.send('POST', '/session', { username: 'olive', password: PASSWORD }),
    );
    await expectRefusal(first.send('GET', '/me'), 401, /sign in/);
    expect((await second.send('DELETE', '/session')).status).toBe(204);
    await expectRefusal(second.send('GET', '/me'), 401, /sign in/);
  });

  test.each([
    [{ Origin: 'https://evil.example' }, 403],
    [{ Origin: 'null' }, 403],
    [{ 'Sec-Fetch-Site': 'same-site' }, 403],
    [{ 'Sec-Fetch-Site': 'same-origin' }, 201],
    [{}, 201],
  ])('a change marked %j gets %i', async (headers, status) => {
    expect((await olive.send('POST', '/pentests', { name: 'x' }, headers)).status).toBe(status);
  });

  test('ten failures throttle that name, whatever the forwarding headers say', async () => {
    const guess = (n) =>
      nobody.send(
        'POST',
        '/session',
        { username: 'mallory', password: `guess ${n}` },
        { 'X-Forwarded-For': `203.0.113.${n}` },
      );
    const replies = await Promise.all(Array.from({ length: 14 }, (_, n) => guess(n)));
    expect(replies.filter((reply) => reply.status === 401)).toHaveLength(10);
    const refused = replies.filter((reply) => reply.status === 429);
    expect(refused).toHaveLength(4);
    expect(Number(refused[0].headers.get('Retry-After'))).toBeGreaterThan(0);
    await signIn(server, 'olive');
  });
});
