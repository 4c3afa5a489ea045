import { within } from '../../core/deadline.ts';
import type { Meanwhile } from '../../db/pieces.ts';
import type { Db, Fragment, Sql } from '../../platform/db.ts';
import { FileKeptError, FileStoreError, noFileStore, refuseFiles } from '../../platform/file-store.ts';
import type { TrackerHost } from '../operations/host.ts';
import { refuseForeignStore } from './store-owner.ts';

// Every stored file is either referenced by a row's `file_key` or listed in `tracker_loose_files`, and
// triggers move it between the two. So no crash, rollback or cascade leaves a row without its file, or an
// orphaned file.

const SWEEP_BATCH = 500;
/** After so many, the store is taken to be down. */
const SWEEP_FAILURES = 3;
/** The request's work is already done, so its reply does not wait long for a store that hangs. */
const SWEEP_WAIT_MS = 5000;
/** The prefix of the keys that stand for a `FileHold`. An expired hold is swept like any other key. */
const HOLD_PREFIX = 'hold-';

type Stores = Pick<TrackerHost, 'db' | 'files'>;

/** Lists a file that the store keeps, for a sweep to try again in an hour. */
export async function postpone(db: Db, key: string): Promise<void> {
  await db`
    insert into tracker_loose_files (key, discard_after) values (${key}, now() + interval '1 hour')
    on conflict (key) do update set discard_after = excluded.discard_after`;
}

/** The latest first, so that files that have failed before delay no others. */
async function dueKeys(db: Db, except: string[]): Promise<string[]> {
  const due = await db<{ key: string }[]>`
    select key from tracker_loose_files
    where discard_after <= now() and key <> all(${except}::text[]) and not exists (
      select from tracker_loose_files where starts_with(key, ${HOLD_PREFIX}) and discard_after > now())
    order by discard_after desc limit ${SWEEP_BATCH}`;
  return due.map(({ key }) => key);
}

/** Deletes the files that no row references any more. Those that fail stay listed, and the first error is thrown last. */
export async function sweepLooseFiles({ db, files }: Stores): Promise<void> {
  if (files === noFileStore) return;
  const failed: string[] = [];
  let firstError: unknown;
  while (failed.length < SWEEP_FAILURES) {
    const due = await dueKeys(db, failed);
    if (due.length === 0) break;
    // The store may have gone to another database since the start.
    await refuseForeignStore({ db, files });
    const deleted: string[] = [];
    for (const key of due) {
      try {
        await files.delete(key);
        deleted.push(key);
      } catch (error) {
        firstError ??= error;
        if (error instanceof FileKeptError || !(error instanceof FileStoreError)) {
          await postpone(db, key);
          continue;
        }
        // The store may be back for the next sweep, which takes this file last.
        await db`update tracker_loose_files set discard_after = discard_after - interval '1 day' where key = ${key}`;
        if (failed.push(key) === SWEEP_FAILURES) break;
      }
    }
    await db`delete from tracker_loose_files where key = any(${deleted}::text[])`;
  }
  if (firstError) throw firstError;
}

/** An array of the keys that await deletion, without those of running uploads and backups. */
export function unwantedKeys(sql: Sql): Fragment {
  return sql`array(
    select key from tracker_loose_files
    where discard_after <= clock_timestamp() + interval '1 hour' and not starts_with(key, ${HOLD_PREFIX}))`;
}

/** For the start of a database's only server: ends the holds and stages of a run that was killed. */
export async function releaseAbandonedFiles(db: Db): Promise<void> {
  await db`update tracker_loose_files set discard_after = now() where discard_after > now()`;
}

/** Stops every server's sweep, so that a backup finds the files of the rows that it has read. */
export class FileHold {
  readonly #db: Db;
  readonly #key = HOLD_PREFIX + crypto.randomUUID();
  #isHeld = false;

  constructor(db: Db) {
    this.#db = db;
  }

  /** The hold expires after ten minutes, in case the backup is killed. */
  async renew(): Promise<void> {
    const db = this.#db;
    const [tracker] = await db`select 1 where to_regclass('tracker_loose_files') is not null`;
    if (!tracker) return;
    this.#isHeld = true;
    await db`
      insert into tracker_loose_files (key, discard_after) values (${this.#key}, now() + interval '10 minutes')
      on conflict (key) do update set discard_after = excluded.discard_after`;
  }

  /** What was deleted meanwhile goes with the next sweep. */
  async release(): Promise<void> {
    if (this.#isHeld) await this.#db`delete from tracker_loose_files where key = ${this.#key}`;
  }
}

/** The same for an unfinished change, whose undoing would bring back the rows of the files that it dropped. */
export function sweepsHeld(): Meanwhile {
  const key = HOLD_PREFIX + crypto.randomUUID();
  return {
    make: (sql) => sql`insert into tracker_loose_files (key, discard_after) values (${key}, 'infinity')`,
    takeBack: (sql) => sql`delete from tracker_loose_files where key = ${key}`,
  };
}

/** The files that a request or scan task stores before its transaction begins. */
export class FileStage {
  readonly #host: Stores & Pick<TrackerHost, 'logger'>;
  readonly #keys: string[] = [];

  constructor(host: Stores & Pick<TrackerHost, 'logger'>) {
    this.#host = host;
  }

  get used(): boolean {
    return this.#keys.length > 0;
  }

  async add(content: { stream(): ReadableStream<Uint8Array> }): Promise<string> {
    if (this.#host.files === noFileStore) return refuseFiles();
    const key = crypto.randomUUID();
    await this.#host
      .db`insert into tracker_loose_files (key, discard_after) values (${key}, now() + interval '1 day')`;
    await this.#host.files.put(key, content.stream());
    // Reached only on success: a failed write may still arrive, so its key stays listed for the day.
    this.#keys.push(key);
    return key;
  }

  /** Call after success or failure. If this fails, the hourly sweep removes the files. */
  async discardLoose(): Promise<void> {
    try {
      await this.#host
        .db`update tracker_loose_files set discard_after = now() where key = any(${this.#keys}::text[])`;
      await within(SWEEP_WAIT_MS, sweepLooseFiles(this.#host));
    } catch (error) {
      this.#host.logger.warn('could not remove unused files yet', { error: String(error) });
    }
  }
}
