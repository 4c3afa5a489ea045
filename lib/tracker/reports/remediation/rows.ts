import { Refusal } from '../../../core/refusal.ts';
import { createYielder } from '../../../core/time-slices.ts';
import { plannerFence } from '../../../db/planner.ts';
import { plainTextOf } from '../../../formats/markdown/plain-text.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import { cvssVersionColumn } from '../../findings/cvss/version-column.ts';
import { fitted } from '../../findings/excel/sheet.ts';
import { isConfirmedOrFixed, outcomeOf, printedNote } from '../../findings/place-conditions.ts';
import { isDescriptionMasked } from '../../findings/printing/conditions.ts';
import type { Finding } from '../../findings/schemas.ts';
import { fromIds } from '../../findings/selection.ts';
import { isDelivered, type RetestResult } from '../../findings/status-rules.ts';
import { worstFirst } from '../content/findings.ts';
import { masked } from '../content/masked.ts';
import { printable } from '../printable.ts';
import { hostNamedBy } from './host.ts';

const MAX_ROWS = 100_000;
/** Of all rows together. Each repeats its finding's text. */
const MAX_CHARACTERS = 128_000_000;
const BATCH_FINDINGS = 100;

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
  Pick<Finding, 'affected_asset' | 'retest_result'> & { places: Place[]; mask_description: boolean };

function openPlaces(sql: Sql): Fragment {
  return sql`from tracker_occurrences o
    where finding_id = f.id and ${isConfirmedOrFixed(sql)} and ${outcomeOf(sql)} <> 'fixed'`;
}

function tooLarge(limit: number, what: string): Refusal {
  return new Refusal(
    'too_large',
    `A remediation list holds at most ${limit.toLocaleString('en')} ${what}, and this one has more`,
  );
}

/** Worst first, as in the report. */
async function listedFindings(sql: Sql, pentestId: number): Promise<{ id: number }[]> {
  const findings = await sql<{ id: number; places: number; characters: number }[]>`
    select id, places, characters from (
      select id, severity, cvss_score, status, places, characters
      from tracker_findings f, lateral (
        select count(*) as places, coalesce(sum(length(concat(location, ${printedNote(sql)}))), 0) as characters
        ${openPlaces(sql)}) sizes
      where pentest_id = ${pentestId} and ${isDelivered(sql)} ${plannerFence(sql)}) delivered
    where status <> 'fixed' or places > 0
    order by array_position(${worstFirst}::text[], severity), cvss_score desc nulls last, id limit ${MAX_ROWS + 1}`;
  const rows = findings.reduce((sum, { places }) => sum + Math.max(places, 1), 0);
  if (rows > MAX_ROWS) throw tooLarge(MAX_ROWS, 'rows');
  // The rest is counted as it is read, but one finding's places come all at once.
  if (findings.reduce((sum, { characters }) => sum + characters, 0) > MAX_CHARACTERS)
    throw tooLarge(MAX_CHARACTERS, 'characters');
  return findings;
}

function readFindings(sql: Sql, ids: { id: number }[]): Promise<StoredFinding[]> {
  return sql<StoredFinding[]>`
    select ref, title, severity, status, cvss_score, ${cvssVersionColumn(sql)},
      description, remediation, affected_asset, retest_result, ${isDescriptionMasked(sql)} as mask_description,
      (select coalesce(json_agg(listed), '[]') from (
        select location, case when f.retest_result is not null then ${outcomeOf(sql)} end as retest_result,
          ${printedNote(sql)} as note
        ${openPlaces(sql)} order by position, id) listed) as places
    ${fromIds(sql, ids)}`;
}

/** A finding that has no place left to name is still to be fixed, so it gets one row. */
function* rowsOf({
  places,
  affected_asset,
  retest_result,
  mask_description,
  ...stored
}: StoredFinding): Generator<RemediationRow> {
  const written = stored.description ?? '';
  const description = fitted(plainTextOf(mask_description ? masked(written) : written));
  const remediation = fitted(plainTextOf(stored.remediation ?? ''));
  const asset = masked(affected_asset ?? '');
  for (const place of places.length > 0 ? places : [{ location: null, retest_result, note: null }]) {
    const location = place.location === null ? asset : masked(place.location);
    const host = hostNamedBy(location) ?? hostNamedBy(asset) ?? null;
    yield { ...stored, description, remediation, ...place, note: masked(place.note), location, host };
  }
}

export async function readRemediationRows(sql: Sql, pentestId: number): Promise<RemediationRow[]> {
  const ids = await listedFindings(sql, pentestId);
  const pause = createYielder();
  const rows: RemediationRow[] = [];
  let characters = 0;
  for (let start = 0; start < ids.length; start += BATCH_FINDINGS) {
    for (const finding of await readFindings(sql, ids.slice(start, start + BATCH_FINDINGS))) {
      for (const row of rowsOf(printable(finding))) {
        for (const value of Object.values(row)) characters += typeof value === 'string' ? value.length : 0;
        if (characters > MAX_CHARACTERS) throw tooLarge(MAX_CHARACTERS, 'characters');
        rows.push(row);
        await pause();
      }
    }
  }
  return rows;
}
