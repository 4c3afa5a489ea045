import type { Revision } from '../../lib/tracker/findings/history/schemas.ts';
import type { Command } from '../terminal/command.ts';
import { describeChange } from './field-changes.ts';
import { findEvenDeleted } from './finding-lookup.ts';
import { authorOf, collect, idOf, indented, spaced } from './listing.ts';
import { NO_LOCATION } from './occurrence-text.ts';
import type { Workspace } from './workspace.ts';

const PLACE_FIELDS = [
  'state',
  'retest_result',
  'note',
  'own_evidence',
  'print_evidence',
  'unmasked',
] as const;

function describePlace({
  location,
  before,
  after,
  took_later_evidence,
}: Revision['places'][number]): string[] {
  const name = location ?? NO_LOCATION;
  if (!before || !after) return [`${name}: ${after ? `added as ${after.state}` : 'removed'}`];
  const changes = PLACE_FIELDS.filter((field) => before[field] !== after[field]).flatMap((field) =>
    describeChange({ field: `${field} at ${name}`, before: before[field], after: after[field] }),
  );
  return took_later_evidence ? [...changes, `${name}: took other evidence`] : changes;
}

function describe(revision: Revision): string[] {
  const { id, action, created_at, username, key_name, accepted_by, detail, places, places_total } = revision;
  const accepted = accepted_by ? `, accepted by ${accepted_by}` : '';
  return [
    `Revision ${id}: ${action}, ${created_at} by ${authorOf(username, key_name)}${accepted}`,
    ...indented([
      ...(detail ? [detail] : []),
      ...revision.changes.flatMap(describeChange),
      ...places.flatMap(describePlace),
      ...(places_total > places.length ? [`Other places: ${places_total - places.length}`] : []),
    ]),
  ];
}

export const findingHistoryCommands: Command<Workspace>[] = [
  {
    name: 'finding history',
    operands: '<finding>',
    summary: 'Show who changed what in a finding, newest first',
    examples: ['ACME-007'],
    async run(input, output, connect) {
      const workspace = await connect();
      const { id: finding_id, ref } = await findEvenDeleted(workspace, input.operands[0]);
      const revisions = await collect(
        workspace.tracker.items('GET /findings/{finding_id}/revisions', { finding_id }),
      );
      if (output.json) output.result(revisions);
      else if (revisions.length === 0) output.note(`${ref} has not changed since it was created`);
      else output.lines(spaced(revisions.map(describe)));
    },
  },
  {
    name: 'finding restore',
    operands: '<finding>',
    summary: 'Bring back a deleted or merged finding, or an earlier version',
    options: {
      '--before <revision>': 'Return to the version before this change, taking back later ones too',
    },
    examples: ['ACME-007', 'ACME-007 --before 31'],
    async run(input, output, connect) {
      const revision_id = input.flag('before') ? idOf(input.text('before'), 'finding history') : undefined;
      const workspace = await connect();
      const { tracker } = workspace;
      const { id: finding_id, ref, deleted_at } = await findEvenDeleted(workspace, input.operands[0]);
      if (revision_id !== undefined) {
        const route = 'POST /findings/{finding_id}/revisions/{revision_id}/restore';
        const finding = await tracker.call(route, { finding_id, revision_id });
        return output.result(finding, `Returned ${ref} to the version before revision ${revision_id}`);
      }
      if (deleted_at === null) throw new Error(`${ref} is not deleted; --before restores an earlier version`);
      const finding = await tracker.call('POST /findings/{finding_id}/restore', { finding_id });
      output.result(finding, `Brought back finding ${ref}`);
    },
  },
];
