import type { Fragment, Sql } from '../../../platform/db.ts';
import type { FileStore } from '../../../platform/file-store.ts';
import {
  evidenceOf,
  isConfirmedOrFixed,
  outcomeOf,
  printedNote,
  printedProof,
} from '../../findings/place-conditions.ts';
import type { Finding } from '../../findings/schemas.ts';
import { type Severity, severities } from '../../findings/severity.ts';
import { isDelivered, type RetestResult } from '../../findings/status-rules.ts';
import type { ClientReport } from '../document.ts';
import { MAX_ATTACHMENTS, MAX_FINDINGS, MAX_LOCATIONS, MAX_TEXT_MIB, MIB } from '../limits.ts';
import { type Attachment, EvidenceReader, type ReportEvidence } from './evidence.ts';

export const worstFirst: Severity[] = severities.toReversed();

export type DeliveredStatus = Exclude<Finding['status'], 'draft' | 'false_positive'>;

export type Headline = Pick<Finding, 'id' | 'ref' | 'title' | 'severity' | 'cvss_score' | 'retest_result'> & {
  status: DeliveredStatus;
};

/** An occurrence that a tester has confirmed. */
export interface ReportPlace {
  id: number;
  /** Null for the affected asset of a finding without locations. */
  location: string | null;
  outcome: RetestResult;
  evidence: string | null;
  proof: string | null;
  note: string | null;
}

export type ReportFinding = Headline &
  Pick<Finding, 'affected_asset' | 'cvss_vector' | 'cwe'> &
  Pick<Finding, 'description' | 'impact' | 'reproduction' | 'remediation' | 'references' | 'fields'> & {
    places: ReportPlace[];
    places_total: number;
    /** Its locations have different outcomes. */
    is_mixed: boolean;
    attachments: ReportEvidence[];
    attachments_total: number;
  };

type WriteUpRow = Omit<ReportFinding, 'attachments'> & { attachments: Attachment[] };

export interface ReportFindings {
  counts: ClientReport['counts'];
  /** Those that are not fixed. */
  remaining: ClientReport['counts'];
  /** Some findings have a retest result, which they keep even if the original engagement is deleted. */
  isRetest: boolean;
  /** Worst first. */
  headlines: Headline[];
  /** The first of the headlines in full, up to the limit on text. */
  writeUps: ReportFinding[];
}

function reported(sql: Sql, pentestId: number): Fragment {
  return sql`pentest_id = ${pentestId} and ${isDelivered(sql)}`;
}

function reportedPlaces(sql: Sql): Fragment {
  return sql`from tracker_occurrences o where finding_id = f.id and ${isConfirmedOrFixed(sql)}`;
}

/** What is still open comes first, since the list may be cut. */
function printedPlaces(sql: Sql): Fragment {
  return sql`(
    select id, location, ${outcomeOf(sql)} as outcome, ${evidenceOf(sql)} as evidence,
      ${printedProof(sql)} as proof, ${printedNote(sql)} as note
    from (select * ${reportedPlaces(sql)} order by ${outcomeOf(sql)} = 'fixed', position, id limit ${MAX_LOCATIONS}) o) printed`;
}

async function countBySeverity(sql: Sql, chosen: Fragment): Promise<ClientReport['counts']> {
  const rows = await sql<{ severity: Severity; count: number }[]>`
    select severity, count(*) from tracker_findings f where ${chosen} group by severity`;
  const counts = { critical: 0, high: 0, medium: 0, low: 0, info: 0, total: 0 };
  for (const { severity, count } of rows) {
    counts[severity] = count;
    counts.total += count;
  }
  return counts;
}

function readWriteUps(sql: Sql, pentestId: number, ids: number[]): Promise<WriteUpRow[]> {
  return sql<WriteUpRow[]>`
    select id, ref, title, severity, status, cvss_score, retest_result, affected_asset, cvss_vector, cwe,
      description, impact, reproduction, remediation, "references", fields,
      (select coalesce(json_agg(printed), '[]') from ${printedPlaces(sql)}) as places,
      (select count(*) ${reportedPlaces(sql)}) as places_total,
      (select count(distinct ${outcomeOf(sql)}) > 1 ${reportedPlaces(sql)}) as is_mixed,
      (select count(*) from tracker_attachments where finding_id = f.id) as attachments_total,
      (select coalesce(json_agg(a order by a.id), '[]') from (
        select id, name, content_type, size, caption, file_key from tracker_attachments
        where finding_id = f.id order by id limit ${MAX_ATTACHMENTS}) a) as attachments
    from unnest(${ids}::bigint[]) with ordinality as wanted (id, place) join tracker_findings f using (id)
    where ${reported(sql, pentestId)} order by place`;
}

async function withEvidence(files: FileStore, rows: WriteUpRow[]): Promise<ReportFinding[]> {
  const reader = new EvidenceReader(files);
  const findings: ReportFinding[] = [];
  for (const row of rows) {
    const attachments: ReportEvidence[] = [];
    for (const attachment of row.attachments) attachments.push(await reader.read(attachment));
    findings.push({ ...row, attachments });
  }
  return findings;
}

export async function readFindings(sql: Sql, files: FileStore, pentestId: number): Promise<ReportFindings> {
  const rows = await sql<(Headline & { bytes: number })[]>`
    select id, ref, title, severity, status, cvss_score, retest_result,
      octet_length(concat(description, impact, reproduction, remediation, "references", fields)) + (
        select coalesce(sum(octet_length(concat(location, evidence, note))), 0) from ${printedPlaces(sql)}) as bytes
    from tracker_findings f where ${reported(sql, pentestId)}
    order by array_position(${worstFirst}::text[], severity), cvss_score desc nulls last, id limit ${MAX_FINDINGS}`;

  let bytesLeft = MAX_TEXT_MIB * MIB;
  const fitting = rows.filter(({ bytes }) => {
    bytesLeft -= bytes;
    return bytesLeft >= 0;
  });
  const ids = fitting.map(({ id }) => id);
  return {
    counts: await countBySeverity(sql, reported(sql, pentestId)),
    remaining: await countBySeverity(sql, sql`${reported(sql, pentestId)} and status <> 'fixed'`),
    isRetest: rows.some(({ retest_result }) => retest_result),
    headlines: rows,
    writeUps: await withEvidence(files, await readWriteUps(sql, pentestId, ids)),
  };
}
