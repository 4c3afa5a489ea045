import { createHash } from 'node:crypto';
import { queryPostgres } from '../support/databases.ts';
import type { Exchange } from './exchange.ts';
import { OBJECT_BYTES } from './indicators.ts';

export const RARE_TYPE = 'campaign';
export const COMMON_TYPE = 'indicator';
const RED = 'marking-definition--5e57c739-391a-4eb3-b6be-7d15ca92d5ed';
/** At any size, so that the same page is compared. */
const RARE_COUNT = 200;
/** Every tenth object is revised twice, this many arrivals apart. */
const REVISION_GAP = 300;

export interface GrownCollection {
  exchange: Exchange;
  /** The path of its objects. */
  path: string;
  id: string;
  count: number;
}

export type Writer = 'Parapet' | 'OpenTAXII';

export const arrivalOf = (arrival: number) => new Date(Date.UTC(2024, 0, 1) + arrival * 1000).toISOString();

export const typeOf = (serial: number, count: number) =>
  serial % (count / RARE_COUNT) === 1 ? RARE_TYPE : COMMON_TYPE;

/** In a collection that was grown with markings. */
export const isRed = (serial: number) => serial % 10 === 5;

export function idOf(serial: number, count: number) {
  const digest = createHash('md5').update(String(serial)).digest('hex');
  return `${typeOf(serial, count)}--${digest.replace(/(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-8$4-')}`;
}

/** The wanted objects whose latest versions arrived from `start` on, in that order. */
export function latestSerials(
  count: number,
  start: number,
  limit: number,
  isWanted: (serial: number) => boolean,
) {
  const serials = [];
  for (let arrival = start; arrival < count && serials.length < limit; arrival++) {
    const revisions = arrival % 10 === 0 ? Math.min(2, Math.floor(arrival / REVISION_GAP)) : 0;
    for (let revision = 0; revision <= revisions; revision++) {
      const isRevised = arrival % 10 === 0 && revision < 2 && arrival + REVISION_GAP < count;
      const serial = arrival - revision * REVISION_GAP;
      if (!isRevised && isWanted(serial)) serials.push(serial);
    }
  }
  return serials.slice(0, limit);
}

/** The rows of `count` objects, as the writer leaves them. They arrive a second apart. */
function loadingSql(collectionId: string, count: number, writer: Writer, isMarked: boolean) {
  const red = isMarked ? 'serial % 10 = 5' : 'false';
  const ours = (value: string) => (writer === 'Parapet' ? value : 'null');
  return `
    insert into opentaxii_stixobject (pk, collection_id, date_added, id, type, spec_version, version,
      spec_version_implied, version_text, came_first, tlp, serialized_data)
    select ('${collectionId.slice(0, 24)}' || lpad(to_hex(arrival * 3 + revision), 12, '0'))::uuid, '${collectionId}',
      timestamp '2024-01-01' + arrival * interval '1 second' + revision * interval '1 millisecond',
      type || '--' || overlay(overlay(md5(serial::text) placing '4' from 13) placing '8' from 17)::uuid,
      type, '2.1', modified::timestamp, ${ours('false')}, ${ours('modified')}, ${ours('revision = 0')},
      ${ours(`case when ${red} then 4 else -1 end`)},
      (rpad('{"created":"2023-01-01T00:00:00.000Z","modified":"' || modified || '","name":"' || serial
        || '","pattern":"[domain-name:value = ''example.org'']","pattern_type":"stix",'
        || case when ${red} then '"object_marking_refs":["${RED}"],' else '' end
        || '"valid_from":"2023-01-01T00:00:00Z","description":"', ${OBJECT_BYTES - 97}, md5(serial::text)) || '"}')::json
    from (
      select *, '2023-01-0' || 1 + revision || 'T00:00:00.000Z' as modified,
        case when serial % ${count / RARE_COUNT} = 1 then '${RARE_TYPE}' else '${COMMON_TYPE}' end as type
      from (
        select arrival, revision, arrival - revision * ${REVISION_GAP} as serial
        from generate_series(0, ${count - 1}) arrival,
          generate_series(0, case when arrival % 10 = 0 then least(2, arrival / ${REVISION_GAP}) else 0 end) revision
      ) arrivals offset 0
    ) versions`;
}

/** Loads a collection for each writer in bulk, and keeps the table without statistics. */
export async function grow(
  exchange: Exchange,
  count: number,
  isMarked = false,
): Promise<Record<Writer, GrownCollection>> {
  await exchange.server.sql('alter table opentaxii_stixobject set (autovacuum_enabled = false)');
  async function load(writer: Writer) {
    const path = await exchange.newCollection();
    const id = path.split('/')[4];
    await queryPostgres(exchange.server.databaseUrl as string, loadingSql(id, count, writer, isMarked));
    return { exchange, path, id, count };
  }
  const [Parapet, OpenTAXII] = await Promise.all([load('Parapet'), load('OpenTAXII')]);
  return { Parapet, OpenTAXII };
}
