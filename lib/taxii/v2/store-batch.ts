import type { AuditEvent, AuditedCollection } from '../audit/record.ts';
import type { ValidEntry } from '../stix/envelope.ts';
import { unpackValues, VALUE_COLUMNS } from '../values/columns.ts';
import { type Admitted, checkBatch, type Poster, type Refused } from './admission.ts';
import { addMicroseconds } from './date-added.ts';
import type { StatusItem } from './statuses.ts';
import { column } from './stored-copies.ts';
import type { Writer } from './write-lock.ts';

const utf8 = new TextDecoder();

interface Row extends Admitted, Pick<ValidEntry, 'version' | 'versionText'> {
  place: number;
}

/** A changed object without `modified` or `created` gets its arrival time as version, always the latest. */
function toRow(admitted: Admitted, place: number, { arrivals }: Writer): Row {
  const { entry, change } = admitted;
  if (!change)
    return Object.assign(admitted, { place, version: entry.version, versionText: entry.versionText });
  const arrival = arrivals.instantAt(place);
  const version = arrival > change.history.latest ? arrival : addMicroseconds(change.history.latest, 1);
  change.history.latest = version;
  return Object.assign(admitted, { place, version, versionText: version });
}

async function insert({ sql, collectionId, arrivals }: Writer, rows: Row[]): Promise<void> {
  // Sequential keys with a random prefix are adjacent in the index, which makes inserts faster.
  const keyPrefix = crypto.randomUUID().slice(0, -4);
  // `string_to_array` makes no element of an empty text, so null is sent as a dash.
  await sql`
    insert into opentaxii_stixobject (
      pk, collection_id, date_added, id, type, spec_version, spec_version_implied, version, version_text,
      came_first, tlp, owner_id, content_digest, serialized_data, ${sql.unsafe(VALUE_COLUMNS)})
    select (${keyPrefix}::text || lpad(to_hex(count), 4, '0'))::uuid, ${collectionId}::uuid,
      ${arrivals.dateAt(sql, sql`place::bigint`)}, id, type, spec_version, implied::boolean, version::timestamp,
      version_text, came_first::boolean, tlp::smallint, nullif(owner_id, '-')::int, nullif(digest, '-'), body::json,
      ${sql.unsafe(unpackValues('packed'))}
    from unnest(
      ${column(sql, rows, ({ entry }) => entry.id)},
      ${column(sql, rows, ({ entry }) => entry.type)},
      ${column(sql, rows, ({ entry }) => entry.specVersion)},
      ${column(sql, rows, ({ entry }) => entry.specVersionImplied)},
      ${column(sql, rows, (row) => row.version)},
      ${column(sql, rows, (row) => row.versionText)},
      ${column(sql, rows, (row) => row.cameFirst)},
      ${column(sql, rows, (row) => row.place)},
      ${column(sql, rows, (row) => row.level)},
      ${column(sql, rows, (row) => row.ownerId ?? '-')},
      ${column(sql, rows, (row) => row.change?.digest ?? '-')},
      ${column(sql, rows, ({ entry }) => utf8.decode(entry.body))},
      ${column(sql, rows, ({ entry }) => entry.packedValues)}
    ) with ordinality posted (
      id, type, spec_version, implied, version, version_text, came_first, place, tlp, owner_id, digest, body, packed,
      count)`;
}

export interface PostTally {
  successes: StatusItem[];
  failures: (Refused & { entry: ValidEntry })[];
  /** How many of the successes were new. */
  stored: number;
  /** The ids of the first of those. */
  firstStored: string[];
}

/** Stores the versions that are new and allowed, and adds to the tally. A batch holds at most 65,535 entries. */
export async function storeBatch(
  writer: Writer,
  access: Poster,
  batch: ValidEntry[],
  defined: Map<string, number>,
  tally: PostTally,
): Promise<void> {
  const admissions = await checkBatch(writer, access, batch, defined);
  const admitted = admissions.filter((admission) => 'entry' in admission);
  const places = writer.arrivals.next(admitted.map(({ level }) => level));
  const rows = admitted.map((each, at) => toRow(each, places[at] as number, writer));
  if (rows.length > 0) await insert(writer, rows);

  let next = 0;
  for (const [at, admission] of admissions.entries()) {
    const entry = batch[at] as ValidEntry;
    if ('refused' in admission) tally.failures.push({ ...admission, entry });
    else
      tally.successes.push({
        id: entry.id,
        version: 'same' in admission ? admission.same : (rows[next++] as Row).versionText,
      });
  }
  tally.stored += rows.length;
  for (const { entry } of rows.slice(0, MAX_LISTED_IDS - tally.firstStored.length))
    tally.firstStored.push(entry.id);
}

const MAX_LISTED_IDS = 20;
/** A refused object's id may be any text. */
const MAX_ID_LENGTH = 300;

/** The status is null when no object was valid. */
export function postEvent(
  collection: AuditedCollection,
  statusId: string | null,
  { successes, stored, firstStored }: Omit<PostTally, 'failures'>,
  failures: StatusItem[],
): AuditEvent {
  const refused = failures.slice(0, MAX_LISTED_IDS).map(({ id }) => id.slice(0, MAX_ID_LENGTH));
  return {
    action: 'objects.post',
    collection,
    details: {
      status_id: statusId,
      new: stored,
      unchanged: successes.length - stored,
      refused: failures.length,
      objects: { new: firstStored, refused },
    },
  };
}
