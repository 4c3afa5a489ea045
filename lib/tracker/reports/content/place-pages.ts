import { batchesOf } from '../../../core/grouping.ts';
import { requireCaller } from '../../../core/time-slices.ts';
import { plannerFence, preferIndexOrder, readByIndexes } from '../../../db/planner.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import { outcomeOf, printedNote } from '../../findings/place-conditions.ts';
import type { RetestResult } from '../../findings/status-rules.ts';
import { MIB } from '../limits.ts';

// One finding can have 100,000 places, which no single statement reads quickly.

export const PAGE_PLACES = 4000;
const PAGE_FINDINGS = 500;
const PAGE_BYTES = 4 * MIB;

/** Reading stops when its client has left. */
export interface Reader {
  sql: Sql;
  request: Request;
}

interface Placed {
  id: number;
  finding_id: number;
  position: number;
}

/** Every place `o` of these findings `f`, finding by finding. A finding's places come in no useful order. */
export async function* pagesOfPlaces<Row>(
  { sql, request }: Reader,
  findingIds: number[],
  columns: Fragment,
): AsyncGenerator<(Row & Placed)[]> {
  const key = sql`md5(coalesce(location, ''))`;
  for (let ids of batchesOf(findingIds, PAGE_FINDINGS)) {
    for (let after = ''; ; ) {
      requireCaller(request.signal);
      const [, rows] = await sql.batch([
        preferIndexOrder(sql),
        sql<(Row & Placed & { key: string })[]>`
          select o.* from unnest(${ids}::bigint[]) with ordinality as wanted (id, turn),
            lateral (select id, status, retest_result from tracker_findings where id = wanted.id ${plannerFence(sql)}) f,
            lateral (
              select o.id, finding_id, position, ${key} as key, ${columns} from tracker_occurrences o
              where finding_id = f.id and ${key} > case when turn = 1 then ${after} else '' end
              order by ${key} limit ${PAGE_PLACES}) o
          order by turn limit ${PAGE_PLACES}`,
      ]);
      yield rows;
      const last = rows[PAGE_PLACES - 1];
      if (!last) break;
      [ids, after] = [ids.slice(ids.indexOf(last.finding_id)), last.key];
    }
  }
}

/** A confirmed or fixed place. */
export interface SizedPlace extends Placed {
  outcome: RetestResult;
  /** Of its location and note. */
  bytes: number;
}

/** The confirmed and fixed places of each finding that has any, with what is still open first. */
export async function* sizedPlaces(reader: Reader, findingIds: number[]): AsyncGenerator<SizedPlace[]> {
  const { sql } = reader;
  const columns = sql`${outcomeOf(sql)} as outcome,
    coalesce(octet_length(location), 0) + coalesce(octet_length(${printedNote(sql)}), 0) as bytes`;
  const rank = ({ outcome }: SizedPlace): number => Number(outcome === 'fixed');
  const inOrder = (places: SizedPlace[]): SizedPlace[] =>
    places.sort((a, b) => rank(a) - rank(b) || a.position - b.position || a.id - b.id);
  let places: SizedPlace[] = [];
  for await (const page of pagesOfPlaces<SizedPlace>(reader, findingIds, columns))
    for (const { id, finding_id, position, outcome, bytes } of page) {
      if (!outcome) continue;
      if (places[0] && places[0].finding_id !== finding_id) {
        yield inOrder(places);
        places = [];
      }
      places.push({ id, finding_id, position, outcome, bytes });
    }
  if (places.length > 0) yield inOrder(places);
}

/** More columns of these places `o`, in their order. One that has been deleted since is left out. */
export async function* detailsOf<Row extends object>(
  { sql, request }: Reader,
  places: { id: number; bytes?: number }[],
  columns: Fragment,
  atOnce = PAGE_PLACES,
): AsyncGenerator<(Row & { id: number })[]> {
  for (const batch of batchesOf(places, PAGE_BYTES, ({ bytes = 0 }) =>
    Math.max(bytes, PAGE_BYTES / atOnce),
  )) {
    requireCaller(request.signal);
    yield await readByIndexes(
      sql,
      sql<(Row & { id: number })[]>`
        select o.id, ${columns} from unnest(${batch.map(({ id }) => id)}::bigint[]) with ordinality as wanted (place, turn),
          lateral (select * from tracker_occurrences where id = place ${plannerFence(sql)}) o,
          lateral (select retest_result from tracker_findings where id = o.finding_id ${plannerFence(sql)}) f
        order by turn`,
    );
  }
}
