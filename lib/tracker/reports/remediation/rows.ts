import { addTo, batchesOf } from '../../../core/grouping.ts';
import { Refusal } from '../../../core/refusal.ts';
import { createYielder } from '../../../core/time-slices.ts';
import { plainTextOf } from '../../../formats/markdown/plain-text.ts';
import type { Sql } from '../../../platform/db.ts';
import { cvssVersionColumn } from '../../findings/cvss/version-column.ts';
import { fitted } from '../../findings/excel/sheet.ts';
import { outcomeOf, printedNote } from '../../findings/place-conditions.ts';
import { isDescriptionMasked } from '../../findings/printing/conditions.ts';
import type { Finding } from '../../findings/schemas.ts';
import { fromIds } from '../../findings/selection.ts';
import { isDelivered, type RetestResult } from '../../findings/status-rules.ts';
import { worstFirst } from '../content/findings.ts';
import { masked } from '../content/masked.ts';
import { detailsOf, type SizedPlace, sizedPlaces } from '../content/place-pages.ts';
import type { ReportCall } from '../content/read.ts';
import { printable } from '../printable.ts';
import { offload, SHORT_TEXT_LENGTH } from '../tasks.ts';
import { hostNamedBy } from './host.ts';

const MAX_ROWS = 100_000;
/** Of all rows together. Each repeats its finding's text. */
const MAX_CHARACTERS = 128_000_000;
const BATCH_FINDINGS = 100;
const BATCH_BYTES = 4_000_000;

type WriteUp = Pick<Finding, 'ref' | 'title' | 'severity' | 'status' | 'cvss_score' | 'cvss_version'> &
  Pick<Finding, 'description' | 'remediation'>;

interface Place {
  location: string | null;
  /** Null unless the finding was carried into a retest. */
  retest_result: RetestResult | null;
  note: string | null;
}

/** One thing to fix in one place, in plain text and no language. */
export type RemediationRow = WriteUp & Place & { host: string | null };

type StoredFinding = WriteUp &
  Pick<Finding, 'id' | 'affected_asset' | 'retest_result'> & { mask_description: boolean };

interface Listed extends Pick<Finding, 'id' | 'status'> {
  /** Of its description and remediation. */
  bytes: number;
  open: SizedPlace[];
}

function tooLarge(limit: number, what: string): Refusal {
  return new Refusal(
    'too_large',
    `A remediation list holds at most ${limit.toLocaleString('en')} ${what}, and this one has more`,
  );
}

/** Worst first, as in the report. */
async function listedFindings(call: ReportCall): Promise<Listed[]> {
  const { sql, pentest } = call;
  const delivered = await sql<Omit<Listed, 'open'>[]>`
    select id, status, coalesce(octet_length(description), 0) + coalesce(octet_length(remediation), 0) as bytes
    from tracker_findings f where pentest_id = ${pentest.id} and ${isDelivered(sql)}
    order by array_position(${worstFirst}::text[], severity), cvss_score desc nulls last, id`;
  const openPlaces = new Map<number, SizedPlace[]>();
  let count = 0;
  for await (const places of sizedPlaces(
    call,
    delivered.map(({ id }) => id),
  )) {
    const open = places.filter(({ outcome }) => outcome !== 'fixed');
    count += open.length;
    if (count > MAX_ROWS) throw tooLarge(MAX_ROWS, 'rows');
    if (open[0]) openPlaces.set(open[0].finding_id, open);
  }
  const findings = delivered
    .filter(({ id, status }) => status !== 'fixed' || openPlaces.has(id))
    .map((finding) => ({ ...finding, open: openPlaces.get(finding.id) ?? [] }));
  if (count + findings.length - openPlaces.size > MAX_ROWS) throw tooLarge(MAX_ROWS, 'rows');
  return findings;
}

function readFindings(sql: Sql, ids: { id: number }[]): Promise<StoredFinding[]> {
  return sql<StoredFinding[]>`
    select id, ref, title, severity, status, cvss_score, ${cvssVersionColumn(sql)},
      description, remediation, affected_asset, retest_result, ${isDescriptionMasked(sql)} as mask_description
    ${fromIds(sql, ids)}`;
}

async function cellText(call: ReportCall, markdown: string): Promise<string> {
  const isShort = markdown.length <= SHORT_TEXT_LENGTH;
  return fitted(isShort ? plainTextOf(markdown) : await offload(call, 'plainTextOf', markdown));
}

/** Gives the row of each of a finding's places. Without a place, that of the finding itself. */
async function rowMaker(
  call: ReportCall,
  { id, affected_asset, retest_result, mask_description, ...stored }: StoredFinding,
): Promise<(place?: Place) => RemediationRow> {
  const written = stored.description ?? '';
  const description = await cellText(call, mask_description ? masked(written) : written);
  const remediation = await cellText(call, stored.remediation ?? '');
  const asset = masked(affected_asset ?? '');
  return (place = { location: null, retest_result, note: null }) => {
    const location = place.location === null ? asset : masked(place.location);
    const host = hostNamedBy(location) ?? hostNamedBy(asset) ?? null;
    const own = { retest_result: place.retest_result, note: masked(place.note), location, host };
    return { ...stored, description, remediation, ...own };
  };
}

export async function readRemediationRows(call: ReportCall): Promise<RemediationRow[]> {
  const { sql, request } = call;
  const pause = createYielder(request.signal);
  const columns = sql`finding_id, location, ${printedNote(sql)} as note,
    case when f.retest_result is not null then ${outcomeOf(sql)} end as retest_result`;
  const rows: RemediationRow[] = [];
  let characters = 0;
  function count(texts: unknown[]): void {
    for (const text of texts) characters += typeof text === 'string' ? text.length : 0;
    if (characters > MAX_CHARACTERS) throw tooLarge(MAX_CHARACTERS, 'characters');
  }

  const weightOf = ({ bytes }: Listed): number => Math.max(bytes, BATCH_BYTES / BATCH_FINDINGS);
  for (const batch of batchesOf(await listedFindings(call), BATCH_BYTES, weightOf)) {
    const places = new Map<number, Place[]>();
    const open = batch.flatMap((finding) => finding.open);
    const before = characters;
    for await (const page of detailsOf<Place & { finding_id: number }>(call, open, columns))
      for (const place of page) {
        count([place.location, place.note]);
        addTo(places, place.finding_id, place);
      }
    // Their rows count them again.
    characters = before;
    for (const finding of await readFindings(sql, batch)) {
      const rowOf = await rowMaker(call, printable(finding));
      // A finding that has no place left to name is still to be fixed, so it gets one row.
      for (const place of places.get(finding.id) ?? [undefined]) {
        const row = rowOf(place);
        count(Object.values(row));
        rows.push(row);
        await pause();
      }
    }
  }
  return rows;
}
