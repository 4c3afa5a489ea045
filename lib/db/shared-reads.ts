type Read<Result, Wanted> = (wanted: Wanted[]) => Promise<Result>;

/** A read this old may be on a dead connection, so later callers do not queue behind it. */
export const STALLED_MS = 1000;

interface Queue<Result, Wanted> {
  startedAt: number;
  running: Promise<Result>;
  next?: Promise<Result>;
  wantedNext: Wanted[];
}

/**
 * Lets concurrent callers share one read. A caller never joins a read that has begun, but waits for the
 * next, so it sees everything that was committed before it asked.
 * Keep one for each pool. Results are shared, so do not modify them.
 */
export class SharedReads<Result, Wanted = never> {
  readonly #queues = new Map<string | number, Queue<Result, Wanted>>();

  /** For each key only one caller's `read` runs, and it is given the `wanted` items of all of them. */
  get(key: string | number, read: Read<Result, Wanted>, ...wanted: Wanted[]): Promise<Result> {
    const queue = this.#queues.get(key);
    if (!queue || performance.now() - queue.startedAt > STALLED_MS) return this.#start(key, read(wanted));
    queue.wantedNext.push(...wanted);
    const start = (): Promise<Result> => this.#start(key, read(queue.wantedNext));
    queue.next ??= queue.running.then(start, start);
    return queue.next;
  }

  #start(key: string | number, running: Promise<Result>): Promise<Result> {
    const queue: Queue<Result, Wanted> = { startedAt: performance.now(), running, wantedNext: [] };
    const finish = (): void => {
      if (!queue.next && this.#queues.get(key) === queue) this.#queues.delete(key);
    };
    this.#queues.set(key, queue);
    running.then(finish, finish);
    return running;
  }
}
