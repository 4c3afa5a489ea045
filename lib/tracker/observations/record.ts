import { Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import { findAssets, type KnownAsset, noAssetWith } from '../hosts/locate.ts';
import { preserveExcludedAddresses } from '../scope/kept-out.ts';
import type { BulkInput, BulkObservationResult, Observation, ObservationInput } from './schemas.ts';
import {
  addSightingsToExisting,
  alreadyObserved,
  observationColumns,
  requireSeenInOrder,
} from './service.ts';
import { canonicalObservation } from './values.ts';

type NewObservation = Omit<ObservationInput, 'asset'> & Pick<Observation, 'asset_id' | 'kind'>;

function toNewObservation(
  { asset, ...input }: ObservationInput,
  named: KnownAsset | undefined,
): NewObservation {
  if (asset && input.asset_id) throw new Refusal('invalid', 'Send asset or asset_id, not both');
  if (asset && !named) throw new Refusal('not_found', noAssetWith(asset));
  const { asset_id = named?.id, kind = 'note' } = input;
  if (asset_id === undefined) throw new Refusal('invalid', 'asset_id is required');
  requireSeenInOrder(input);
  return { ...input, asset_id, kind, value: canonicalObservation(kind, input.value) };
}

/**
 * Stores sightings in one statement. One that is known already widens its dates, adds to its data,
 * and fills in a missing source or note. Of repeats among the sightings, the first counts.
 */
export async function upsertObservations(
  sql: Sql,
  pentestId: number,
  observations: NewObservation[],
): Promise<BulkObservationResult> {
  const now = new Date().toISOString();
  // New data replaces a subdomain's address.
  if (observations.some(({ kind, data }) => kind === 'subdomain' && data))
    await preserveExcludedAddresses(sql, pentestId);
  await addSightingsToExisting(
    sql,
    null,
    observations.map(({ asset_id, kind, value, source, data, first_seen, last_seen }) => ({
      ...{ asset_id, kind, value },
      facts: {
        source,
        data: data ?? {},
        first_seen: first_seen ?? last_seen ?? now,
        last_seen: last_seen ?? now,
      },
    })),
  );
  const rows = await sql<(Observation & { created: boolean })[]>`
    insert into tracker_observations as o (pentest_id, asset_id, kind, value, source, data, notes, first_seen, last_seen)
    select ${pentestId}, asset_id, kind, value, source, coalesce(data, '{}'), notes,
      coalesce(first_seen, least(last_seen, now())), coalesce(last_seen, greatest(first_seen, now()))
    from (
      select distinct on (asset_id, kind, value) * from rows from (
        jsonb_to_recordset(${JSON.stringify(observations)}::text::jsonb) as (
          asset_id bigint, kind text, value text, source text, data jsonb, notes text,
          first_seen timestamptz, last_seen timestamptz)
      ) with ordinality order by asset_id, kind, value, ordinality) as sighting
    order by ordinality
    on conflict (asset_id, kind, md5(value)) do update set
      source = coalesce(o.source, excluded.source),
      notes = coalesce(o.notes, excluded.notes),
      data = case
        when jsonb_typeof(o.data) = 'object' and jsonb_typeof(excluded.data) = 'object' then o.data || excluded.data
        else coalesce(nullif(excluded.data, '{}'), o.data) end,
      first_seen = least(o.first_seen, excluded.first_seen),
      last_seen = greatest(o.last_seen, excluded.last_seen)
    returning ${observationColumns(sql)}, xmax = 0 as created`;
  const created = rows.filter((row) => row.created).length;
  const items = rows.map(({ created: _, ...observation }) => observation);
  return { items, total: items.length, created, updated: items.length - created };
}

export async function createObservation(
  sql: Sql,
  pentestId: number,
  input: ObservationInput,
): Promise<Observation> {
  const [named] = input.asset ? await findAssets(sql, pentestId, [input.asset]) : [];
  const { items, created } = await upsertObservations(sql, pentestId, [toNewObservation(input, named)]);
  const observation = items[0] as Observation;
  // The refusal rolls the merge back.
  if (created === 0) throw new Refusal('conflict', alreadyObserved(observation));
  return observation;
}

export async function createObservations(
  sql: Sql,
  pentestId: number,
  { items, asset_id }: BulkInput,
): Promise<BulkObservationResult> {
  const names = [...new Set(items.flatMap((item) => item.asset ?? []))];
  const assets = await findAssets(sql, pentestId, names);
  const named = new Map(names.map((name, index) => [name, assets[index]]));
  const observations = items.map((item, index) => {
    try {
      return item.asset
        ? toNewObservation(item, named.get(item.asset))
        : toNewObservation({ asset_id, ...item }, undefined);
    } catch (error) {
      throw error instanceof Refusal ? new Refusal(error.code, `items[${index}]: ${error.message}`) : error;
    }
  });
  return upsertObservations(sql, pentestId, observations);
}
