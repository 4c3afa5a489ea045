import { existsSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../lib/core/errors.ts';
import type { SendMessages } from './socket.ts';
import type { WorkerReply, WorkerRequest, WorkerTask } from './worker.ts';

export interface PgliteThread {
  exchange: SendMessages;
  /** Rejects when the worker fails or exits without `close`. */
  lost: Promise<never>;
  close(): Promise<void>;
}

async function startWorker(task: WorkerTask): Promise<PgliteThread> {
  const { folder } = task;
  const worker = new Worker(new URL('./pglite-worker.js', import.meta.url), {
    workerData: task,
    // So that PostgreSQL's own depth check comes before the engine's.
    resourceLimits: { stackSizeMb: 64 },
  });
  const waiting: { resolve(reply: Uint8Array): void; reject(error: Error): void }[] = [];
  let failure: Error | undefined;

  const lost = new Promise<never>((_resolve, reject) => {
    const fail = (reason: unknown): void => {
      failure ??= new Error(`the embedded database in ${folder} failed: ${messageOf(reason)}`);
      reject(failure);
      for (const caller of waiting.splice(0)) caller.reject(failure);
      void worker.terminate();
    };
    worker.on('error', fail);
    worker.on('exit', () => fail('its thread ended'));
    worker.on('message', (report: WorkerReply) =>
      'failure' in report ? fail(report.failure) : waiting.shift()?.resolve(new Uint8Array(report.reply)),
    );
  });
  // Not an unhandled rejection: each pending call gets the same error.
  lost.catch(() => {});

  const nextReply = (): Promise<Uint8Array> =>
    new Promise((resolve, reject) => (failure ? reject(failure) : waiting.push({ resolve, reject })));
  const send = (request: WorkerRequest): Promise<Uint8Array> => {
    if (!failure) worker.postMessage(request, request === 'close' ? [] : [request.messages]);
    return nextReply();
  };

  await nextReply();
  return {
    lost,
    exchange: (messages) => send({ messages: messages.buffer, length: messages.length }),
    async close() {
      if (task.creates) return void (await worker.terminate());
      if (!failure) await send('close');
      void worker.terminate();
    },
  };
}

/** Starts PGlite's worker on an absolute path, making the database if need be, and resolves once it takes queries. */
export async function startThread(folder: string): Promise<PgliteThread> {
  // Making it takes twice the memory of running it, and only the end of a thread surely gives that back.
  if (!existsSync(folder)) await (await startWorker({ folder, creates: true })).close();
  return startWorker({ folder, creates: false });
}
