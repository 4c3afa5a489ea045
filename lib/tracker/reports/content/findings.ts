import { batchesOf } from '../../../core/grouping.ts';
import { createYielder } from '../../../core/time-slices.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import { internalAttachments, readInternalFields } from '../../fields/internal.ts';
import { cvssVersionColumn } from '../../findings/cvss/version-column.ts';
import { isDescriptionMasked } from '../../findings/printing/conditions.ts';
import type { Finding } from '../../findings/schemas.ts';
import { textBytes } from '../../findings/selection.ts';
import { type Severity, severities } from '../../findings/severity.ts';
import { isDelivered } from '../../findings/status-rules.ts';
import { MARKDOWN_FIELDS } from '../../vocabularies.ts';
import { MAX_ATTACHMENTS, MAX_FINDINGS, MAX_TEXT_MIB, MIB } from '../limits.ts';
import type { Attachment, EvidenceReader, ReportEvidence } from './evidence.ts';
import { masked } from './masked.ts';
import { addPlaceEvidence } from './place-evidence.ts';
import type { Reader } from './place-pages.ts';
import { type FindingPlaces, readPlaces } from './places.ts';
import { printedReproduction, reproductionColumns, type StoredReproduction } from './reproduction.ts';

const BATCH_FINDINGS = 200;

export const worstFirst: Severity[] = severities.toReversed();

export type DeliveredStatus = Exclude<Finding['status'], 'draft' | 'false_positive'>;

export type Headline = Pick<
  Finding,
  'id' | 'ref' | 'title' | 'severity' | 'cvss_score' | 'cvss_version' | 'retest_result'
> & {
  status: DeliveredStatus;
};

/** What a scanner may have written in it is masked. */
export type ReportFinding = Headline &
  Pick<Finding, 'affected_asset' | 'cvss_vector' | 'cwe'> &
  Pick<Finding, 'description' | 'impact' | 'reproduction' | 'remediation' | 'references' | 'fields'> &
  FindingPlaces & {
    attachments: ReportEvidence[];
    attachments_total: number;
  };

type WriteUpRow = Omit<ReportFinding, 'attachments' | keyof FindingPlaces> &
  StoredReproduction & {
    attachments: Attachment[];
    mask_description: boolean;
  };

type Counts = Record<Severity | 'total', number>;

export interface ReportFindings {
  counts: Counts;
  /** Those that are not fixed. */
  remaining: Counts;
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

async function countBySeverity(sql: Sql, chosen: Fragment): Promise<Counts> {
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
      description, impact, remediation, "references", fields, ${reproductionColumns(sql)},
      ${isDescriptionMasked(sql)} as mask_description,
      (select count(*) from tracker_attachments where finding_id = f.id) as attachments_total,
      (select coalesce(json_agg(a order by a.id), '[]') from (
        select id, name, content_type, size, caption, file_key, unmasked from tracker_attachments
        where finding_id = f.id order by id limit ${MAX_ATTACHMENTS}) a) as attachments
    from unnest(${ids}::bigint[]) with ordinality as wanted (id, place) join tracker_findings f using (id)
    where ${reported(sql, pentestId)} order by place`;
}

async function readInFull(
  reader: Reader,
  evidence: EvidenceReader,
  rows: WriteUpRow[],
  internalFields: Set<string>,
): Promise<ReportFinding[]> {
  const places = await readPlaces(
    reader,
    rows.map(({ id }) => id),
  );
  await addPlaceEvidence(reader, places);
  const yieldIfDue = createYielder(reader.request.signal);
  const findings: ReportFinding[] = [];
  for (const stored of rows) {
    const { is_from_scanner, is_imported, is_unmasked, mask_description, ...row } = stored;
    const ownPlaces = places.get(row.id) as FindingPlaces;
    const internal = internalAttachments(internalFields, row.fields, [
      ...MARKDOWN_FIELDS.map((name) => row[name]),
      ...ownPlaces.places.map((place) => place.evidence),
    ]);
    const printed = row.attachments.filter(({ id }) => !internal.has(id));
    const attachments: ReportEvidence[] = [];
    for (const attachment of printed) {
      attachments.push(await evidence.read(attachment));
      await yieldIfDue();
    }
    findings.push({
      ...row,
      ...ownPlaces,
      affected_asset: masked(row.affected_asset),
      description: mask_description ? masked(row.description) : row.description,
      reproduction: printedReproduction(stored).text,
      attachments,
      attachments_total: row.attachments_total - (row.attachments.length - printed.length),
    });
    await yieldIfDue();
  }
  return findings;
}

export async function readFindings(
  reader: Reader,
  evidence: EvidenceReader,
  pentestId: number,
): Promise<ReportFindings> {
  const { sql } = reader;
  const rows = await sql<(Headline & { bytes: number })[]>`
    select id, ref, title, severity, status, cvss_score, retest_result, ${cvssVersionColumn(sql)},
      ${textBytes(sql)} + octet_length(fields::text) as bytes
    from tracker_findings f where ${reported(sql, pentestId)}
    order by array_position(${worstFirst}::text[], severity), cvss_score desc nulls last, id limit ${MAX_FINDINGS}`;

  let bytesLeft = MAX_TEXT_MIB * MIB;
  const fitting = rows.filter(({ bytes }) => {
    bytesLeft -= bytes;
    return bytesLeft >= 0;
  });
  const writeUps: WriteUpRow[] = [];
  for (const batch of batchesOf(fitting, BATCH_FINDINGS))
    writeUps.push(
      ...(await readWriteUps(
        sql,
        pentestId,
        batch.map(({ id }) => id),
      )),
    );
  return {
    counts: await countBySeverity(sql, reported(sql, pentestId)),
    remaining: await countBySeverity(sql, sql`${reported(sql, pentestId)} and status <> 'fixed'`),
    isRetest: rows.some(({ retest_result }) => retest_result),
    headlines: rows,
    writeUps: await readInFull(reader, evidence, writeUps, await readInternalFields(sql, pentestId)),
  };
}
