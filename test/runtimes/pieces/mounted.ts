// The app on an embedded database inside this process, where a change can be stopped between two pieces.
import { once } from 'node:events';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { serve } from '@hono/node-server';
import { afterAll, afterEach, beforeAll, onTestFinished, vi } from 'vitest';
import { type AppOptions, createApp, migrate } from '../../../lib/app.ts';
import { parseSettings } from '../../../lib/config/settings.ts';
import { listTables } from '../../../lib/db/catalogue.ts';
import type { Db, Sql } from '../../../lib/platform/db.ts';
import { api } from '../../../lib/tracker/server/topics.ts';
import { archiveHost, openTempFile } from '../../../runtimes/adapters/archive-host.ts';
import { DiskFiles } from '../../../runtimes/adapters/disk-files.ts';
import { nativeHasher } from '../../../runtimes/adapters/scrypt.ts';
import { splittingPool } from '../../../runtimes/embedded/pieces/pool.ts';
import { Traffic } from '../../../runtimes/embedded/pieces/traffic.ts';
import { UndoLog } from '../../../runtimes/embedded/pieces/undo-log.ts';
import { poolOver } from '../../../runtimes/embedded/socket.ts';
import { copyEmptyDatabase } from '../../support/databases.ts';
import { scratchFolder } from '../../support/paths.ts';

export const logger = { debug() {}, info() {}, warn() {}, error() {} };

/** Every change is split at every statement. */
export const EVERY_STATEMENT = { wholeMs: 0, pieceMs: 0, restMs: 0 };
const NEVER = { wholeMs: 600_000, pieceMs: 600_000 };

const { undo, drop } = UndoLog.prototype;
const { leaseForPiece } = Traffic.prototype;

/** No program runs. A scan lasts until it is stopped. */
const endlessTools = {
  resolve: async () => [],
  async run({ args, signal }) {
    if (!args.includes('--version') && !args.includes('-version')) await once(signal, 'abort');
    return { exitCode: 0, output: new Uint8Array(), overflowed: false, errors: '' };
  },
};

/** Each table's rows as text. */
export async function everyTable(sql: Sql, except: string[] = []) {
  const tables = {};
  for (const { name } of await listTables(sql)) {
    if (!except.includes(name))
      tables[name] = (await sql`select (t.*)::text as row from ${sql(name)} t order by 1`).map(
        ({ row }) => row,
      );
  }
  return tables;
}

/** Every read that gives JSON and needs no other ids than these. */
export function readsOf(ids: Record<string, number>): string[] {
  const paths = Object.values(api)
    .flat()
    .filter(({ route, reply, role }) => route.startsWith('GET') && reply && role !== 'public')
    .map(({ route }) => route.slice(4).replace(/\{(\w+)\}/g, (whole, name) => String(ids[name] ?? whole)))
    .filter((path) => !path.includes('{') && !/scan-tools|scans\/tools/.test(path));
  return [...paths, '/search?q=192.0.2', `/findings?pentest_id=${ids.pentest_id}`];
}

export function signal() {
  let give = () => {};
  const given = new Promise<void>((resolve) => (give = resolve));
  return { give, given };
}

export function useMounted(seedSql = async () => '') {
  const pace = { ...EVERY_STATEMENT, ...NEVER };
  const mounted = {} as {
    url: string;
    db: Db;
    raw: Db;
    files: DiskFiles;
    pace: typeof pace;
    host: AppOptions;
  };
  const onScanLaunch = vi.fn();
  let close: () => Promise<void>;

  beforeAll(async () => {
    const folder = scratchFolder();
    await copyEmptyDatabase(folder);
    const pglite = await PGlite.create(join(folder, 'database'));
    const raw = poolOver(async (messages) => (await pglite.execProtocolRaw(messages)).slice(), true, 120);
    await raw.unsafe(`${await seedSql()};`);
    const db = await splittingPool(raw, logger, pace);
    await migrate(db);
    const files = new DiskFiles(join(folder, 'files'));
    const settings = parseSettings({ auth: { secret: 'for the test' } });
    const archives = { ...archiveHost, openTempFile: () => openTempFile(folder) };
    const host = { db, settings, logger, files, archives, hasher: nativeHasher, tools: endlessTools };
    const app = createApp({ ...host, onScanLaunch });
    const fetch = (request) => app.fetch(request, { remoteAddress: '127.0.0.1' });
    const server = serve({ fetch, hostname: '127.0.0.1', port: 0, overrideGlobalObjects: false });
    await once(server, 'listening');
    Object.assign(mounted, { url: `http://127.0.0.1:${server.address().port}`, db, raw, files, pace, host });
    close = async () => {
      server.close();
      await raw.end();
      await pglite.close();
    };
  });
  afterEach(() => {
    vi.restoreAllMocks();
    Object.assign(pace, NEVER);
  });
  afterAll(() => close());

  /** Resolves at `reached`, with the function that lets the request go on and gives its reply. */
  async function startUntil(reached, goOn, request) {
    Object.assign(pace, EVERY_STATEMENT);
    const reply = request();
    onTestFinished(goOn.give);
    const early = await Promise.race([reached.given, reply]);
    if (early) throw new Error(`It ended without a pause: ${early.status} ${early.body?.error}`);
    return () => {
      goOn.give();
      return reply;
    };
  }

  return Object.assign(mounted, {
    onScanLaunch,

    /** Stops the request's change once its committed pieces make `query` find a row. Then it may succeed. */
    async pauseOnceFound(query: () => PromiseLike<unknown[]>, request: () => Promise<{ status: number }>) {
      const [reached, goOn] = [signal(), signal()];
      const spy = vi.spyOn(Traffic.prototype, 'leaseForPiece').mockImplementation(async function (ms) {
        if ((await query()).length > 0) {
          spy.mockRestore();
          Object.assign(pace, NEVER);
          reached.give();
          await goOn.given;
        }
        return leaseForPiece.call(this, ms);
      });
      return startUntil(reached, goOn, request);
    },

    /**
     * Splits the request's change at every statement, and makes its last commit fail. Resolves when all of its
     * other pieces are committed, with the function that lets it be undone and gives its reply.
     */
    async leaveUnfinished(request: () => Promise<{ status: number }>) {
      const [reached, goOn] = [signal(), signal()];
      let isUndoing = false;
      vi.spyOn(UndoLog.prototype, 'drop').mockImplementation(function (sql) {
        return isUndoing ? drop.call(this, sql) : Promise.reject(new Error('made to fail'));
      });
      vi.spyOn(UndoLog.prototype, 'undo').mockImplementationOnce(async function (sql) {
        isUndoing = true;
        Object.assign(pace, NEVER);
        reached.give();
        await goOn.given;
        return undo.call(this, sql);
      });
      return startUntil(reached, goOn, request);
    },
  });
}

/** Tells whether a request has been answered. */
export function watched<Reply>(request: Promise<Reply>) {
  const state = { reply: request, isAnswered: false };
  const note = () => (state.isAnswered = true);
  request.then(note, note);
  return state;
}
