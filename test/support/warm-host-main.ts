// Runs Parapet's own `serve` again and again in one process, each time on an emptied database. Starting
// a process and PGlite costs more than most test files do. `warm-host.ts` is the other end.
import { once } from 'node:events';
import { createServer } from 'node:http';
import process from 'node:process';
import { json } from 'node:stream/consumers';
import { serialize } from 'node:v8';
import type { Db } from '../../lib/platform/db.ts';
import { endPool } from '../../runtimes/adapters/database.ts';
import { createLogger } from '../../runtimes/adapters/logger.ts';
import { nativeHasher } from '../../runtimes/adapters/scrypt.ts';
import { serve } from '../../runtimes/commands/serve.ts';
import { loadSettings } from '../../runtimes/commands/settings.ts';
import { splittingPool } from '../../runtimes/embedded/pieces/pool.ts';
import { poolOver } from '../../runtimes/embedded/socket.ts';
import { type PgliteThread, startThread } from '../../runtimes/embedded/thread.ts';
import { prepareDataDir } from '../../runtimes/system/data-dir.ts';
import { lockDataDir } from '../../runtimes/system/lock.ts';
import { rowsOf } from './rows.ts';

const { scrypt } = nativeHasher;
let thread: PgliteThread;
let db: Db;
let serving: Promise<unknown> = Promise.resolve();

async function newPool(prepare = false, maxWaitSeconds = 0) {
  if (db) await endPool(db);
  db = poolOver(thread.exchange, prepare, maxWaitSeconds);
  await db.unsafe('rollback');
  await db.unsafe('discard all');
  // Nothing here has to survive a crash.
  await db.unsafe('set synchronous_commit = off');
}

async function openEmbedded({ settings, logger }) {
  await prepareDataDir(settings.data_dir);
  const unlock = await lockDataDir(settings.data_dir);
  await newPool(settings.database.prepared_statements, settings.database.max_wait_secs);
  const pool = await splittingPool(db, logger);
  return { db: pool, location: 'the embedded database', lost: thread.lost, close: unlock };
}

const requests = {
  async open({ folder }) {
    thread = await startThread(folder);
    await newPool();
  },
  sql: ({ text }) => rowsOf(db, text),
  async start({ flags, realHashCost }) {
    // Hashing at the real cost is a large part of the suite's time.
    nativeHasher.scrypt = (password, salt, cost) =>
      scrypt(password, salt, realHashCost ? cost : { ...cost, N: 16 });
    const logger = createLogger({});
    const settings = await loadSettings(flags, {}, logger);
    serving = serve({ settings, logger }, settings.database.url ? undefined : openEmbedded).catch((error) =>
      console.log(`serve failed: ${error.stack}`),
    );
  },
  async stop() {
    process.emit('SIGTERM');
    await serving;
    for (const signal of ['SIGTERM', 'SIGINT']) process.removeAllListeners(signal);
  },
};

const control = createServer(async (request, response) => {
  try {
    const result = await requests[request.url.slice(1)](await json(request));
    response.end(result && serialize(result));
  } catch (error) {
    response.writeHead(500).end(error.message);
  }
});
await once(control.listen(0, '127.0.0.1'), 'listening');
console.log(`control port ${control.address().port}`);
