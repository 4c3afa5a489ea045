/** How long a task waits for its turn, and what is thrown after that. */
export interface Patience {
  ms: number;
  refusal(): Error;
}

/** Lets a bounded number of tasks run at once; the rest wait in order. */
export class Turns {
  #free: number;
  readonly #waiting: (() => void)[] = [];

  constructor(atOnce: number) {
    this.#free = atOnce;
  }

  get waiting(): number {
    return this.#waiting.length;
  }

  async take<Result>(task: () => Promise<Result>, patience?: Patience): Promise<Result> {
    if (this.#free > 0) this.#free--;
    else await this.#wait(patience);
    try {
      return await task();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#free++;
    }
  }

  #wait(patience: Patience | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      const begin = (): void => {
        clearTimeout(timer);
        resolve();
      };
      const timer =
        patience &&
        setTimeout(() => {
          this.#waiting.splice(this.#waiting.indexOf(begin), 1);
          reject(patience.refusal());
        }, patience.ms);
      this.#waiting.push(begin);
    });
  }
}

const SLICE_MS = 10;

/** For long computations: await the returned function often, and other requests keep being served. */
export function createBreather(): () => Promise<void> | undefined {
  let sliceStart = performance.now();
  return () => {
    if (performance.now() - sliceStart < SLICE_MS) return undefined;
    return new Promise<void>((resolve) =>
      setTimeout(() => {
        sliceStart = performance.now();
        resolve();
      }),
    );
  };
}
