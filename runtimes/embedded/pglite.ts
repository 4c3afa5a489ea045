import { closeSync, fsyncSync, openSync } from 'node:fs';
import { readdir, readFile, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import process from 'node:process';
import { type Extension, PGlite } from '@electric-sql/pglite';
import { messageOf, unlessMissing } from '../../lib/core/errors.ts';
import { makePrivateFolder, syncFolder } from '../system/durable.ts';

/** The PostgreSQL inside the pinned PGlite. It opens no other version's files. */
const POSTGRES_VERSION = '19';

/** The exit status with which an ordinary SQL error unwinds. */
const SQL_ERROR_STATUS = 100;

/** `-F` turns fsync off, and the default way of syncing the log does nothing under WebAssembly. */
const startParams = [
  ...PGlite.defaultStartParams.filter((parameter) => parameter !== '-F'),
  ...['-c', 'wal_sync_method=fsync'],
  // Everyone waits while a table is analysed, so its sample is a quarter of the usual.
  ...['-c', 'default_statistics_target=25'],
];

/** The parts of Emscripten's file system that we reach into. They are why PGlite's version is pinned. */
interface NodeFs {
  realPath(node: unknown): string;
  tryFSOperation(operation: () => void): void;
  stream_ops: { fsync?(stream: { nfd?: number; node: unknown }): number };
}

function syncPath(path: string, flags: 'r' | 'r+'): void {
  const descriptor = openSync(path, flags);
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function addFsync(module: unknown): void {
  const files = (module as { NODEFS: NodeFs }).NODEFS;
  files.stream_ops.fsync = ({ nfd, node }) => {
    files.tryFSOperation(() => {
      // An open folder has no descriptor of its own.
      if (nfd !== undefined) fsyncSync(nfd);
      else if (process.platform !== 'win32') syncPath(files.realPath(node), 'r');
    });
    return 0;
  };
}

/** As shipped, PGlite never syncs. As an extension, the fix is in place before crash recovery runs. */
const realFsync: Extension = {
  name: 'real fsync',
  setup: async (_pglite, options) => ({
    emscriptenOpts: { ...options, preRun: [...options.preRun, addFsync] },
  }),
};

async function syncTree(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await syncTree(join(folder, entry.name));
    else syncPath(join(folder, entry.name), 'r+');
  }
  await syncFolder(folder);
}

/** Builds the database in a temporary folder and renames that, so that a kill never leaves half a database. */
export async function initialise(folder: string): Promise<void> {
  const draft = `${folder}.draft`;
  await rm(draft, { recursive: true, force: true });
  await makePrivateFolder(draft);
  await (await PGlite.create(draft)).close();
  await syncTree(draft);
  await rename(draft, folder);
  await syncFolder(dirname(folder));
}

async function requireOurVersion(folder: string): Promise<void> {
  const version = (await readFile(join(folder, 'PG_VERSION'), 'utf8').catch(unlessMissing))?.trim();
  if (version === undefined) throw new Error('it has no PG_VERSION file, so it is damaged or not a database');
  if (version !== POSTGRES_VERSION) {
    throw new Error(
      `it was written by PostgreSQL ${version}, and this Parapet embeds ${POSTGRES_VERSION}; run parapet backup with the release that made it, then parapet restore with this one into a new data directory (docs/reference/backups.md)`,
    );
  }
}

/** PGlite swallows whatever cuts a query short, such as a stack overflow, and then never answers it. */
function watchMainLoop(pglite: PGlite, onFatal: (reason: string) => void): void {
  const step = pglite.Module._PostgresMainLoopOnce;
  pglite.Module._PostgresMainLoopOnce = () => {
    try {
      step();
    } catch (error) {
      if ((error as { status?: number }).status !== SQL_ERROR_STATUS) onFatal(messageOf(error));
      throw error;
    }
  };
}

/** Opens the database at an absolute path. `onFatal` is called with errors that end it. */
export async function openPglite(folder: string, onFatal: (reason: string) => void): Promise<PGlite> {
  await requireOurVersion(folder);
  // A kill leaves the rows of a large sort here, and PGlite lacks the process that would remove them.
  await rm(join(folder, 'base', 'pgsql_tmp'), { recursive: true, force: true });
  const pglite = await PGlite.create(folder, {
    startParams,
    extensions: { realFsync },
    // PGlite would carry on after these, though PostgreSQL treats its state as unusable.
    onStderr(line) {
      const reason = /^[\d :.-]+ \S+ \[\d+\] (?:FATAL|PANIC): +(.*)/.exec(line)?.[1];
      if (reason) onFatal(reason);
      return false;
    },
  });
  watchMainLoop(pglite, onFatal);
  return pglite;
}
