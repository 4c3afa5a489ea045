import { Refusal } from '../../../core/refusal.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import type { StoredFile } from '../../files/download.ts';
import { requireSeen, versionOf } from '../../operations/etag.ts';
import { orderBy, type Page, selectPage } from '../../operations/lists.ts';
import { found } from '../../operations/resources.ts';
import type { FindingAction } from '../actions.ts';
import { placeVersions } from '../occurrences/reading.ts';
import { outdatedIn, previewOf } from './preview.ts';
import type { Proposal, ProposalQuery } from './schemas.ts';

export interface ProposalRow
  extends Omit<Proposal, 'kind' | 'file' | 'occurrence_ids' | 'etag' | 'summary' | 'changes' | 'outdated'> {
  request: FindingAction;
  base: Record<string, string>;
}

function proposalColumns(sql: Sql): Fragment {
  return sql`
    id, pentest_id, finding_id, request, base, reason, status, user_id, username, key_id, key_name,
    created_at, decided_by, decided_at,
    (select ref from tracker_findings f where f.id = finding_id) as finding_ref,
    (select title from tracker_findings f where f.id = finding_id) as finding_title`;
}

/** A proposal for a deleted finding is not pending until the finding is restored. */
export function isPending(sql: Sql): Fragment {
  return sql`(status = 'pending' and (select deleted_at is null from tracker_findings f where f.id = finding_id))`;
}

async function etagOf(sql: Sql, findingId: number, request: FindingAction): Promise<string> {
  const ids = [findingId, ...(request.kind === 'merge' ? request.from : [])];
  const findings = await sql`
    select updated_at, case when status = 'false_positive' then (select count(*) from tracker_occurrences where finding_id = f.id) end
    from tracker_findings f where id = any(${ids}::bigint[]) order by id`;
  return versionOf([findings, request.kind === 'occurrences' && (await placeVersions(sql, request.ids))]);
}

export async function describeProposal(sql: Sql, { request, base, ...row }: ProposalRow): Promise<Proposal> {
  const preview = await previewOf(sql, row.pentest_id, row.finding_id, request);
  const outdated = row.status === 'pending' ? outdatedIn(preview, base) : [];
  const staged = request.kind === 'attach' ? request.file : null;
  const file = staged && { name: staged.name, content_type: staged.content_type, size: staged.size };
  const occurrence_ids = request.kind === 'occurrences' ? request.ids : [];
  const etag = await etagOf(sql, row.finding_id, request);
  const { summary, changes } = preview;
  return { ...row, kind: request.kind, file, occurrence_ids, etag, summary, changes, outdated };
}

export async function getProposalRow(sql: Sql, id: number): Promise<ProposalRow> {
  return found(
    await sql<ProposalRow[]>`select ${proposalColumns(sql)} from tracker_proposals where id = ${id}`,
    'proposal',
    id,
  );
}

export async function getProposal(sql: Sql, id: number): Promise<Proposal> {
  return describeProposal(sql, await getProposalRow(sql, id));
}

export async function listProposals(
  sql: Sql,
  pentestId: number,
  query: ProposalQuery,
): Promise<Page<Proposal>> {
  const { status = ['pending'], kind, finding_id, sort } = query;
  const page = await selectPage<ProposalRow>(sql, query, {
    columns: proposalColumns(sql),
    from: sql`tracker_proposals`,
    where: [
      sql`pentest_id = ${pentestId} and status = any(${status}::text[]) and (status <> 'pending' or ${isPending(sql)})`,
      kind && sql`request ->> 'kind' = any(${kind}::text[])`,
      finding_id && sql`finding_id = ${finding_id}`,
    ],
    order: orderBy(sql, sort, { created_at: [sql`id`] }),
  });
  const items: Proposal[] = [];
  for (const row of page.items) items.push(await describeProposal(sql, row));
  return { ...page, items };
}

export async function getProposedFile(sql: Sql, id: number): Promise<StoredFile> {
  const { request, status } = await getProposalRow(sql, id);
  if (request.kind !== 'attach' || status !== 'pending')
    throw new Refusal('not_found', `Proposal ${id} holds no file`);
  const { file_key: key, name, size, content_type: contentType } = request.file;
  return { key, name, size, contentType };
}

export async function requireProposalsSeen(
  sql: Sql,
  ids: number[],
  seen: Record<string, string>,
): Promise<void> {
  for (const id of ids) {
    const { finding_id, finding_ref, request } = await getProposalRow(sql, id);
    const version = await etagOf(sql, finding_id, request);
    requireSeen(seen, [{ id, name: `What proposal ${id} would change in ${finding_ref}`, version }]);
  }
}
