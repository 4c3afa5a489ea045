import { Refusal } from '../../../core/refusal.ts';
import type { Sql } from '../../../platform/db.ts';
import type { Caller } from '../../operations/caller.ts';
import { type FindingAction, perform } from '../actions.ts';
import { authorOf } from '../author.ts';
import { inWords } from '../field-names.ts';
import { readSources, requireNoneHidden } from '../merge.ts';
import { requireCarriedOver, requireConsistent } from '../occurrences/deciding.ts';
import { type FindingRow, getFindingRow } from '../row.ts';
import { baseOf, previewOf } from './preview.ts';
import { describeProposal, getProposalRow, type ProposalRow } from './reading.ts';

const MAX_PENDING_PER_FINDING = 100;

/** What could never be accepted is refused at once. */
async function requirePossible(sql: Sql, finding: FindingRow, action: FindingAction): Promise<void> {
  if (action.kind === 'merge') await readSources(sql, finding, action.from);
  if (action.kind === 'occurrences') requireConsistent(finding, action.changes);
  if (action.kind === 'edit' && action.changes.retest_result) requireCarriedOver(finding);
}

/** Gives the proposal's id. Asking the same again gives the same one. */
export async function propose(
  sql: Sql,
  caller: Caller,
  finding: FindingRow,
  action: FindingAction,
  reason: string | null = null,
): Promise<number> {
  await requirePossible(sql, finding, action);
  const author = authorOf(caller);
  const request = sql`${JSON.stringify(action)}::text::jsonb`;
  const pending = await sql<{ id: number; same: boolean }[]>`
    select id, key_id = ${author.key_id} and request = ${request} as same from tracker_proposals
    where finding_id = ${finding.id} and status = 'pending'`;
  const same = pending.find((proposal) => proposal.same);
  if (same) return same.id;
  if (pending.length >= MAX_PENDING_PER_FINDING)
    throw new Refusal(
      'conflict',
      `${finding.ref} has ${MAX_PENDING_PER_FINDING} proposals waiting, which is the limit`,
    );

  const base = baseOf(await previewOf(sql, finding.pentest_id, finding.id, action));
  const [{ id }] = await sql<[{ id: number }]>`
    insert into tracker_proposals (pentest_id, finding_id, request, base, reason, file_key, user_id, username, key_id, key_name)
    values (${finding.pentest_id}, ${finding.id}, ${request}, ${JSON.stringify(base)}::text::jsonb, ${reason},
      ${action.kind === 'attach' ? action.file.file_key : null},
      ${author.user_id}, ${author.username}, ${author.key_id}, ${author.key_name})
    returning id`;
  return id;
}

/** Also releases the proposal's file, which becomes the attachment's if it was accepted. */
async function close(
  sql: Sql,
  caller: Caller,
  { id, status: before }: ProposalRow,
  status: 'accepted' | 'rejected',
): Promise<void> {
  if (before !== 'pending') throw new Refusal('conflict', `Proposal ${id} has already been ${before}`);
  await sql`
    update tracker_proposals set status = ${status}, decided_by = ${caller.user.username}, decided_at = now(), file_key = null
    where id = ${id}`;
}

async function requireCurrent(sql: Sql, proposal: ProposalRow): Promise<void> {
  const { outdated } = await describeProposal(sql, proposal);
  if (outdated.length === 0) return;
  throw new Refusal(
    'conflict',
    `Proposal ${proposal.id} is outdated: ${inWords(outdated.slice(0, 5))} of ${proposal.finding_ref} changed after it was made. Reject it, or accept it and overwrite that`,
  );
}

/** Of two proposals that give one field different values, the later would erase the other unseen. */
async function requireNoClash(sql: Sql, proposals: ProposalRow[]): Promise<void> {
  const values = new Map<string, string>();
  for (const { pentest_id, finding_id, finding_ref, request } of proposals) {
    if (request.kind !== 'edit' && request.kind !== 'occurrences' && request.kind !== 'caption') continue;
    const { changes } = await previewOf(sql, pentest_id, finding_id, request);
    for (const { field, after } of changes) {
      const key = JSON.stringify([finding_id, request.kind === 'caption' && request.attachment_id, field]);
      const value = JSON.stringify(after);
      if ((values.get(key) ?? value) !== value)
        throw new Refusal(
          'conflict',
          `Two of these proposals disagree on ${inWords([field])} of ${finding_ref}, so none was accepted. Decide those one at a time`,
        );
      values.set(key, value);
    }
  }
}

/** Oldest first, except that a finding's other proposals are applied before it is merged away or deleted. */
export async function acceptProposals(
  sql: Sql,
  caller: Caller,
  ids: number[],
  overwrite = false,
): Promise<void> {
  const proposals: ProposalRow[] = [];
  for (const id of new Set(ids)) proposals.push(await getProposalRow(sql, id));
  if (!overwrite) for (const proposal of proposals) await requireCurrent(sql, proposal);
  if (proposals.length > 1) await requireNoClash(sql, proposals);
  const removed = new Set(
    proposals.flatMap(({ request, finding_id }) =>
      request.kind === 'merge' ? request.from : request.kind === 'delete' ? finding_id : [],
    ),
  );
  const phaseOf = ({ finding_id, request }: ProposalRow): number => {
    if (request.kind === 'delete') return 2;
    return removed.has(finding_id) ? 0 : 1;
  };
  for (const proposal of proposals.sort((a, b) => phaseOf(a) - phaseOf(b) || a.id - b.id)) {
    const { id, finding_id, request, user_id, username, key_id, key_name } = proposal;
    await close(sql, caller, proposal, 'accepted');
    const finding = await getFindingRow(sql, finding_id);
    if (finding.deleted_at !== null)
      throw new Refusal('conflict', `Proposal ${id} is for ${finding.ref}, which has been deleted or merged`);
    await perform(
      sql,
      { author: { user_id, username, key_id, key_name }, acceptedBy: authorOf(caller) },
      finding,
      request,
    );
  }
  for (const { finding_id, request } of proposals)
    if (request.kind === 'merge') await requireNoneHidden(sql, finding_id, request.from);
}

/** A key for one engagement may withdraw its own. */
export async function rejectProposals(sql: Sql, caller: Caller, ids: number[]): Promise<void> {
  for (const id of new Set(ids)) {
    const proposal = await getProposalRow(sql, id);
    if (caller.key?.pentestId && proposal.key_id !== caller.key.id)
      throw new Refusal('forbidden', 'A key for one engagement can withdraw only its own proposals');
    await close(sql, caller, proposal, 'rejected');
  }
}
