import { Worker } from 'node:worker_threads';
import { Refusal } from '../../lib/core/refusal.ts';
import { createYielder } from '../../lib/core/time-slices.ts';
import { SliceJoiner, slicesOf } from '../../lib/core/value-slices.ts';
import type { Task, Threads } from '../../lib/platform/threads.ts';
import type { FromWorker, ToWorker } from './worker.ts';

const MAX_IDLE_THREADS = 2;
const IDLE_MS = 60_000;

const idle = new Set<Thread>();

function explained(error: Error & { code?: string }): Error {
  if (error.code !== 'ERR_WORKER_OUT_OF_MEMORY') return error;
  return new Refusal(
    'too_large',
    "The document needs more memory than the server's heap allows. Shorten it, or raise --max-old-space-size",
  );
}

class Thread {
  readonly #worker = new Worker(new URL('./task-worker.js', import.meta.url));
  #waiting: { resolve(reply: FromWorker): void; reject(error: unknown): void } | undefined;
  #ending: { reason: unknown } | undefined;
  #idleTimer: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    this.#worker.on('message', (reply: FromWorker) => this.#waiting?.resolve(reply));
    this.#worker.on('error', (error) => this.#end(explained(error)));
    this.#worker.on('exit', () => this.#end(new Error("a task's thread ended")));
  }

  async run(task: Task, signal: AbortSignal): Promise<unknown> {
    const abort = (): void => this.#end(signal.reason);
    idle.delete(this);
    clearTimeout(this.#idleTimer);
    this.#worker.ref();
    signal.addEventListener('abort', abort);
    try {
      return await this.#exchange(task);
    } catch (error) {
      this.#end(error);
      throw error;
    } finally {
      signal.removeEventListener('abort', abort);
    }
  }

  /** In slices both ways, since one message is copied in one go. */
  async #exchange(task: Task): Promise<unknown> {
    const pause = createYielder();
    for (const slice of slicesOf([task])) {
      this.#send(slice);
      await pause();
    }
    const result = new SliceJoiner();
    let reply = await this.#ask('run');
    for (; reply.type !== 'end'; reply = await this.#ask('next')) {
      if (reply.type === 'failure') throw new Error(`the task ${task.name} failed: ${reply.stack}`);
      result.add(reply);
      await pause();
    }
    // Only its end gives a thread's memory back at once.
    if (reply.isSwollen || idle.size >= MAX_IDLE_THREADS) this.#end();
    else this.#rest();
    return result.value;
  }

  #send(message: ToWorker): void {
    if (this.#ending) throw this.#ending.reason;
    this.#worker.postMessage(message);
  }

  #ask(type: 'run' | 'next'): Promise<FromWorker> {
    return new Promise((resolve, reject) => {
      this.#waiting = { resolve, reject };
      this.#send({ type });
    });
  }

  #rest(): void {
    if (this.#ending) return;
    idle.add(this);
    this.#worker.unref();
    this.#idleTimer = setTimeout(() => this.#end(), IDLE_MS).unref();
  }

  #end(reason?: unknown): void {
    if (this.#ending) return;
    this.#ending = { reason };
    idle.delete(this);
    this.#waiting?.reject(reason);
    void this.#worker.terminate();
  }
}

/** Each task has a thread to itself. The work queues bound how many run at once. */
export const workerThreads: Threads = {
  async run(task, signal) {
    signal.throwIfAborted();
    const [thread = new Thread()] = idle;
    return thread.run(task, signal);
  },
};
