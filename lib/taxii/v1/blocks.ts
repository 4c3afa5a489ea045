import { plannerFence, preferIndexOrder } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import type { ContentBinding } from './bindings.ts';
import { MAX_INTEGER } from './services.ts';

const BATCH_BLOCKS = 500;
/** A batch ends with the block that takes it past this size. */
const BATCH_BYTES = 1024 * 1024;
/** Up to this many blocks, sorting a collection beats picking its blocks out of all others. */
const SMALL_COLLECTION = 10_000;
/** One statement looks at this many blocks at most, since they may all be of other collections or kinds. */
const STRETCH_BLOCKS = 5000;

/** A position in the order of blocks. */
export interface BlockKey {
  label: string;
  id: number;
}

export interface BlockSelection {
  collectionId: number;
  /** Empty means all. */
  bindings: ContentBinding[];
  after: BlockKey;
  upTo: BlockKey;
  lastBlockId: number;
  /** Start from the collection's links and sort, rather than walk the index of labels. */
  byLinks: boolean;
  /** Where the stretch that is being read ends, once that is known. */
  stretchEnd?: BlockKey | undefined;
}

export interface ContentBlock extends BlockKey {
  content: Uint8Array;
  isXml: boolean | null;
  binding: string | null;
  subtype: string | null;
  message: string | null;
}

/** The position after every block with this label. */
export function keyAfter(label: string): BlockKey {
  return { label, id: MAX_INTEGER };
}

function isInRange(sql: Sql, { after, upTo }: Pick<BlockSelection, 'after' | 'upTo'>): Fragment {
  const label = sql.unsafe(BLOCK_LABEL);
  return sql`(${label}, id) > (${after.label}::timestamptz, ${after.id}::int)
    and (${label}, id) <= (${upTo.label}::timestamptz, ${upTo.id}::int)`;
}

function isWantedKind(sql: Sql, bindings: ContentBinding[]): Fragment {
  if (bindings.length === 0) return sql`true`;
  const whole = bindings.filter(({ subtypes }) => subtypes.length === 0).map(({ binding }) => binding);
  // XML cannot carry U+0001, so no id holds one.
  const pairs = bindings.flatMap(({ binding, subtypes }) =>
    subtypes.map((subtype) => `${binding}\x01${subtype}`),
  );
  return sql`(binding_id = any(${whole}::text[]) or binding_id || chr(1) || binding_subtype = any(${pairs}::text[]))`;
}

/** The selected blocks in order, in a form that leaves the planner one sensible plan. */
function inOrder(sql: Sql, selection: BlockSelection, columns: Fragment): Fragment {
  const { collectionId, byLinks, lastBlockId, bindings } = selection;
  const candidates = byLinks
    ? sql`
      collection_to_content_block, lateral (select * from content_blocks where id = content_block_id ${plannerFence(sql)}) b
      where collection_id = ${collectionId}`
    : sql`
      content_blocks b where (
        select true from collection_to_content_block
        where collection_id = ${collectionId} and content_block_id = b.id limit 1)`;
  const label = sql.unsafe(BLOCK_LABEL);
  return sql`
    select ${label} at time zone 'utc' as label, id ${columns}
    from ${candidates} and ${isInRange(sql, selection)} and id <= ${lastBlockId} and ${isWantedKind(sql, bindings)}
    order by ${label}, id`;
}

/** Looks at the data itself, since statistics are absent or stale after every bulk load. */
export async function planSelection(
  sql: Sql,
  wanted: Omit<BlockSelection, 'byLinks'>,
): Promise<BlockSelection> {
  const [, [{ byLinks }]] = await sql.batch([
    preferIndexOrder(sql),
    sql<[{ byLinks: boolean }]>`
      select links < (
        select count(*) from (
          select from content_blocks where ${isInRange(sql, wanted)}
          order by ${sql.unsafe(BLOCK_LABEL)}, id limit least(links + 1, ${SMALL_COLLECTION})) ranged) as "byLinks"
      from (
        select count(*) as links from (
          select from collection_to_content_block where collection_id = ${wanted.collectionId}
          limit ${SMALL_COLLECTION}) linked) counted`,
  ]);
  return { ...wanted, byLinks };
}

