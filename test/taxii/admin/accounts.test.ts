import { expect, test } from 'vitest';
import { basic, cheapHash, clientOf, useExchange } from '../client.ts';

const { server, admin, create, newCollection } = useExchange();
const ACCOUNTS = '/management/accounts';
const accounts = async () => (await admin.get(ACCOUNTS)).body.accounts;
const signedIn = (username: string, password: string) => clientOf(server, basic(username, password));
/** 401 for wrong credentials, 403 for an ordinary account and 200 for an administrator. */
const standing = async (username: string, password: string) =>
  (await signedIn(username, password).get(ACCOUNTS)).status;
const importing = (...accounts: object[]) => admin.send('POST', `${ACCOUNTS}/import`, { accounts });

test('a new password, a promotion and a deletion take effect at once', async () => {
  await create('accounts', { username: 'a/b c', password: 'old' });
  const path = `${ACCOUNTS}/${encodeURIComponent('a/b c')}`;
  expect(await standing('a/b c', 'old')).toBe(403);
  await admin.send('PATCH', path, { password: 'new' });
  expect([await standing('a/b c', 'old'), await standing('a/b c', 'new')]).toEqual([401, 403]);
  await admin.send('PATCH', path, { is_admin: true });
  expect(await standing('a/b c', 'new')).toBe(200);
  expect((await admin.send('PATCH', path, {})).status).toBe(400);
  expect((await admin.delete(path)).body.username).toBe('a/b c');
  expect(await standing('a/b c', 'new')).toBe(401);
});

test.each(['nobody', '%00'])('the unknown account %s cannot be changed', async (name) => {
  const path = `${ACCOUNTS}/${name}`;
  const { id } = await newCollection();
  for (const { status } of [
    await admin.delete(path),
    await admin.send('PATCH', path, { is_admin: true }),
    await admin.send('PUT', `${path}/permissions/${id}`, { rights: ['read'] }),
  ]) {
    expect([400, 404]).toContain(status);
  }
});

test('a grant replaces the rights on one collection and leaves the others', async () => {
  const [first, second] = [await newCollection(), await newCollection()];
  await create('accounts', { username: 'gil', password: 'secret', permissions: { [first.id]: 'read' } });
  const grant = (key: string, rights: string[]) =>
    admin.send('PUT', `${ACCOUNTS}/gil/permissions/${key}`, { rights });
  await grant(second.id.toUpperCase(), ['write']);
  const { body } = await signedIn('gil', 'secret').get(`${second.path}/`);
  expect(body).toMatchObject({ can_read: false, can_write: true });
  expect((await grant('nowhere', ['read'])).body.error).toContain('"nowhere"');
  expect((await grant(second.id, ['own'])).status).toBe(400);
  expect((await grant(second.id, [])).body.permissions).toEqual({ [first.id]: ['read'] });
});

const veteran = {
  id: 500,
  username: 'vétéran',
  password_hash: cheapHash('old'),
  permissions: { gone: 'read' },
};

test('an import keeps ids and hashes, can be repeated, and later accounts follow on', async () => {
  expect((await importing(veteran)).body).toEqual({ imported: 1, unchanged: 0 });
  expect((await importing(veteran)).body).toEqual({ imported: 0, unchanged: 1 });
  expect(await standing('vétéran', 'old')).toBe(403);
  expect(await accounts()).toContainEqual({
    ...veteran,
    password_hash: undefined,
    is_admin: false,
    max_tlp: null,
    suspended: false,
  });
  expect((await create('accounts', { username: 'later', password: 'x' })).id).toBe(501);
});

test.each([
  [{ username: 'other' }, 'its id belongs to "vétéran"'],
  [{ id: 600 }, 'the id 500'],
  [{ password_hash: cheapHash('new') }, 'another password hash'],
  [{ is_admin: true }, 'is_admin false'],
  [{ permissions: {} }, 'other permissions'],
])('one clash stops a whole import: %#', async (change, cause) => {
  const before = await accounts();
  const reply = await importing(
    { id: 700, username: 'fresh', password_hash: null },
    { ...veteran, ...change },
  );
  expect(reply).toMatchObject({ status: 409, body: { error: expect.stringContaining(cause) } });
  expect(await accounts()).toEqual(before);
});
