import { expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { setUpOwner } from '../../support/tracker.ts';

const server = useServer();

test('an invitation is made, listed and revoked', async () => {
  const owner = await setUpOwner(server);
  const { id, url, token } = await owner.post('/orgs/1/invitations', { note: 'Tom' });
  expect(url).toBe(`${server.url}/#/invitation?token=${token}`);
  expect((await owner.get('/orgs/1/invitations')).items).toMatchObject([{ id, invited_by: 'olive' }]);
  await owner.delete(`/orgs/1/invitations/${id}`);
});