/** The first stretch of a selection and, unless that is all of it, the rest. */
async function split(
  sql: Sql,
  selection: BlockSelection,
): Promise<[BlockSelection, BlockSelection | undefined]> {
  let end = selection.byLinks ? selection.upTo : selection.stretchEnd;
  if (!end) {
    const label = sql.unsafe(BLOCK_LABEL);
    const [, [last]] = await sql.batch([
      preferIndexOrder(sql),
      sql<BlockKey[]>`
        select ${label} at time zone 'utc' as label, id from content_blocks where ${isInRange(sql, selection)}
        order by ${label}, id offset ${STRETCH_BLOCKS - 1} limit 1`,
    ]);
    end = last ?? selection.upTo;
  }
  const rest = end === selection.upTo ? undefined : { ...selection, after: end, stretchEnd: undefined };
  return [{ ...selection, upTo: end }, rest];
}

async function* stretchesOf(sql: Sql, selection: BlockSelection): AsyncGenerator<BlockSelection> {
  for (let unread: BlockSelection | undefined = selection; unread; ) {
    const [stretch, rest] = await split(sql, unread);
    yield stretch;
    unread = rest;
  }
}

async function countStretch(sql: Sql, stretch: BlockSelection): Promise<number> {
  const [, [{ count }]] = await sql.batch([
    preferIndexOrder(sql),
    sql<[{ count: number }]>`select count(*) from (${inOrder(sql, stretch, sql``)}) found`,
  ]);
  return count;
}

export async function countBlocks(sql: Sql, selection: BlockSelection): Promise<number> {
  let count = 0;
  for await (const stretch of stretchesOf(sql, selection)) count += await countStretch(sql, stretch);
  return count;
}

export interface Boundary {
  /** The last block before it. */
  after: BlockKey;
  /** Every block beyond it has a later label than this. */
  time: string;
}

/** The boundary after the first `count` blocks. Undefined if no block follows it. */
export async function findBoundary(
  sql: Sql,
  selection: BlockSelection,
  count: number,
): Promise<Boundary | undefined> {
  const found: (BlockKey & { justBefore: string })[] = [];
  let toSkip = Math.min(count, MAX_INTEGER) - 1;
  for await (const stretch of stretchesOf(sql, selection)) {
    const [, rows] = await sql.batch([
      preferIndexOrder(sql),
      sql<typeof found>`
        select label, id, greatest(label - interval '1 microsecond', '0001-01-01') as "justBefore"
        from (${inOrder(sql, stretch, sql``)} offset ${toSkip} limit 2) found`,
    ]);
    if (found.push(...rows) >= 2) break;
    toSkip = found.length > 0 ? 0 : Math.max(0, toSkip - (await countStretch(sql, stretch)));
  }
  const [last, next] = found;
  if (!last || !next) return undefined;
  return {
    after: { label: last.label, id: last.id },
    time: next.label === last.label ? last.justBefore : last.label,
  };
}

interface BlockBatch {
  blocks: ContentBlock[];
  /** Undefined after the last batch. */
  rest: BlockSelection | undefined;
}

/** A batch may be empty although more follow. */
export async function readBatch(sql: Sql, selection: BlockSelection): Promise<BlockBatch> {
  const [stretch, rest] = await split(sql, selection);
  const columns = sql`, content, content_is_xml as "isXml", binding_id as binding, binding_subtype as subtype, message,
    octet_length(content) + coalesce(octet_length(message), 0) as size`;
  const [, blocks] = await sql.batch([
    preferIndexOrder(sql),
    sql<(ContentBlock & { bytesSoFar: number })[]>`
      select * from (
        select *, sum(size) over (rows unbounded preceding) as "bytesSoFar"
        from (${inOrder(sql, stretch, columns)} limit ${BATCH_BLOCKS}) found
      ) measured where "bytesSoFar" - size < ${BATCH_BYTES}`,
  ]);
  const last = blocks.at(-1);
  const isFull = last && (blocks.length === BATCH_BLOCKS || last.bytesSoFar >= BATCH_BYTES);
  if (!isFull) return { blocks, rest };
  return {
    blocks,
    rest: { ...selection, after: { label: last.label, id: last.id }, stretchEnd: stretch.upTo },
  };
}

/** A content block's label, which other programs may leave out. Only this exact expression is indexed. */
export const BLOCK_LABEL = `coalesce(timestamp_label, date_created, '1970-01-01 00:00:00+00')`;
