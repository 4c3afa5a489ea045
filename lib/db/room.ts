import { diskFull, isDiskFull } from '../core/disk-full.ts';
import type { Db } from '../platform/db.ts';

const PROBE_KIB = 1024;

const watchers = new WeakMap<Db['options'], () => Promise<boolean>>();

/** For a host that runs the database itself, and so can see its disk. */
export function watchRoom(db: Db, hasRoom: () => Promise<boolean>): void {
  watchers.set(db.options, hasRoom);
}

/** False only if the host sees that the database's disk is all but full. */
export async function hasRoom(db: Db): Promise<boolean> {
  return (await watchers.get(db.options)?.()) ?? true;
}

/** Call before a change that adds data. The embedded database would stop if it could not write its log. */
export async function requireRoom(db: Db): Promise<void> {
  if (!(await hasRoom(db))) throw diskFull('database');
}

/** PostgreSQL cannot tell how much room it has, so it is made to write a temporary file. That changes no data. */
export async function probeRoom(db: Db): Promise<boolean> {
  if (watchers.has(db.options)) return hasRoom(db);
  try {
    await db.batch([
      db`select set_config('work_mem', '64kB', true)`,
      db`select count(*) from unnest(array_fill(repeat('x', 1024), array[${PROBE_KIB}::int]))`,
    ]);
    return true;
  } catch (error) {
    // Another refusal, as by `temp_file_limit`, says nothing of the disk.
    return !isDiskFull(error);
  }
}
