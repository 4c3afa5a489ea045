// The floor: a bare Hono app over the bare driver. It signs nobody in and validates nothing.
import { join } from 'node:path';
import process from 'node:process';
import { parseArgs } from 'node:util';
import { Hono } from 'hono';
import postgres from 'postgres';
import { driverOptions } from '../../../lib/db/driver-options.ts';
import type { Db } from '../../../lib/platform/db.ts';
import { poolOver } from '../../../runtimes/embedded/socket.ts';
import { startThread } from '../../../runtimes/embedded/thread.ts';
import { objectRoutes } from './objects.ts';
import { pollRoute } from './poll.ts';

declare const Bun: { serve(options: object): { port: number } };
declare const Deno: { serve(options: object, handler: unknown): { addr: { port: number } } };

/** Set once for a connection, so that plans hold without statistics at no cost to a request. */
const PLANNER = {
  enable_sort: 'off',
  enable_seqscan: 'off',
  jit: 'off',
  plan_cache_mode: 'force_generic_plan',
};

async function open(url: string | undefined, dataDir: string): Promise<Db> {
  if (url)
    return postgres(url, { ...driverOptions, connection: { ...driverOptions.connection, ...PLANNER } });
  const db = poolOver((await startThread(join(dataDir, 'database'))).exchange, true);
  for (const [name, value] of Object.entries(PLANNER)) await db`select set_config(${name}, ${value}, false)`;
  return db;
}

async function listen({ fetch }: Hono, port: number): Promise<number> {
  const hostname = '127.0.0.1';
  if ('Bun' in globalThis) return Bun.serve({ hostname, port, fetch, development: false }).port;
  if ('Deno' in globalThis) return Deno.serve({ hostname, port, onListen() {} }, fetch).addr.port;
  const { serve } = await import('@hono/node-server');
  return new Promise((resolve) => serve({ hostname, port, fetch }, (address) => resolve(address.port)));
}

const text = { type: 'string' } as const;
const { values } = parseArgs({
  args: process.argv.slice(2),
  allowPositionals: true,
  options: { config: text, 'data-dir': text, 'database-url': text, port: text },
});
const db = await open(values['database-url'], values['data-dir']);
const app = new Hono().route('/taxii2/:root/collections', objectRoutes(db)).route('/poll', pollRoute(db));
console.log(`listening on http://127.0.0.1:${await listen(app, Number(values.port))}`);
