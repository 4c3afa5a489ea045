import { expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { apiClient, expectRefusal, joinOrg, PASSWORD, setUpOwner } from '../../support/tracker.ts';

const server = useServer();

test('a removed user enters their other organization, and is refused like anyone else when none is left', async () => {
  const owner = await setUpOwner(server);
  const [first, second] = [(await owner.get('/me')).org, await owner.post('/orgs', { name: 'Second' })];
  const tom = await owner.post(`/orgs/${first.id}/members`, { username: 'tom', password: PASSWORD });
  await joinOrg(owner, second.id, 'tom');
  const enter = (password = PASSWORD) =>
    apiClient(server).send('POST', '/session', { username: 'tom', password, preferred_org: second.id });

  expect((await enter()).body.org.id).toBe(second.id);
  await owner.delete(`/orgs/${second.id}/members/${tom.id}`);
  expect((await enter()).body.org.id).toBe(first.id);
  await owner.delete(`/orgs/${first.id}/members/${tom.id}`);
  await expectRefusal(enter(), 401, /organization is wrong/);
  await expectRefusal(enter('a guess'), 401, /^The username, password or organization is wrong$/);
});
