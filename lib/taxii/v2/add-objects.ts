import { isUniqueViolation } from '../../db/errors.ts';
import { Refusal } from '../../http/errors.ts';
import type { Db, Sql } from '../../platform/db.ts';
import type { EnvelopeEntry, ValidEntry } from '../stix/envelope.ts';
import type { CollectionAccess } from './access.ts';
import { recordStatus, type Status, type StatusItem } from './statuses.ts';
import { storeBatch } from './store-batch.ts';
import { writeCollection } from './write-lock.ts';

const BATCH_OBJECTS = 1000;
const BATCH_BYTES = 2 * 1024 * 1024;
const MAX_REPORTED_REASONS = 5;
const FIRST_COPY_KEPT = 'This version was already stored with different content; the first copy was kept';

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

async function store(
  sql: Sql,
  collectionId: string,
  entries: ValidEntry[],
  base: string,
): Promise<StatusItem[]> {
  const successes: StatusItem[] = [];
  for (const batch of batchesOf(entries)) {
    const after = sql`${base}::timestamp + ${successes.length}::int * interval '1 microsecond'`;
    const differing = new Set(await storeBatch(sql, collectionId, batch, after));
    for (const entry of batch) {
      const message = differing.has(entry) ? FIRST_COPY_KEPT : undefined;
      successes.push({ id: entry.id, version: entry.versionText, message });
    }
  }
  return successes;
}

function nothingValid(failures: readonly StatusItem[]): Refusal {
  if (failures.length === 0) return new Refusal('unprocessable', 'The envelope holds no objects');
  const reasons = failures
    .slice(0, MAX_REPORTED_REASONS)
    .map(({ id, message }) => (id ? `${id}: ${message}` : message));
  if (failures.length > reasons.length) reasons.push(`and ${failures.length - reasons.length} more`);
  return new Refusal('unprocessable', `No object in the envelope is valid. ${reasons.join('; ')}`);
}

/** Stores an envelope's valid objects and its status, all or nothing. */
export async function addObjects(
  db: Db,
  { caller, root, collection }: CollectionAccess,
  entries: readonly EnvelopeEntry[],
  requestedAt: string,
): Promise<Status> {
  const valid = entries.filter((entry) => entry.valid);
  const failures = entries
    .filter((entry) => !entry.valid)
    .map(({ id, versionText, reason }) => ({ id, version: versionText, message: reason }));
  if (valid.length === 0) throw nothingValid(failures);

  const attempt = (): Promise<Status> =>
    writeCollection(db, collection.id, valid.length, async (sql, base) => {
      const successes = await store(sql, collection.id, valid, base);
      return recordStatus(sql, {
        rootId: root.id,
        accountId: caller?.id ?? null,
        requestedAt,
        successes,
        failures,
      });
    });
  // A program that does not take our lock may store a version between our look and our insert.
  return attempt().catch((error: unknown) => (isUniqueViolation(error) ? attempt() : Promise.reject(error)));
}
