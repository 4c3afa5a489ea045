import type { ObservationKind } from '../../observations/values.ts';
import type { Session } from './session.ts';

export interface Sighting {
  asset_id: number;
  kind: ObservationKind;
  value: string;
  data: object;
  seen: string;
}

/** One that is known already widens its dates and, unless this sighting is older, takes its data. */
export async function writeObservations(session: Session, sightings: Sighting[]): Promise<void> {
  if (sightings.length === 0) return;
  const { sql, pentestId, source } = session;
  const data = sql`
    case when excluded.last_seen >= o.last_seen and jsonb_typeof(o.data) = 'object' then o.data || excluded.data
    else o.data end`;
  const rows = await sql<{ created: boolean }[]>`
    insert into tracker_observations as o (pentest_id, asset_id, kind, value, source, data, first_seen, last_seen)
    select distinct on (asset_id, kind, value)
      ${pentestId}, asset_id, kind, value, ${source}, data, min(seen) over (partition by asset_id, kind, value), seen
    from rows from (
      json_to_recordset(${JSON.stringify(sightings)}::text::json)
      as (asset_id bigint, kind text, value text, data jsonb, seen timestamptz)
    ) with ordinality
    order by asset_id, kind, value, seen desc, ordinality desc
    on conflict (asset_id, kind, md5(value)) do update set
      data = ${data},
      first_seen = least(o.first_seen, excluded.first_seen),
      last_seen = greatest(o.last_seen, excluded.last_seen)
    where excluded.first_seen < o.first_seen or excluded.last_seen > o.last_seen or ${data} <> o.data
    returning xmax = 0 as created`;
  const created = rows.filter((row) => row.created).length;
  session.created.observations += created;
  session.updated.observations += rows.length - created;
}
