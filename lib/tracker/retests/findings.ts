import { Refusal } from '../../core/refusal.ts';
import { COSTLY_ROWS_PER_BATCH, collectBatches, inBatches, selectColumn } from '../../db/batches.ts';
import { plannerFence, withoutIndex } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { withTexts } from '../fields/values.ts';
import { allResults, isAt, outcomeOf } from '../findings/place-conditions.ts';
import type { Finding } from '../findings/schemas.ts';
import type { Preparation } from '../operations/definition.ts';
import type { TrackerHost } from '../operations/host.ts';
import { MARKDOWN_FIELDS } from '../vocabularies.ts';

/** The key of each attachment's copy, by the attachment's id. */
export type StagedEvidence = Map<number, string>;

/** Reads `tracker_findings`. */
export function isUnresolved(sql: Sql): Fragment {
  return sql`status in ('open', 'accepted_risk') and retest_result is distinct from 'fixed' and deleted_at is null`;
}

function listEvidence(sql: Sql, pentestId: number): Promise<{ id: number; file_key: string }[]> {
  return sql<{ id: number; file_key: string }[]>`
    select id, file_key from tracker_attachments a
    where pentest_id = ${pentestId} and (select ${isUnresolved(sql)} from tracker_findings where id = a.finding_id)`;
}

/** The retest gets files of its own, so that they outlive the original. */
export async function stageEvidence(
  sql: Sql,
  files: TrackerHost['files'],
  pentestId: number,
  stageFile: Preparation['stageFile'],
): Promise<StagedEvidence> {
  const staged: StagedEvidence = new Map();
  for (const { id, file_key } of await listEvidence(sql, pentestId)) {
    const content = await files.get(file_key);
    if (content) staged.set(id, await stageFile(await new Response(content).blob()));
  }
  return staged;
}

/** Gives the id of each copy, by the id of its original. */
async function copyEvidence(
  sql: Sql,
  from: number,
  to: number,
  staged: StagedEvidence,
): Promise<Map<number, number>> {
  const wanted = await listEvidence(sql, from);
  const missing = wanted.find(({ id }) => !staged.has(id));
  if (missing) {
    throw new Refusal(
      'conflict',
      `Attachment ${missing.id} was added just now, or its file is missing. Try again, or delete it`,
    );
  }
  const ids = wanted.map(({ id }) => id);
  const copies = await sql<{ id: number; file_key: string }[]>`
    insert into tracker_attachments (pentest_id, finding_id, name, content_type, size, caption, file_key, created_at)
    select ${to}, (select id from tracker_findings where retest_of = a.finding_id and ${withoutIndex(sql, 'pentest_id')} = ${to}),
      name, content_type, size, caption, copy.key, created_at
    from unnest(${ids}::bigint[], ${ids.map((id) => staged.get(id) as string)}::text[]) as copy (id, key)
    join tracker_attachments a using (id) order by id
    returning id, file_key`;
  const idByKey = new Map(copies.map(({ id, file_key }) => [file_key, id]));
  return new Map(ids.map((id) => [id, idByKey.get(staged.get(id) as string) as number]));
}

async function pointAtCopies(sql: Sql, ids: number[], copies: Map<number, number>): Promise<void> {
  const rows = await sql<Pick<Finding, 'id' | 'fields' | (typeof MARKDOWN_FIELDS)[number]>[]>`
    select id, fields, ${sql([...MARKDOWN_FIELDS])} from tracker_findings
    where id = any(${ids}::bigint[]) and concat(fields, ${sql([...MARKDOWN_FIELDS])}) like '%attachment:%'`;
  const pointed = (text: string): string =>
    text.replace(/(?<=attachment:)\d+/g, (id) => `${copies.get(Number(id)) ?? id}`);
  for (const row of rows) {
    for (const field of MARKDOWN_FIELDS) row[field] &&= pointed(row[field]);
    row.fields = withTexts(row.fields, pointed);
  }
  await sql`
    update tracker_findings f set description = n.description, impact = n.impact, reproduction = n.reproduction,
      remediation = n.remediation, "references" = n."references", fields = n.fields
    from json_populate_recordset(null::tracker_findings, ${JSON.stringify(rows)}::text::json) n where f.id = n.id`;
}

