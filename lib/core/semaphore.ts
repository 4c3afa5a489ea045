/** How long a task waits for a slot, and what is thrown after that. */
export interface WaitLimit {
  ms: number;
  refusal(): Error;
}

/** Lets a bounded number of tasks run at once; the rest wait in order. */
export class Semaphore {
  #free: number;
  readonly #waiting: (() => void)[] = [];

  constructor(atOnce: number) {
    this.#free = atOnce;
  }

  get waiting(): number {
    return this.#waiting.length;
  }

  async take<Result>(task: () => Promise<Result>, waitLimit?: WaitLimit): Promise<Result> {
    if (this.#free > 0) this.#free--;
    else await this.#wait(waitLimit);
    try {
      return await task();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#free++;
    }
  }

  #wait(waitLimit: WaitLimit | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      const begin = (): void => {
        clearTimeout(timer);
        resolve();
      };
      const timer =
        waitLimit &&
        setTimeout(() => {
          this.#waiting.splice(this.#waiting.indexOf(begin), 1);
          reject(waitLimit.refusal());
        }, waitLimit.ms);
      this.#waiting.push(begin);
    });
  }
}
