import { quote } from '../../core/refusal.ts';
import { isJsonObject, type JsonObject } from '../../formats/json/object.ts';
import type { Sql } from '../../platform/db.ts';
import { mayBeMarked, TLP_NAMES, UNMARKED } from '../tlp/levels.ts';
import { definedLevel, levelOf, readMarkings } from '../tlp/markings.ts';
import { counting } from './check-wording.ts';

const BATCH_ROWS = 1000;
const CLEAR = TLP_NAMES.indexOf('clear');

interface CollectionRow {
  id: string;
  title: string;
  is_public?: boolean;
  max_tlp?: string | null;
}

interface ObjectRow {
  id: string;
  /** Null until a TLP level has been assigned. */
  tlp: number | null;
  content: JsonObject;
}

/** A cursor, since an unmigrated table may have no index to page by. It needs a transaction. */
async function* rowsWhere(
  sql: Sql,
  collectionId: string,
  level: string,
  condition: string,
): AsyncGenerator<ObjectRow> {
  await sql.unsafe(`
    declare checked no scroll cursor for
    select id, ${level} as tlp, serialized_data::text as json from opentaxii_stixobject
    where collection_id = '${collectionId}' and ${condition}`);
  for (let count = BATCH_ROWS; count === BATCH_ROWS; ) {
    const rows = await sql.unsafe<(ObjectRow & { json: string | null })[]>(
      `fetch ${BATCH_ROWS} from checked`,
    );
    count = rows.length;
    for (const { id, tlp, json } of rows) {
      const content: unknown = JSON.parse(json ?? 'null');
      yield { id, tlp, content: isJsonObject(content) ? content : {} };
    }
  }
  await sql.unsafe('close checked');
}

/** An object counts once, if any of its versions is above clear or has an undefined marking. */
async function countMarked(sql: Sql, collectionId: string, hasLevels: boolean): Promise<number> {
  const level = hasLevels ? 'tlp' : 'null::smallint';
  const defined = new Map<string, number>();
  for await (const { id, content } of rowsWhere(sql, collectionId, level, `id like 'marking-definition--%'`))
    defined.set(id, Math.max(defined.get(id) ?? UNMARKED, definedLevel(content)));
  const marked = new Set<string>();
  for await (const { id, tlp, content } of rowsWhere(sql, collectionId, level, mayBeMarked('')))
    if ((tlp ?? levelOf(readMarkings(content), defined)) > CLEAR) marked.add(id);
  return marked.size;
}

export async function markingChecks(sql: Sql, tables: ReadonlyMap<string, string[]>): Promise<string[]> {
  // Every column, because some may not be there yet.
  const collections = await sql<CollectionRow[]>`select * from opentaxii_collection order by title, id`;
  const hasLevels = tables.get('opentaxii_stixobject')?.includes('tlp') === true;
  const lines: string[] = [];
  for (const { id, title, max_tlp } of collections.filter(({ is_public }) => is_public)) {
    const exposure = max_tlp
      ? `whose max_tlp is ${max_tlp}`
      : 'where anyone can read them until it has a max_tlp';
    lines.push(
      ...counting(
        `Objects marked above TLP:CLEAR or with an undefined marking in the public collection ${quote(title)} (${id}), ${exposure}`,
        await countMarked(sql, id, hasLevels),
      ),
    );
  }
  return lines;
}
