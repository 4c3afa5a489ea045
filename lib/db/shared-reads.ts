interface Line<Result> {
  running: Promise<Result>;
  next?: Promise<Result>;
}

/**
 * Lets callers who want the same thing at once share a read. Nobody joins a read that has begun:
 * they wait for the next, so each sees all that was committed before they asked.
 * Keep one for each pool, and do not change what it gives.
 */
export class SharedReads<Result> {
  readonly #lines = new Map<string | number, Line<Result>>();

  /** Calls with the same key must have interchangeable `read`s. */
  get(key: string | number, read: () => Promise<Result>): Promise<Result> {
    const line = this.#lines.get(key);
    if (!line) return this.#start(key, read);
    const start = (): Promise<Result> => this.#start(key, read);
    line.next ??= line.running.then(start, start);
    return line.next;
  }

  #start(key: string | number, read: () => Promise<Result>): Promise<Result> {
    const line: Line<Result> = { running: read() };
    const finish = (): void => {
      if (!line.next) this.#lines.delete(key);
    };
    this.#lines.set(key, line);
    line.running.then(finish, finish);
    return line.running;
  }
}
