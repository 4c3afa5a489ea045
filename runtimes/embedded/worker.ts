// PGlite blocks its thread for the whole of a query, so it gets one of its own.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import type { PGlite } from '@electric-sql/pglite';
import { messageOf } from '../../lib/core/errors.ts';
import { initialise, openPglite } from './pglite.ts';

export interface WorkerTask {
  folder: string;
  /** Only makes the database. */
  creates: boolean;
}

/** Plain ArrayBuffers are transferred without a copy. Sending a typed array is far slower on Deno. */
export type WorkerRequest = { messages: ArrayBuffer; length: number } | 'close';

/** Sent once after starting, and once for each request. A failure may come at any time, and is final. */
export type WorkerReply = { reply: ArrayBuffer } | { failure: string };

const port = parentPort as MessagePort;

function reportFailure(error: unknown): void {
  port.postMessage({ failure: messageOf(error) } satisfies WorkerReply);
}

function reply(chunks: Uint8Array[]): void {
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let filled = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, filled);
    filled += chunk.length;
  }
  port.postMessage({ reply: bytes.buffer } satisfies WorkerReply, [bytes.buffer]);
}

async function handle(pglite: PGlite, request: WorkerRequest): Promise<void> {
  const chunks: Uint8Array[] = [];
  if (request === 'close') await pglite.close();
  else {
    // The streaming call is the one that does not also parse every row.
    await pglite.execProtocolRawStream(new Uint8Array(request.messages, 0, request.length), {
      syncToFs: false,
      onRawData: (chunk) => chunks.push(chunk.slice()),
    });
  }
  reply(chunks);
}

async function start({ folder, creates }: WorkerTask): Promise<void> {
  if (creates) return initialise(folder);
  const pglite = await openPglite(folder, reportFailure);
  port.on('message', (request: WorkerRequest) => handle(pglite, request).catch(reportFailure));
}

start(workerData).then(() => reply([]), reportFailure);
