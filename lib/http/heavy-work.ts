import { Refusal } from '../core/refusal.ts';
import { Semaphore } from '../core/semaphore.ts';
import { perPool } from '../db/per-pool.ts';
import type { Db } from '../platform/db.ts';

/** Input up to this size needs no turn. */
export const SMALL_BODY_BYTES = 4 * 1024 * 1024;
export const MAX_WAITING_BODIES = 16;
export const MAX_WAIT_SECONDS = 120;
const RETRY_SECONDS = 30;

/** Work that takes much memory, of which only so much is done at once. The rest waits or gets a 503. */
export class WorkQueue {
  readonly #turnsOf: (db: Db) => Semaphore;
  readonly #rule: string;

  constructor(atOnce: number, rule: string) {
    this.#turnsOf = perPool(() => new Semaphore(atOnce));
    this.#rule = rule;
  }

  async take<Result>(db: Db, task: () => Promise<Result>): Promise<Result> {
    const turns = this.#turnsOf(db);
    if (turns.waiting >= MAX_WAITING_BODIES) throw this.#busy(`${MAX_WAITING_BODIES} are waiting already`);
    return turns.take(task, {
      ms: MAX_WAIT_SECONDS * 1000,
      refusal: () => this.#busy(`this one waited ${MAX_WAIT_SECONDS} seconds`),
    });
  }

  #busy(cause: string): Refusal {
    return new Refusal('unavailable', `${this.#rule}, and ${cause}; try again later`, {
      'Retry-After': String(RETRY_SECONDS),
    });
  }
}

const uploads = new WorkQueue(
  2,
  `Uploads and imports over ${SMALL_BODY_BYTES} bytes are taken two at a time`,
);
export const documents = new WorkQueue(2, 'Reports and exports are made two at a time');

const turnTakers = new WeakMap<Request, () => Promise<void>>();

/** Runs `work`. If the request's input proves large meanwhile, it waits for a turn and keeps it to the end. */
export function withTurnIfLarge<Result>(
  db: Db,
  request: Request,
  work: () => Promise<Result>,
): Promise<Result> {
  let turn: Promise<void> | undefined;
  let leave: (() => void) | undefined;
  turnTakers.set(request, () => {
    turn ??= new Promise((begin, refuse) => {
      const hold = (): Promise<void> =>
        new Promise((end) => {
          leave = end;
          begin();
        });
      uploads.take(db, hold).catch(refuse);
    });
    return turn;
  });
  return work().finally(() => leave?.());
}

/** Await this as a request's input grows, as sent or unpacked. It matters only inside `withTurnIfLarge`. */
export function makeRoom(request: Request, bytes: number): Promise<void> | undefined {
  return bytes > SMALL_BODY_BYTES ? turnTakers.get(request)?.() : undefined;
}
