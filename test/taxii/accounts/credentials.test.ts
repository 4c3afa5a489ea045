import { randomUUID } from 'node:crypto';
import { SignJWT } from 'jose';
import { expect, test } from 'vitest';
import { basic, cheapHash, clientOf, useExchange } from '../client.ts';

const SECRET = 'a signing secret for tests only, of some length';
const { server, admin, anonymous, newCollection } = useExchange({ settings: { auth: { secret: SECRET } } });

const statusesOf = (...values: string[]) =>
  Promise.all(values.map(async (value) => (await clientOf(server, value).get('/taxii2/')).status));

async function tokenFor(username: string, password: string) {
  const { status, body } = await anonymous.send('POST', '/management/auth', { username, password });
  expect(status).toBe(200);
  return `Bearer ${body.token}`;
}

/** An account as OpenTAXII left it, with a token of OpenTAXII's. */
async function member() {
  const username = randomUUID();
  const [{ id }] = await server.sql<{ id: number }>(`
    insert into accounts (username, password_hash, _permissions)
    values ('${username}', '${cheapHash('old')}', '{}') returning id`);
  const inherited = await new SignJWT({ account_id: id })
    .setProtectedHeader({ alg: 'HS256' })
    .setExpirationTime('1h')
    .sign(Buffer.from(SECRET));
  const [path, password] = [`/management/accounts/${username}`, basic(username, 'old')];
  const self = clientOf(server, password);
  const newKey = async (fields = {}) =>
    (await self.send('POST', `${path}/keys`, { name: 'siem', ...fields })).body;
  const row = async () =>
    (await server.sql<Record<string, string>>(`select * from accounts where id = ${id}`))[0];
  return { username, path, password, self, newKey, row, inherited: `Bearer ${inherited}` };
}

test("a new password ends the account's tokens, OpenTAXII's too, and leaves its keys", async () => {
  const { username, path, inherited, newKey } = await member();
  const held = [inherited, await tokenFor(username, 'old'), `Bearer ${(await newKey()).key}`];
  await admin.send('PATCH', path, { max_tlp: 'green' });
  expect(await statusesOf(...held)).toEqual([200, 200, 200]);
  await admin.send('PATCH', path, { password: 'new' });
  expect(await statusesOf(...held, await tokenFor(username, 'new'))).toEqual([401, 401, 200, 200]);
});

test('an account changes its own password, if it knows the current one', async () => {
  const { username, password } = await member();
  const token = await tokenFor(username, 'old');
  const change = async (as: string | undefined, current_password: string) =>
    (
      await clientOf(server, as).send('POST', '/management/account/password', {
        current_password,
        new_password: 'new',
      })
    ).status;
  expect([await change(undefined, 'old'), await change(token, 'guess'), await change(token, 'old')]).toEqual([
    401, 403, 200,
  ]);
  expect(await statusesOf(token, password, basic(username, 'new'))).toEqual([401, 401, 200]);
});

test('keys overlap, work as Bearer and Basic, and take their tokens with them when they end', async () => {
  const { username, path, self, newKey } = await member();
  const [first, second] = [await newKey(), await newKey({ expires_at: '2999-01-01' })];
  expect(second).toMatchObject({ name: 'siem', expires_at: '2999-01-01T00:00:00.000Z', last_used_at: null });
  const formsOf = async ({ key }) => [`Bearer ${key}`, basic(username, key), await tokenFor(username, key)];
  const forms = [...(await formsOf(first)), ...(await formsOf(second))];
  expect(await statusesOf(...forms, basic('admin', first.key))).toEqual([200, 200, 200, 200, 200, 200, 401]);

  expect((await self.delete(`${path}/keys/${first.id}`)).status).toBe(200);
  expect(await statusesOf(...forms)).toEqual([401, 401, 401, 200, 200, 200]);
  await server.sql(`update parapet_account_keys set expires_at = now() where id = ${second.id}`);
  expect(await statusesOf(...forms.slice(3))).toEqual([401, 401, 401]);
});

test('a key is not stored or listed, and its use is not written each time', async () => {
  const { path, self, newKey } = await member();
  const { id, key } = await newKey();
  const stored = () => server.sql(`select xmin::text, * from parapet_account_keys where id = ${id}`);
  await statusesOf(`Bearer ${key}`);
  const before = await stored();
  await statusesOf(`Bearer ${key}`);
  expect(await stored()).toEqual(before);
  const { body, text } = await self.get(`${path}/keys`);
  expect(body.keys).toMatchObject([{ id, last_used_at: expect.stringMatching(/Z$/) }]);
  expect(text + JSON.stringify(before)).not.toContain(key.slice(-20));
});

