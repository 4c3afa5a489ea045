import { Refusal } from '../core/refusal.ts';
import { Semaphore } from '../core/semaphore.ts';
import { perPool } from '../db/per-pool.ts';
import type { Db } from '../platform/db.ts';
import { keepPace, type Pace, type PacedRead } from './pace.ts';

/** Input up to this size never waits in a queue. */
export const SMALL_BODY_BYTES = 4 * 1024 * 1024;
export const MAX_WAITING_BODIES = 16;
export const MAX_WAIT_SECONDS = 120;
export const MAX_LAG_SECONDS = 20;
const RETRY_SECONDS = 30;

/** Limits how many memory-heavy tasks run at once. The rest wait for a slot, or get a 503. */
class WorkQueue {
  /** A stricter minimum rate for the body of a request that holds a slot. */
  readonly pace: Pace | undefined;
  readonly #slotsOf: (db: Db) => Semaphore;
  readonly #rule: string;

  constructor(slots: number, rule: string, pace?: Pace) {
    this.#slotsOf = perPool(() => new Semaphore(slots));
    this.#rule = rule;
    this.pace = pace;
  }

  async take<Result>(db: Db, task: () => Promise<Result>): Promise<Result> {
    const slots = this.#slotsOf(db);
    if (slots.waiting >= MAX_WAITING_BODIES) throw this.#busy(`${MAX_WAITING_BODIES} are waiting already`);
    return slots.take(task, {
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

export const taxiiPosts = new WorkQueue(1, `Bodies over ${SMALL_BODY_BYTES} bytes are taken one at a time`, {
  kibASecond: 64,
  lagSeconds: MAX_LAG_SECONDS,
});
export const uploads = new WorkQueue(
  2,
  `Uploads and imports over ${SMALL_BODY_BYTES} bytes are taken two at a time`,
);
export const documents = new WorkQueue(2, 'Reports and exports are made two at a time');
export const engagementExports = new WorkQueue(2, 'Engagements are exported two at a time');
export const blocklists = new WorkQueue(
  2,
  `Blocklists over ${SMALL_BODY_BYTES} bytes are prepared two at a time`,
);
export const conversions = new WorkQueue(2, 'Reports are converted to PDF two at a time');

/** Resolves once the request holds a slot: to its queue's pace, if that has one. */
type Admission = Promise<PacedRead | undefined>;

const admitters = new WeakMap<Request, () => Admission>();

/** Runs `work`. If the request's input turns out large, it waits for a slot and holds it until `work` ends. */
export function withSlotIfLarge<Result>(
  queue: WorkQueue,
  db: Db,
  request: Request,
  work: () => Promise<Result>,
): Promise<Result> {
  let admission: Admission | undefined;
  let release: (() => void) | undefined;
  admitters.set(request, () => {
    admission ??= new Promise((admit, refuse) => {
      const hold = (): Promise<void> =>
        new Promise((end) => {
          release = end;
          admit(queue.pace && keepPace(queue.pace));
        });
      queue.take(db, hold).catch(refuse);
    });
    return admission;
  });
  return work().finally(() => release?.());
}

/** Await this as a request's input grows, as sent or unpacked. It waits only inside `withSlotIfLarge`. */
export function waitIfLarge(request: Request, bytes: number): Admission | undefined {
  return bytes > SMALL_BODY_BYTES ? admitters.get(request)?.() : undefined;
}
