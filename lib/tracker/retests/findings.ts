import { Refusal } from '../../http/errors.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { TrackerHost } from '../host.ts';
import type { Preparation } from '../operations/definition.ts';

const MARKDOWN_FIELDS = ['description', 'impact', 'reproduction', 'remediation', 'references'] as const;

/** The key of each attachment's copy, by the attachment's id. */
export type StagedEvidence = Map<number, string>;

/** As in the report, a retest that found the fault again outranks a status of fixed. */
export function testedStatus(sql: Sql): Fragment {
  return sql`case when status = 'fixed' and retest_result in ('not_fixed', 'partly_fixed') then 'open' else status end`;
}

export function isUnresolved(sql: Sql): Fragment {
  return sql`${testedStatus(sql)} in ('open', 'accepted_risk') and retest_result is distinct from 'fixed'`;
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
    select ${to}, (select id from tracker_findings where retest_of = a.finding_id and pentest_id + 0 = ${to}),
      name, content_type, size, caption, copy.key, created_at
    from unnest(${ids}::bigint[], ${ids.map((id) => staged.get(id) as string)}::text[]) as copy (id, key)
    join tracker_attachments a using (id) order by id
    returning id, file_key`;
  const idByKey = new Map(copies.map(({ id, file_key }) => [file_key, id]));
  return new Map(ids.map((id) => [id, idByKey.get(staged.get(id) as string) as number]));
}

async function pointAtCopies(sql: Sql, pentestId: number, copies: Map<number, number>): Promise<void> {
  const rows = await sql<({ id: number } & Record<(typeof MARKDOWN_FIELDS)[number], string | null>)[]>`
    select id, ${sql([...MARKDOWN_FIELDS])} from tracker_findings
    where pentest_id = ${pentestId} and concat(${sql([...MARKDOWN_FIELDS])}) like '%attachment:%'`;
  for (const row of rows) {
    for (const field of MARKDOWN_FIELDS)
      row[field] &&= row[field].replace(/(?<=attachment:)\d+/g, (id) => `${copies.get(Number(id)) ?? id}`);
  }
  await sql`
    update tracker_findings f set description = n.description, impact = n.impact, reproduction = n.reproduction,
      remediation = n.remediation, "references" = n."references"
    from json_populate_recordset(null::tracker_findings, ${JSON.stringify(rows)}::text::json) n where f.id = n.id`;
}

export async function copyFindings(
  sql: Sql,
  from: number,
  to: number,
  staged: StagedEvidence,
): Promise<void> {
  const kept = sql`
    ref, title, severity, affected_asset, locations, cvss_vector, cvss_score, cwe, description, impact,
    reproduction, remediation, "references", tags, source, created_by, assignee`;
  await sql`
    insert into tracker_findings (pentest_id, retest_of, retest_result, status, ${kept})
    select ${to}, id, 'not_retested', ${testedStatus(sql)}, ${kept} from tracker_findings
    where pentest_id = ${from} and ${isUnresolved(sql)} order by id`;
  // So that a scanner which reports the rule again adds to the copy, and opens no second finding.
  await sql`
    insert into tracker_imported_findings (finding_id, pentest_id, source, rule, locations, severity, cvss_vector, reproduction_md5)
    select f.id, ${to}, i.source, i.rule, i.locations, i.severity, i.cvss_vector, i.reproduction_md5
    from tracker_findings f, lateral (select * from tracker_imported_findings where finding_id = f.retest_of offset 0) i
    where f.pentest_id = ${to}`;
  await pointAtCopies(sql, to, await copyEvidence(sql, from, to, staged));
}
