import { Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import { type Caller, mustPropose } from '../operations/caller.ts';
import { Deferred } from '../operations/definition.ts';
import { type FindingAction, perform } from './actions.ts';
import { changeAttachments } from './attachment-changes.ts';
import type { AttachmentChange } from './attachments.ts';
import { editorOf } from './author.ts';
import { requireNoneHidden } from './merge.ts';
import type { OccurrenceChanges } from './occurrences/schemas.ts';
import { isListed } from './place-conditions.ts';
import { getProposal } from './proposals/reading.ts';
import { propose } from './proposals/service.ts';
import { requireMetrics, UNRATED } from './rating.ts';
import { type FindingRow, getFindingRow } from './row.ts';
import type { BulkResult, FindingChanges, FindingInput } from './schemas.ts';
import { checkedFields, createFinding } from './service.ts';

// Every requested change to a finding passes through here, and is either carried out or kept as a proposal.

interface Requester {
  sql: Sql;
  caller: Caller;
}

function requirePersonToApprove({ key }: Caller, { review }: FindingChanges): void {
  if (key?.pentestId && review === 'approved')
    throw new Refusal('forbidden', 'A key for one engagement cannot approve a finding');
}

function requirePersonToPrint({ key }: Caller, { print_evidence }: OccurrenceChanges): void {
  if (key?.pentestId && print_evidence !== undefined)
    throw new Refusal('forbidden', 'A key for one engagement cannot choose what evidence the report prints');
}

/** Leaving a scanner's place out of `locations` dismisses it, and naming a dismissed one revives it. */
async function decidesOnPlaces(sql: Sql, finding: FindingRow, locations: string[]): Promise<boolean> {
  const [place] = await sql`
    select from tracker_occurrences o, (select 'draft' as status) f
    where finding_id = ${finding.id} and state <> 'removed' and location is not null
      and (not by_hand or state <> 'proposed')
      and ${isListed(sql)} <> (location in (select unnest(${locations}::text[]))) limit 1`;
  return place !== undefined;
}

/** Whether it only edits a draft that this key created. */
async function editsOwnDraft(
  { sql, caller }: Requester,
  finding: FindingRow,
  action: FindingAction,
): Promise<boolean> {
  if (finding.status !== 'draft' || finding.created_key_id !== caller.key?.id) return false;
  switch (action.kind) {
    case 'edit': {
      const { status = 'draft', retest_result, locations } = action.changes;
      return (
        status === 'draft' &&
        !retest_result &&
        !(locations && (await decidesOnPlaces(sql, finding, locations)))
      );
    }
    case 'occurrences':
      return Object.keys(action.changes).every((field) => field === 'note' || field === 'evidence');
    case 'attach':
      return true;
    case 'caption':
    case 'detach': {
      const [own] = await sql`
        select from tracker_attachments where id = ${action.attachment_id} and key_id = ${caller.key.id}`;
      return own !== undefined;
    }
    default:
      return false;
  }
}

/** So that a proposal holds custom fields as they would be stored, and none that could never be. */
async function withCheckedFields(
  sql: Sql,
  finding: FindingRow,
  action: FindingAction,
): Promise<FindingAction> {
  if (action.kind !== 'edit' || !action.changes.fields) return action;
  const { fields: _, ...others } = action.changes;
  const fields = await checkedFields(sql, finding.pentest_id, action.changes);
  return { ...action, changes: Object.keys(fields).length > 0 ? { ...others, fields } : others };
}

async function carryOut(
  requester: Requester,
  findingId: number,
  requested: FindingAction,
  reason?: string,
): Promise<{ changed: boolean; proposalId?: number }> {
  const { sql, caller } = requester;
  const finding = await getFindingRow(sql, findingId);
  const action = await withCheckedFields(sql, finding, requested);
  if ('changes' in action && Object.keys(action.changes).length === 0) return { changed: false };
  if (action.kind === 'edit') requirePersonToApprove(caller, action.changes);
  if (action.kind === 'edit') requireMetrics(finding, action.changes);
  if (action.kind === 'occurrences') requirePersonToPrint(caller, action.changes);
  if (action.kind === 'merge') await requireNoneHidden(sql, findingId, action.from);
  if (mustPropose(caller) && !(await editsOwnDraft(requester, finding, action)))
    return { changed: false, proposalId: await propose(sql, caller, finding, action, reason) };
  return { changed: await perform(sql, editorOf(caller), finding, action) };
}

/** Gives the reply if the action became a proposal, and nothing if it was carried out. */
export async function submit(
  requester: Requester,
  findingId: number,
  action: FindingAction,
  reason?: string,
): Promise<Deferred | undefined> {
  const { proposalId } = await carryOut(requester, findingId, action, reason);
  return proposalId === undefined ? undefined : new Deferred(await getProposal(requester.sql, proposalId));
}

/** A proposal holds one change, so a key that must propose cannot send these along with an edit. */
export async function submitAttachments(
  { sql, caller }: Requester,
  findingId: number,
  changes: AttachmentChange[] = [],
): Promise<void> {
  if (changes.length > 0 && mustPropose(caller))
    throw new Refusal(
      'forbidden',
      `This key proposes its changes, so it must send each file to /findings/${findingId}/attachments`,
    );
  await changeAttachments(sql, editorOf(caller), findingId, changes);
}

/** `weight` is how many things an action changes. */
export async function submitMany(
  requester: Requester,
  actions: [findingId: number, action: FindingAction, weight?: number][],
  reason?: string,
): Promise<BulkResult | Deferred> {
  const result: BulkResult = { updated: 0, proposals: [] };
  for (const [findingId, action, weight = 1] of actions) {
    const { changed, proposalId } = await carryOut(requester, findingId, action, reason);
    if (changed) result.updated += weight;
    if (proposalId !== undefined) result.proposals.push(proposalId);
  }
  return result.proposals.length > 0 ? new Deferred(result) : result;
}

/** A key that must propose creates a draft. Any other status that it asks for becomes a proposal. */
export async function submitNewFinding(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  input: FindingInput,
  attachments?: AttachmentChange[],
): Promise<number> {
  requirePersonToApprove(caller, input);
  requireMetrics(UNRATED, input);
  if (!mustPropose(caller)) return createFinding(sql, editorOf(caller), pentestId, input, attachments);
  const { status = 'draft' } = input;
  const id = await createFinding(
    sql,
    editorOf(caller),
    pentestId,
    { ...input, status: 'draft' },
    attachments,
  );
  if (status !== 'draft') await carryOut({ sql, caller }, id, { kind: 'edit', changes: { status } });
  return id;
}
