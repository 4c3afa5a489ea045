import { Content } from '../../core/content.ts';
import { reaching } from '../../db/pieces.ts';
import { requireRoom } from '../../db/room.ts';
import { transaction } from '../../db/transaction.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { type AuditEvent, auditedByName, recordEvent } from '../audit/record.ts';
import { collectionAreas, inPieces } from '../pieces.ts';
import type { ServiceCall } from './call.ts';
import type { BlockContent } from './content.ts';
import type { ContentKind } from './inbox-routing.ts';
import { reserveLabels } from './labels.ts';
import { withBytes } from './long-bytes.ts';

const BATCH_BLOCKS = 2000;
const BATCH_CHARACTERS = 512 * 1024;
/** A longer message is stored in pieces from the start. */
const LARGE_CHARACTERS = 4 * 1024 * 1024;
const MAX_MESSAGE_ID_LENGTH = 300;

/** The most bytes of UTF-8 that one UTF-16 unit takes. */
const MAX_UTF8_BYTES = 3;

export interface NewBlock extends ContentKind {
  content: BlockContent;
  /** Undefined lets the server assign the timestamp label. */
  label: string | undefined;
  message: string | undefined;
  collectionIds: number[];
}

export interface InboxRecord {
  messageId: string;
  serviceId: string;
  original: Content;
  destinations: string[];
  blockCount: number;
  resultId: string | null;
  recordCount: number | null;
  partialCount: boolean;
  sourceCollection: string | null;
  subscriptionId: string | null;
  begin: string | null;
  end: string | null;
}

async function insertRecordWith(sql: Sql, record: InboxRecord, original: Fragment): Promise<number> {
  const [{ id }] = await sql<[{ id: number }]>`
    insert into inbox_messages (
      date_created, message_id, result_id, record_count, partial_count, subscription_collection_name,
      subscription_id, exclusive_begin_timestamp_label, inclusive_end_timestamp_label, original_message,
      content_block_count, destination_collections, service_id)
    values (
      now(), ${record.messageId}, ${record.resultId}, ${record.recordCount}, ${record.partialCount},
      ${record.sourceCollection}, ${record.subscriptionId}, ${record.begin}::timestamptz, ${record.end}::timestamptz,
      ${original}, ${record.blockCount}, ${record.destinations.length > 0 ? JSON.stringify(record.destinations) : null},
      (select id from services where id = ${record.serviceId} for key share))
    returning id`;
  return id;
}

function insertRecord(sql: Sql, record: InboxRecord): Promise<number> {
  return withBytes(sql, record.original, (original) => insertRecordWith(sql, record, original));
}

interface Batch {
  /** The blocks' contents, end to end. */
  contents: Content;
  /** JSON: everything else about each block, and where its content lies. */
  rows: string;
}

function toBatch(blocks: NewBlock[], before: number, characters: number): Batch {
  const utf8 = new TextEncoder();
  const contents = new Uint8Array(characters * MAX_UTF8_BYTES);
  let size = 0;
  const rows = blocks.map(({ content, collectionIds, ...block }, index) => {
    const start = size + 1;
    for (const part of content.parts) size += utf8.encodeInto(part, contents.subarray(size)).written;
    return {
      ...block,
      place: before + index + 1,
      start,
      written: size + 1 - start,
      is_xml: content.isXml,
      links: `{${collectionIds}}`,
    };
  });
  return { contents: Content.of(contents.subarray(0, size)), rows: JSON.stringify(rows) };
}

function* inBatches(blocks: NewBlock[]): Generator<Batch> {
  let [start, characters] = [0, 0];
  for (const [index, { content }] of blocks.entries()) {
    characters += content.length;
    const end = index + 1;
    if (end < blocks.length && end - start < BATCH_BLOCKS && characters < BATCH_CHARACTERS) continue;
    yield toBatch(blocks.slice(start, end), start, characters);
    [start, characters] = [end, 0];
  }
}

async function insertBatch(
  sql: Sql,
  rows: Batch['rows'],
  contents: Fragment,
  base: string,
  recordId: number | null,
): Promise<void> {
  await sql`
    with given as (
      select nextval((select pg_get_serial_sequence('content_blocks', 'id')::regclass)) as id, block.*
      from json_to_recordset(${rows}::text::json) block (
        place int, start int, written int, is_xml boolean, binding text, subtype text, label timestamptz,
        message text, links text)
    ), stored as (
      insert into content_blocks (
        id, date_created, message, timestamp_label, inbox_message_id, content, binding_id, binding_subtype,
        content_is_xml)
      select id, now(), message, coalesce(label, ${base}::timestamptz + place * interval '1 microsecond'),
        ${recordId}::int, substring(${contents} from start for written), binding, subtype, is_xml
      from given
    )
    insert into collection_to_content_block (collection_id, content_block_id)
    select unnest(links::int[]), id from given`;
}

/** Raises the volumes, and writes an entry for each collection that the message reached, or one without any. */
async function recordPush(sql: Sql, call: ServiceCall, blocks: NewBlock[]): Promise<void> {
  const counts = new Map<number, number>();
  for (const { collectionIds } of blocks)
    for (const id of collectionIds) counts.set(id, (counts.get(id) ?? 0) + 1);
  const message = { service: call.service.id, message_id: call.messageId.slice(0, MAX_MESSAGE_ID_LENGTH) };
  const action = 'inbox.push';
  const events = call.collections
    .filter(({ id }) => counts.has(id))
    .map(
      (each): AuditEvent => ({
        action,
        collection: auditedByName(each),
        details: { blocks: counts.get(each.id), ...message },
      }),
    );
  if (events.length === 0) events.push({ action, details: { blocks: blocks.length, ...message } });
  await sql.batch([
    sql`
      update data_collections c set volume = coalesce(volume, 0) + added
      from unnest(${[...counts.keys()]}::int[], ${[...counts.values()]}::int[]) as reached (id, added)
      where c.id = reached.id`,
    ...events.map((event) => recordEvent(sql, call.actor, event)),
  ]);
}

/** Stores all of a message or none of it. Without a record, only its blocks are kept. */
export async function storeMessage(
  call: ServiceCall,
  record: InboxRecord | undefined,
  blocks: NewBlock[],
): Promise<void> {
  const collectionIds = [...new Set(blocks.flatMap((block) => block.collectionIds))];
  await requireRoom(call.db);
  const characters = blocks.reduce((sum, { content }) => sum + content.length, 0);
  // Without a collection to hold, nothing would keep its pieces from a backup.
  const rawBytes = record && collectionIds.length > 0 ? record.original.size : 0;
  const isLarge = blocks.length > BATCH_BLOCKS || Math.max(characters, rawBytes) > LARGE_CHARACTERS;
  return transaction(
    reaching(call.db, collectionAreas(...collectionIds)),
    async (sql) => {
      // Collections before the service, in the order that sync locks them.
      const base = blocks.length > 0 ? await reserveLabels(sql, collectionIds, blocks.length) : '';
      const recordId = record ? await insertRecord(sql, record) : null;
      for (const { rows, contents } of inBatches(blocks))
        await withBytes(sql, contents, (value) => insertBatch(sql, rows, value, base, recordId));
      await recordPush(sql, call, blocks);
    },
    isLarge ? inPieces : undefined,
  );
}
