/** Why a task was not run. */
export type Dismissal = 'full' | 'late' | 'left';

export interface TurnRules {
  slots: number;
  maxWaiting: number;
  maxWaitMs: number;
  refusal(dismissal: Dismissal): Error;
}

interface Waiter {
  begin(): void;
  dismiss(dismissal: Dismissal): void;
}

interface Share {
  running: number;
  waiting: Waiter[];
}

/**
 * A semaphore whose callers take turns. Of several slots, one caller never holds all. When the waiting list
 * is full, the caller with the most places on it loses one to a newcomer.
 */
export class Turns {
  readonly #rules: TurnRules;
  /** In the order in which the callers get their next turn. */
  readonly #shares = new Map<string, Share>();
  #free: number;

  constructor(rules: TurnRules) {
    this.#rules = rules;
    this.#free = rules.slots;
  }

  /** `signal` drops the task if it is still waiting. */
  async take<Result>(caller: string, signal: AbortSignal, task: () => Promise<Result>): Promise<Result> {
    if (signal.aborted) throw this.#rules.refusal('left');
    const share = this.#shares.get(caller) ?? { running: 0, waiting: [] };
    if (this.#mayRun(share)) {
      this.#shares.set(caller, share);
      this.#occupy(share);
    } else {
      this.#makeRoom(share);
      await this.#wait(caller, share, signal);
    }
    try {
      return await task();
    } finally {
      this.#free++;
      share.running--;
      this.#shares.delete(caller);
      if (share.running + share.waiting.length > 0) this.#shares.set(caller, share);
      [...this.#shares.values()].find((next) => next.waiting[0] && this.#mayRun(next))?.waiting[0]?.begin();
    }
  }

  #mayRun({ running }: Share): boolean {
    return this.#free > 0 && running < Math.max(1, this.#rules.slots - 1);
  }

  #occupy(share: Share): void {
    this.#free--;
    share.running++;
  }

  #makeRoom(share: Share): void {
    const lists = [...this.#shares.values()].map(({ waiting }) => waiting);
    if (lists.flat().length < this.#rules.maxWaiting) return;
    const longest = lists.reduce((one, other) => (other.length > one.length ? other : one));
    if (longest.length <= share.waiting.length + 1) throw this.#rules.refusal('full');
    longest.at(-1)?.dismiss('full');
  }

  #wait(caller: string, share: Share, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const onLeft = (): void => waiter.dismiss('left');
      const timer = setTimeout(() => waiter.dismiss('late'), this.#rules.maxWaitMs);
      const stopWaiting = (): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', onLeft);
        share.waiting.splice(share.waiting.indexOf(waiter), 1);
      };
      const waiter: Waiter = {
        begin: () => {
          stopWaiting();
          this.#occupy(share);
          resolve();
        },
        dismiss: (dismissal) => {
          stopWaiting();
          if (share.running + share.waiting.length === 0) this.#shares.delete(caller);
          reject(this.#rules.refusal(dismissal));
        },
      };
      signal.addEventListener('abort', onLeft);
      share.waiting.push(waiter);
      this.#shares.set(caller, share);
    });
  }
}
