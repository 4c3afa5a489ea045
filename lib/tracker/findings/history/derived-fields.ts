import type { Fragment, Sql } from '../../../platform/db.ts';
import { hostOf } from '../../values/asset-value.ts';
import { isAt, isConfirmedOrFixed, isListed, outcomeOf } from '../place-conditions.ts';
import type { FindingRow } from '../row.ts';
import { deriveStatus, type RetestResult } from '../status-rules.ts';
import type { FindingEdit } from './edit.ts';

/** Gives the finding the one place that stands for its affected asset, if it has no other. */
export async function ensureImplicitPlace(
  edit: FindingEdit,
  state: string,
  result: string | null,
): Promise<void> {
  const { sql, finding } = edit;
  await edit.setPlaces(
    sql`location is null and state = 'removed'`,
    sql`state = ${state}, retest_result = ${result}`,
  );
  await edit.addPlaces(sql`
    insert into tracker_occurrences as o (pentest_id, finding_id, position, state, retest_result, by_hand)
    values (${finding.pentest_id}, ${finding.id}, 0, ${state}, ${result}, true) on conflict do nothing`);
}

/** The state and retest result for a place that a person adds, chosen so that the finding's status stays. */
export function stateForNewPlace(finding: FindingRow): [state: string, result: string | null] {
  if (finding.status === 'draft') return ['proposed', null];
  return finding.status === 'fixed'
    ? ['fixed', null]
    : ['confirmed', finding.retest_result?.replace(/^fixed$/, 'not_fixed') ?? null];
}

/** When a finding gains locations, the place that stood for its affected asset becomes a location, or is removed. */
async function nameImplicitPlace(edit: FindingEdit): Promise<void> {
  const { sql, finding } = edit;
  const asset = finding.affected_asset;
  const implicit = sql`location is null and state <> 'removed'`;
  const isTaken = sql`exists (select from tracker_occurrences o where ${isAt(sql, finding.id, sql`${asset}::text`)})`;
  if (asset) await edit.setPlaces(sql`${implicit} and not ${isTaken}`, sql`location = ${asset}`);
  await edit.setPlaces(implicit, sql`state = 'removed'`);
}

/** A subquery of the location whose host is the affected asset of the finding `f`. A place on `keptHost` goes first. */
export function leadingLocation(sql: Sql, keptHost: Fragment): Fragment {
  return sql`(
    select location from tracker_occurrences o
    where finding_id = f.id and (${isListed(sql)} or f.status = 'false_positive' and state <> 'removed')
    order by host = ${keptHost} desc nulls last, position, id limit 1)`;
}

function asFinding({ sql, finding }: FindingEdit): Fragment {
  return sql`(select ${finding.id}::bigint as id, ${finding.status}::text as status) f`;
}

/** Keeps an affected asset that a scanner chose pointing at one of the finding's current hosts. */
async function updateAffectedAsset(edit: FindingEdit): Promise<void> {
  const { sql, finding } = edit;
  if (!finding.scanner_fields.includes('affected_asset')) return;
  const [{ location }] = await sql<[{ location: string | null }]>`
    select ${leadingLocation(sql, sql`${finding.affected_asset}`)} as location from ${asFinding(edit)}`;
  await edit.set({ affected_asset: hostOf(location ?? '') ?? null });
}

export interface Places {
  any: boolean;
  implicit: boolean;
  listed: boolean;
  outcomes: RetestResult[];
}

/** A subquery of the `Places` of the finding `f`. */
export function placesOf(sql: Sql): Fragment {
  return sql`(
    select count(*) > 0 as "any", bool_or(location is null) as implicit, bool_or(${isListed(sql)}) as listed,
      coalesce(json_agg(distinct ${outcomeOf(sql)}) filter (where ${isConfirmedOrFixed(sql)}), '[]') as outcomes
    from tracker_occurrences o where finding_id = f.id and state <> 'removed')`;
}

async function readPlaces(edit: FindingEdit): Promise<Places> {
  const { sql } = edit;
  const [places] = await sql<
    [Places]
  >`select places.* from ${asFinding(edit)}, lateral ${placesOf(sql)} places`;
  return places;
}

/** Updates the fields that are derived from a finding's places. Every revision ends with this. */
export async function updateDerivedFields(edit: FindingEdit): Promise<void> {
  let places = await readPlaces(edit);
  if (places.implicit && places.listed) {
    await nameImplicitPlace(edit);
    places = await readPlaces(edit);
  }
  if (!places.implicit) await updateAffectedAsset(edit);
  if (!places.any) {
    await ensureImplicitPlace(edit, ...stateForNewPlace(edit.finding));
    places = await readPlaces(edit);
  }
  await edit.set(deriveStatus(edit.finding, places.outcomes));
}
