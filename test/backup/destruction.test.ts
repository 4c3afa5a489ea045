import { expect, test } from 'vitest';
import { useServer } from '../support/server.ts';
import { withStandIns } from '../support/world.ts';
import { fillEveryTable } from './fill-every-table.ts';
import { everythingIn } from './stored.ts';

const OF_THE_ORGANIZATION = [
  'tracker_api_keys',
  'tracker_audit_log',
  'tracker_custom_fields',
  'tracker_intel_links',
  'tracker_invitations',
  'tracker_library_entries',
  'tracker_members',
  'tracker_orgs',
  'tracker_users',
];

const server = useServer(() => ({ ...withStandIns(), ownProcess: true }));

test('destroying an engagement leaves no row or file of it, not even of a merged finding', async () => {
  const { owner, ids, path } = await fillEveryTable(server);
  await owner.post(`/findings/${ids.finding_id}/merge`, { from: [ids.draft_id] });
  // These are the organization's files.
  await owner.delete(`/org/report-templates/${ids.template_id}?force=true`);
  await owner.delete('/org/report-template');
  await owner.patch(path, { status: 'archived' });
  await owner.delete(path);
  await server.kill('SIGTERM');

  const left = await everythingIn(server);
  const filled = Object.keys(left).filter((name) => name.startsWith('tracker_'));
  expect(filled.sort()).toEqual(OF_THE_ORGANIZATION);
  expect(left.files).toEqual([]);
  // The other key was for the engagement alone.
  expect(left.tracker_api_keys).toHaveLength(1);
});