test("no key makes keys, and no member touches another's", async () => {
  const [ours, theirs] = [await member(), await member()];
  const [{ key }, { id }] = [await ours.newKey(), await theirs.newKey()];
  const minting = async (as: string, path: string) =>
    (await clientOf(server, as).send('POST', `${path}/keys`, { name: 'more' })).status;
  expect(await minting(ours.password, theirs.path)).toBe(403);
  expect((await ours.self.get(`${theirs.path}/keys`)).status).toBe(403);
  expect((await ours.self.delete(`${theirs.path}/keys/${id}`)).status).toBe(403);
  expect((await ours.self.delete(`${ours.path}/keys/${id}`)).status).toBe(404);
  expect((await anonymous.get(`${ours.path}/keys`)).status).toBe(401);
  for (const is_admin of [true, false]) {
    await admin.send('PATCH', ours.path, { is_admin });
    for (const as of [`Bearer ${key}`, basic(ours.username, key), await tokenFor(ours.username, key)])
      expect(await minting(as, ours.path)).toBe(403);
  }
});

test('a key needs a name, a future expiry and room', async () => {
  const { path, newKey, row } = await member();
  expect((await newKey({ name: ' ' })).error).toContain('name');
  expect((await newKey({ expires_at: '2020-01-01' })).error).toContain('must be in the future');
  expect((await admin.delete(`${path}/keys/first`)).status).toBe(404);
  await server.sql(`
    insert into parapet_account_keys (account_id, name, digest)
    select ${(await row()).id}, 'spare', n from generate_series(1, 100) n`);
  expect((await newKey()).error).toContain('100 keys');
  expect((await admin.delete(path)).status).toBe(200);
});

test('a suspension stops every credential, and its tokens do not return', async () => {
  const { username, path, password, inherited, newKey, row } = await member();
  const held = [password, `Bearer ${(await newKey()).key}`, await tokenFor(username, 'old'), inherited];
  expect(await statusesOf(...held)).toEqual([200, 200, 200, 200]);
  expect((await admin.send('PATCH', path, { suspended: true })).body.suspended).toBe(true);
  expect(await statusesOf(...held)).toEqual([401, 401, 401, 401]);
  expect(
    (await anonymous.send('POST', '/management/auth', { username, password: 'old' })).body.error,
  ).toContain('suspended');
  expect((await row()).password_hash, 'OpenTAXII must refuse it too').not.toBe(cheapHash('old'));
  await admin.send('PATCH', path, { suspended: false });
  expect(await statusesOf(...held)).toEqual([200, 200, 401, 401]);
  expect((await row()).password_hash).toBe(cheapHash('old'));
});

test("a poller's old password does not lock out the new one", async () => {
  const { username } = await member();
  for (let n = 0; n < 15; n++) expect(await statusesOf(basic(username, 'older'))).toEqual([401]);
  expect(await statusesOf(basic(username, 'old'))).toEqual([200]);
});

test('a wrong password that another process has counted is not counted again', async () => {
  const { username, password } = await member();
  const guesses = Array.from({ length: 9 }, (_, n) => basic(username, `guess ${n}`));
  await statusesOf(...guesses);
  await server.restart();
  expect(await statusesOf(...guesses)).toEqual(Array(9).fill(401));
  expect(await statusesOf(basic(username, 'the tenth'))).toEqual([401]);
  expect(await statusesOf(password)).toEqual([429]);
});

test('rights are set on many collections or on none, and curate stays out of what OpenTAXII reads', async () => {
  const { path, row } = await member();
  const [a, b] = [(await newCollection()).id, (await newCollection()).id];
  const grant = (permissions: object) => admin.send('PATCH', `${path}/permissions`, { permissions });
  expect((await grant({ [a]: ['read'], nowhere: ['read'] })).status).toBe(400);
  expect((await row())._permissions).toBe('{}');
  const { body } = await grant({ [a]: 'modify', [b]: ['curate'] });
  expect(body.permissions).toEqual({ [a]: ['read', 'write'], [b]: ['curate'] });
  expect(JSON.parse((await row())._permissions)).toEqual({ [a]: ['read', 'write'], [b]: [] });
  await admin.delete(`/management/collections/${b}`);
  expect((await row()).curates).toBeNull();
});

test('max_tlp is read in any spelling, and null lifts it', async () => {
  const { path } = await member();
  const set = async (max_tlp: unknown) => (await admin.send('PATCH', path, { max_tlp })).body;
  expect([await set('WHITE'), await set('Amber+Strict'), await set(null), await set('blue')]).toMatchObject([
    { max_tlp: 'clear' },
    { max_tlp: 'amber+strict' },
    { max_tlp: null },
    { error: expect.stringContaining('max_tlp') },
  ]);
});

test('the only administrator stays one, also when two step down at once', async () => {
  const own = '/management/accounts/admin';
  for (const { status, body } of [
    await admin.send('PATCH', own, { is_admin: false }),
    await admin.send('PATCH', own, { suspended: true }),
    await admin.delete(own),
  ])
    expect([status, body.error]).toEqual([409, expect.stringContaining('No administrator would remain')]);

  const other = await member();
  await admin.send('PATCH', other.path, { is_admin: true });
  const replies = await Promise.all([
    admin.send('PATCH', own, { is_admin: false }),
    other.self.delete(other.path),
  ]);
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
});
