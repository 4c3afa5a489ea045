import type { Fragment, Sql } from '../../platform/db.ts';
import type { Finding } from '../findings/schemas.ts';
import type { Severity } from '../findings/severity.ts';
import type { Report } from './document.ts';
import type { Attachment } from './evidence.ts';
import { MAX_ATTACHMENTS, MAX_FINDINGS, MAX_LOCATIONS, MAX_TEXT_MIB, MIB } from './limits.ts';
import { worstFirst } from './wording.ts';

export type Headline = Pick<
  Finding,
  'id' | 'ref' | 'title' | 'severity' | 'status' | 'cvss_score' | 'retest_result'
>;

export type WriteUp = Headline &
  Pick<Finding, 'affected_asset' | 'locations' | 'cvss_vector' | 'cwe'> &
  Pick<Finding, 'description' | 'impact' | 'reproduction' | 'remediation' | 'references'> & {
    locations_total: number;
    attachments: Attachment[];
    attachments_total: number;
  };

export interface FindingRows {
  counts: Report['counts'];
  /** Some have a retest result. They keep it when the original is destroyed. */
  isRetest: boolean;
  /** Worst first. */
  headlines: Headline[];
  /** The first of those, as far as their text fits. */
  writeUps: WriteUp[];
}

function reported(sql: Sql, pentestId: number): Fragment {
  return sql`pentest_id = ${pentestId} and status not in ('draft', 'false_positive')`;
}

function readWriteUps(sql: Sql, pentestId: number, ids: number[]): Promise<WriteUp[]> {
  return sql<WriteUp[]>`
    select id, ref, title, severity, status, cvss_score, retest_result, affected_asset, cvss_vector, cwe,
      description, impact, reproduction, remediation, "references",
      locations[1:${MAX_LOCATIONS}::int] as locations, cardinality(locations) as locations_total,
      (select count(*) from tracker_attachments where finding_id = f.id) as attachments_total,
      (select coalesce(json_agg(a order by a.id), '[]') from (
        select id, name, content_type, size, caption, file_key from tracker_attachments
        where finding_id = f.id order by id limit ${MAX_ATTACHMENTS}) a) as attachments
    from unnest(${ids}::bigint[]) with ordinality as wanted (id, place) join tracker_findings f using (id)
    where ${reported(sql, pentestId)} order by place`;
}

export async function readFindings(sql: Sql, pentestId: number): Promise<FindingRows> {
  const rows = await sql<(Headline & { bytes: number; tally: Partial<Record<Severity, number>> })[]>`
    select id, ref, title, severity, status, cvss_score, retest_result,
      octet_length(concat(description, impact, reproduction, remediation, "references",
        locations[1:${MAX_LOCATIONS}::int])) as bytes,
      (select json_object_agg(severity, count) from (
        select severity, count(*) from tracker_findings where ${reported(sql, pentestId)} group by severity) s) as tally
    from tracker_findings where ${reported(sql, pentestId)}
    order by array_position(${worstFirst}::text[], severity), cvss_score desc nulls last, id limit ${MAX_FINDINGS}`;

  const counts = { critical: 0, high: 0, medium: 0, low: 0, info: 0, ...rows[0]?.tally };
  const total = Object.values(counts).reduce((sum, count) => sum + count);
  let bytesLeft = MAX_TEXT_MIB * MIB;
  const fitting = rows.filter(({ bytes }) => {
    bytesLeft -= bytes;
    return bytesLeft >= 0;
  });
  const ids = fitting.map(({ id }) => id);
  return {
    counts: { ...counts, total },
    isRetest: rows.some(({ retest_result }) => retest_result),
    headlines: rows,
    writeUps: await readWriteUps(sql, pentestId, ids),
  };
}
