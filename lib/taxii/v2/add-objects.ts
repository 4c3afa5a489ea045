import { Refusal } from '../../core/refusal.ts';
import { isUniqueViolation } from '../../db/errors.ts';
import { requireRoom } from '../../db/room.ts';
import type { Db } from '../../platform/db.ts';
import { recordEvent } from '../audit/record.ts';
import type { Actor } from '../audit/replies.ts';
import { inPieces } from '../pieces.ts';
import type { EnvelopeEntry, ValidEntry } from '../stix/envelope.ts';
import type { CollectionAccess } from './access.ts';
import type { Poster } from './admission.ts';
import { assignLevels } from './assign-levels.ts';
import { isLimited, isOwnDefinition, takeMarkings } from './posted-markings.ts';
import { type PostStatus, recordStatus, type StatusItem } from './statuses.ts';
import { type PostTally, postEvent, storeBatch } from './store-batch.ts';
import { type Writer, writeCollection } from './write-lock.ts';

const BATCH_OBJECTS = 1000;
const BATCH_BYTES = 2 * 1024 * 1024;
const MAX_REPORTED_REASONS = 5;

function* batchesOf(entries: readonly ValidEntry[]): Generator<ValidEntry[]> {
  let batch: ValidEntry[] = [];
  let bytes = 0;
  for (const entry of entries) {
    batch.push(entry);
    bytes += entry.body.length;
    if (batch.length < BATCH_OBJECTS && bytes < BATCH_BYTES) continue;
    yield batch;
    batch = [];
    bytes = 0;
  }
  if (batch.length > 0) yield batch;
}

/** Stores those that are new and allowed, under the rules for owners, versions and TLP. */
export async function storeEntries(
  writer: Writer,
  access: Poster,
  entries: ValidEntry[],
): Promise<PostTally> {
  const { defined, whyRefused } = await takeMarkings(writer, access, entries);
  const tally: PostTally = { successes: [], failures: [], stored: 0, firstStored: [] };
  const allowed = entries.filter((entry) => {
    const refused = whyRefused(entry);
    if (refused) tally.failures.push({ entry, refused });
    return !refused;
  });
  for (const batch of batchesOf(allowed)) await storeBatch(writer, access, batch, defined, tally);
  return tally;
}

function nothingValid(failures: readonly StatusItem[]): Refusal {
  if (failures.length === 0) return new Refusal('unprocessable', 'The envelope holds no objects');
  const reasons = failures
    .slice(0, MAX_REPORTED_REASONS)
    .map(({ id, message }) => (id ? `${id}: ${message}` : message));
  if (failures.length > reasons.length) reasons.push(`and ${failures.length - reasons.length} more`);
  return new Refusal('unprocessable', `No object in the envelope is valid. ${reasons.join('; ')}`);
}

/** Stores an envelope's valid objects, its status and its audit entry, all or nothing. */
export async function addObjects(
  db: Db,
  access: CollectionAccess,
  entries: readonly EnvelopeEntry[],
  requestedAt: string,
  actor: Actor,
): Promise<PostStatus> {
  const { caller, root, collection } = access;
  const valid = entries.filter((entry) => entry.valid);
  const failures: StatusItem[] = entries
    .filter((entry) => !entry.valid)
    .map(({ id, versionText, reason }) => ({ id, version: versionText, message: reason }));
  if (valid.length === 0) {
    const event = postEvent(collection, null, { successes: [], stored: 0, firstStored: [] }, failures);
    await recordEvent(db, actor, event);
    throw nothingValid(failures);
  }

  await requireRoom(db);
  if (isLimited(access) && valid.some(isOwnDefinition)) await assignLevels(db, collection.id);
  const [, secondBatch] = batchesOf(valid);
  const attempt = (): Promise<PostStatus> =>
    writeCollection(
      db,
      collection.id,
      async (writer) => {
        const tally = await storeEntries(writer, access, valid);
        const outcome = {
          id: crypto.randomUUID(),
          rootId: root.id,
          accountId: caller?.id ?? null,
          requestedAt,
          successes: tally.successes,
          failures: failures.concat(
            tally.failures.map(({ entry, refused }) => ({
              id: entry.id,
              version: entry.versionText,
              message: refused,
            })),
          ),
        };
        const event = postEvent(collection, outcome.id, tally, outcome.failures);
        return recordStatus(writer.sql, outcome, recordEvent(writer.sql, actor, event));
      },
      secondBatch && inPieces,
    );
  // Another program, which does not take our lock, may store a version between the check and the insert.
  return attempt().catch((error: unknown) => (isUniqueViolation(error) ? attempt() : Promise.reject(error)));
}
