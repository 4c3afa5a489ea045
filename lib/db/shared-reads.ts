type Read<Result, Wanted> = (wanted: Wanted[]) => Promise<Result>;

/** A read this old may be on a dead connection, so later callers do not queue behind it. */
export const STALLED_MS = 1000;

interface Line<Result, Wanted> {
  startedAt: number;
  running: Promise<Result>;
  next?: Promise<Result>;
  wantedNext: Wanted[];
}

/**
 * Lets callers who ask at the same time share a read. Nobody joins a read that has begun: they wait
 * for the next, so each sees all that was committed before they asked.
 * Keep one for each pool, and do not change what it gives.
 */
export class SharedReads<Result, Wanted = never> {
  readonly #lines = new Map<string | number, Line<Result, Wanted>>();

  /** Of the callers with one key, one's `read` runs, and is told what all of them want. */
  get(key: string | number, read: Read<Result, Wanted>, ...wanted: Wanted[]): Promise<Result> {
    const line = this.#lines.get(key);
    if (!line || performance.now() - line.startedAt > STALLED_MS) return this.#start(key, read(wanted));
    line.wantedNext.push(...wanted);
    const start = (): Promise<Result> => this.#start(key, read(line.wantedNext));
    line.next ??= line.running.then(start, start);
    return line.next;
  }

  #start(key: string | number, running: Promise<Result>): Promise<Result> {
    const line: Line<Result, Wanted> = { startedAt: performance.now(), running, wantedNext: [] };
    const finish = (): void => {
      if (!line.next && this.#lines.get(key) === line) this.#lines.delete(key);
    };
    this.#lines.set(key, line);
    running.then(finish, finish);
    return running;
  }
}
