import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { chmod, realpath, rm } from 'node:fs/promises';
import { createServer, type IncomingMessage, request as sendRequest } from 'node:http';
import { join } from 'node:path';
import process from 'node:process';
import { Readable } from 'node:stream';
import { getRequestListener } from '@hono/node-server';
import { explain } from '../../lib/core/errors.ts';
import { digest } from '../../lib/core/secrets.ts';
import { makePrivateFolder } from '../system/durable.ts';
import { isAlive } from '../system/lock.ts';
import { withShortPath } from '../system/short-path.ts';

// The embedded database belongs to one process, so local commands reach it through that process.
// Whoever can open this socket could as well read the database's files, and needs no credentials.

export type Fetch = (request: Request) => Promise<Response>;

const FOLDER = 'operator';
const SOCKET = 'socket';

async function withSocketPath<Result>(
  dataDir: string,
  use: (path: string) => Promise<Result>,
): Promise<Result> {
  if (process.platform === 'win32')
    return use(`\\\\.\\pipe\\parapet-operator-${digest((await realpath(dataDir)).toLowerCase())}`);
  return withShortPath(join(dataDir, FOLDER), (folder) => use(join(folder, SOCKET)));
}

async function listen(
  dataDir: string,
  fetch: (request: Request) => Response | Promise<Response>,
): Promise<() => Promise<void>> {
  const folder = join(dataDir, FOLDER);
  await makePrivateFolder(folder);
  await chmod(folder, 0o700);
  const removeSocket = (): Promise<void> => rm(join(folder, SOCKET), { force: true });
  await removeSocket();

  const server = createServer(
    { requestTimeout: 0 },
    getRequestListener((request) => fetch(request), { overrideGlobalObjects: false }),
  );
  await withSocketPath(dataDir, async (path) => {
    await once(server.listen(path), 'listening');
    if (process.platform !== 'win32') await chmod(path, 0o600);
  });
  return async () => {
    await once(server.close(), 'close');
    await removeSocket();
  };
}

/** Returns the function that stops it. The caller holds the data directory's lock. */
export const listenForOperator: typeof listen = (dataDir, fetch) =>
  listen(dataDir, fetch).catch(explain(`cannot listen for local commands in ${dataDir}`));

async function send(socketPath: string, request: Request): Promise<Response> {
  const { pathname, search } = new URL(request.url);
  const body = request.body && new Uint8Array(await request.arrayBuffer());
  const incoming = await new Promise<IncomingMessage>((resolve, reject) => {
    const headers = {
      ...Object.fromEntries(request.headers),
      host: 'localhost',
      connection: 'close',
      ...(body && { 'content-length': body.length }),
    };
    sendRequest({ socketPath, method: request.method, path: pathname + search, headers }, resolve)
      .on('error', reject)
      .end(body ?? undefined);
  });
  const init = { status: incoming.statusCode, headers: incoming.headers as Record<string, string> };
  if (init.status !== 204) return new Response(Readable.toWeb(incoming) as ReadableStream, init);
  incoming.resume();
  return new Response(null, init);
}

/** A way to call the server that holds this data directory, if one is running. */
export async function reachRunningServer(dataDir: string): Promise<Fetch | undefined> {
  if (process.platform !== 'win32' && !existsSync(join(dataDir, FOLDER))) return undefined;
  if (!(await withSocketPath(dataDir, isAlive))) return undefined;
  return (request) =>
    withSocketPath(dataDir, (path) => send(path, request)).catch(
      explain(`cannot reach the server that holds ${dataDir}`),
    );
}
