import { Refusal } from '../core/refusal.ts';
import { type Dismissal, Turns } from '../core/turns.ts';
import { perPool } from '../db/per-pool.ts';
import type { Db } from '../platform/db.ts';
import { keepPace, type Pace, type PacedRead } from './pace.ts';

/** Input up to this size never waits in a queue. */
export const SMALL_BODY_BYTES = 4 * 1024 * 1024;
export const MAX_WAITING_BODIES = 16;
export const MAX_WAIT_SECONDS = 120;
export const MAX_LAG_SECONDS = 20;
export const RETRY_SECONDS = 30;

/** A request, and whose turn it takes. */
export interface Requester {
  /** The same for all the requests of one user, account or anonymous address. */
  name: string;
  request: Request;
}

/** Limits how many heavy tasks run at once. The rest wait for their caller's turn, or get a 503. */
export class WorkQueue {
  /** A stricter minimum rate for a body that arrives while its request holds a slot. */
  readonly pace: Pace | undefined;
  readonly #turnsOf: (db: Db) => Turns;

  constructor(slots: number, rule: string, pace?: Pace) {
    const refusal = (dismissal: Dismissal): Refusal => {
      if (dismissal === 'left') return new Refusal('timed_out', 'The client left before its turn');
      const cause =
        dismissal === 'full'
          ? `${MAX_WAITING_BODIES} are waiting already`
          : `this one waited ${MAX_WAIT_SECONDS} seconds`;
      return new Refusal('unavailable', `${rule}, and ${cause}; try again later`, {
        'Retry-After': String(RETRY_SECONDS),
      });
    };
    const rules = { slots, maxWaiting: MAX_WAITING_BODIES, maxWaitMs: MAX_WAIT_SECONDS * 1000, refusal };
    this.#turnsOf = perPool(() => new Turns(rules));
    this.pace = pace;
  }

  /** The task is dropped if the client leaves before its turn. */
  take<Result>(db: Db, { name, request }: Requester, task: () => Promise<Result>): Promise<Result> {
    return this.#turnsOf(db).take(name, request.signal, task);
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
/** Apart from `uploads`, so that a file is not stored only after someone's import. */
export const fileUploads = new WorkQueue(2, `Files over ${SMALL_BODY_BYTES} bytes are stored two at a time`);
export const heavyImports = new WorkQueue(1, 'Reports with this many results are imported one at a time');
export const documents = new WorkQueue(2, 'Reports and exports are made two at a time');
export const engagementExports = new WorkQueue(2, 'Engagements are exported two at a time');
export const blocklists = new WorkQueue(
  2,
  `Blocklists over ${SMALL_BODY_BYTES} bytes are prepared two at a time`,
);
export const templateChecks = new WorkQueue(1, 'Word templates are checked one at a time');
export const conversions = new WorkQueue(2, 'Reports are converted to PDF two at a time');

/** Resolves once the request holds a slot: to its queue's pace, if that has one. */
type Admission = Promise<PacedRead | undefined>;

const admitters = new WeakMap<Request, (queue?: WorkQueue) => Admission>();

/** Runs `work`. If the request's input turns out large, it waits for a slot and holds it until `work` ends. */
export function withSlotIfLarge<Result>(
  queue: WorkQueue,
  db: Db,
  requester: Requester,
  work: () => Promise<Result>,
): Promise<Result> {
  const admissions = new Map<WorkQueue, Admission>();
  const releases: (() => void)[] = [];
  admitters.set(requester.request, (wanted = queue) => {
    const admission: Admission =
      admissions.get(wanted) ??
      new Promise((admit, refuse) => {
        const hold = (): Promise<void> =>
          new Promise((release) => {
            releases.push(release);
            admit(wanted.pace && keepPace(wanted.pace));
          });
        wanted.take(db, requester, hold).catch(refuse);
      });
    admissions.set(wanted, admission);
    return admission;
  });
  return work().finally(() => {
    for (const release of releases) release();
  });
}

/** Takes a slot of a further queue, until the work of `withSlotIfLarge` ends. */
export function waitFor(queue: WorkQueue, request: Request): Admission | undefined {
  return admitters.get(request)?.(queue);
}

/** Await this as a request's input grows, as sent or unpacked. It waits only inside `withSlotIfLarge`. */
export function waitIfLarge(request: Request, bytes: number): Admission | undefined {
  return bytes > SMALL_BODY_BYTES ? admitters.get(request)?.() : undefined;
}