/** The places that are still open, with their accepted evidence alone, masked. A dismissed one is hidden, and stays dismissed. */
async function copyPlaces(sql: Sql, to: number, places: [copyId: number, placeId: number][]): Promise<void> {
  const [copyIds, placeIds] = [places.map(([id]) => id), places.map(([, id]) => id)];
  const originals = sql`
    unnest(${copyIds}::bigint[], ${placeIds}::bigint[]) as copy (id, place), lateral (
      select *, ${outcomeOf(sql)} <> 'fixed' as is_open, ${allResults(sql)} as every_result
      from tracker_occurrences o where id = copy.place ${plannerFence(sql)}) s`;
  await sql`
    insert into tracker_occurrences (
      pentest_id, finding_id, location, position, state, retest_result, own_evidence, answered, accepted, by_hand,
      print_evidence)
    select ${to}, copy.id, location, position, case when is_open then 'confirmed' else 'removed' end,
      case when is_open then 'not_retested' end, case when is_open then own_evidence end, every_result, accepted, by_hand,
      print_evidence
    from ${originals} where is_open or state in ('false_positive', 'removed') and not by_hand order by copy.id, position`;
  // Every result is copied, so that a place survives when one of its imports is undone.
  // The matches are not, so that the retest's scan replaces all of the evidence.
  await sql`
    insert into tracker_results (occurrence_id, number, import_id, source, rule, evidence, seen_at, imported_at)
    select o.id, number, r.import_id, source, rule, case when is_open and number = any(s.accepted) then evidence end,
      seen_at, imported_at
    from ${originals},
      lateral (select id from tracker_occurrences o where ${isAt(sql, sql`copy.id`, sql`coalesce(s.location, '')`)} ${plannerFence(sql)}) o,
      lateral (select * from tracker_results where occurrence_id = s.id ${plannerFence(sql)}) r`;
}

/** Gives the ids of the copies. */
async function copyBatch(sql: Sql, to: number, originalIds: number[]): Promise<number[]> {
  const kept = sql`
    ref, title, severity, status, affected_asset, cvss_vector, cvss_score, cwe, description, impact, reproduction,
    remediation, "references", tags, source, created_by, created_by_key, assignee, review, approved_by, editors,
    fields, scanner_fields, imported_reproduction_md5, written`;
  const copies = await sql<{ id: number }[]>`
    insert into tracker_findings (pentest_id, retest_of, retest_result, ${kept})
    select ${to}, id, 'not_retested', ${kept} from tracker_findings where id = any(${originalIds}::bigint[]) order by id
    returning id`;
  const ids = copies.map(({ id }) => id);
  const eachCopy = sql`(select id, retest_of from tracker_findings where id = any(${ids}::bigint[]) order by id ${plannerFence(sql)}) f`;
  const places = await selectColumn<[number, number]>(
    sql,
    sql`
    select array[f.id, o.id] from ${eachCopy}, lateral (
      select id from tracker_occurrences where finding_id = f.retest_of and state <> 'proposed' order by position ${plannerFence(sql)}) o`,
  );
  for (const batch of inBatches(places)) await copyPlaces(sql, to, batch);
  // A finding whose places all wait in the original still needs one, to hold its result.
  await sql`
    insert into tracker_occurrences (pentest_id, finding_id, position, state, retest_result, by_hand)
    select ${to}, id, 0, 'confirmed', 'not_retested', true from ${eachCopy}
    where not exists (select from tracker_occurrences where finding_id = f.id and state = 'confirmed' ${plannerFence(sql)})`;
  // So that a scanner which reports the rule again finds the copy, and opens no second finding.
  await sql`
    insert into tracker_finding_rules (pentest_id, finding_id, origin_id, source, rule)
    select ${to}, f.id, f.id, r.source, r.rule
    from ${eachCopy}, lateral (select * from tracker_finding_rules where finding_id = f.retest_of ${plannerFence(sql)}) r
    order by r.id`;
  return ids;
}

export async function copyFindings(
  sql: Sql,
  from: number,
  to: number,
  staged: StagedEvidence,
): Promise<void> {
  const originalIds = await selectColumn(
    sql,
    sql`select id from tracker_findings where pentest_id = ${from} and ${isUnresolved(sql)}`,
  );
  const ids = await collectBatches(
    originalIds.sort((a, b) => a - b),
    (batch) => copyBatch(sql, to, batch),
    COSTLY_ROWS_PER_BATCH,
  );
  const copies = await copyEvidence(sql, from, to, staged);
  if (copies.size === 0) return;
  for (const batch of inBatches(ids, COSTLY_ROWS_PER_BATCH)) await pointAtCopies(sql, batch, copies);
}
