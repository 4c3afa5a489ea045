import { perPool } from '../../db/per-pool.ts';
import { reaching } from '../../db/pieces.ts';
import { lock, transaction } from '../../db/transaction.ts';
import { isStorable } from '../../formats/input/fields.ts';
import type { Db } from '../../platform/db.ts';
import type { Logger } from '../../platform/logger.ts';
import { MAX_USERNAME_LENGTH } from '../accounts/fields.ts';
import { noteCredentialUses } from './credential-uses.ts';
import { FailureCounts, recordFailures } from './failed-sign-ins.ts';
import { addPolls } from './polls.ts';
import type { AuditedCollection } from './record.ts';
import type { Actor, CredentialUse, Poll } from './replies.ts';

export const FLUSH_INTERVAL_MS = 5000;
/** Failures are flushed less often, because each flush adds rows, where polls mostly update them. */
const FAILURE_INTERVAL_MS = 60_000;

let clock = { ms: 0, text: '' };

function now(): string {
  const ms = Date.now();
  if (clock.ms !== ms) clock = { ms, text: new Date(ms).toISOString() };
  return clock.text;
}

/**
 * Audit events that are too frequent to write one by one: counted in memory, and stored in batches. Every
 * request passes here, where spreading objects and formatting dates took a tenth of a small one's time.
 */
export class Activity {
  readonly #db: Db;
  readonly #polls = new Map<string, Poll>();
  readonly #uses = new Map<string, CredentialUse>();
  readonly #failures = new FailureCounts();
  // The first flush is due at once, because on an edge runtime a pool serves only one request.
  #flushedAt = Number.NEGATIVE_INFINITY;
  #failuresFlushedAt = Number.NEGATIVE_INFINITY;
  #flushing: Promise<unknown> = Promise.resolve();

  constructor(db: Db) {
    this.#db = db;
  }

  /** Counts a request. Returns a function that counts the further items of a streamed response. */
  countPoll(actor: Actor, collection: AuditedCollection, taken: number): (more: number) => void {
    const polledAt = now();
    const count = (requests: number, more: number, sent: number): void =>
      this.#addPoll({
        account_id: actor.account_id,
        username: actor.username,
        key_name: actor.key_name,
        address: actor.address,
        protocol: actor.protocol,
        collection_id: collection.id,
        collection_title: collection.title,
        last_polled_at: polledAt,
        last_taken: sent,
        total_requests: requests,
        total_taken: more,
      });
    let sent = taken;
    count(1, taken, sent);
    return (more) => {
      sent += more;
      count(0, more, sent);
    };
  }

  noteUse(
    { account_id, username, key_name, address, protocol }: Actor,
    credential: CredentialUse['credential'],
  ): void {
    this.#addUse({ account_id, username, key_name, address, protocol, credential, last_used_at: now() });
  }

  countFailure({ address, protocol }: Actor, given: string | undefined): void {
    const name =
      given !== undefined && given.length <= MAX_USERNAME_LENGTH && isStorable(given) ? given : null;
    const at = now();
    this.#failures.add({ name, address, protocol, attempts: 1, firstAt: at, lastAt: at });
  }

  /** Stores all that has been counted so far. */
  flush(): Promise<void> {
    return this.#flush(true);
  }

  get isDue(): boolean {
    return performance.now() - this.#flushedAt >= FLUSH_INTERVAL_MS;
  }

  /** Logs a failure instead of throwing, so that it cannot fail the caller's request. */
  async flushIfDue(logger: Logger): Promise<void> {
    if (!this.isDue) return;
    await this.#flush(performance.now() - this.#failuresFlushedAt >= FAILURE_INTERVAL_MS).catch((error) =>
      logger.warn('could not store the counts of the audit trail yet', { error: String(error) }),
    );
  }

  #addPoll(poll: Poll): void {
    const key = `${poll.account_id} ${poll.protocol} ${poll.collection_id}`;
    const held = this.#polls.get(key);
    const [later, other] = held && held.last_polled_at > poll.last_polled_at ? [held, poll] : [poll, held];
    later.total_requests += other?.total_requests ?? 0;
    later.total_taken += other?.total_taken ?? 0;
    this.#polls.set(key, later);
  }

  #addUse(use: CredentialUse): void {
    const key = `${use.account_id} ${use.credential} ${use.key_name}`;
    if (use.last_used_at >= (this.#uses.get(key)?.last_used_at ?? '')) this.#uses.set(key, use);
  }

  /** Queued behind any running flush, so that all earlier counts are stored when it resolves. */
  #flush(withFailures: boolean): Promise<void> {
    this.#flushedAt = performance.now();
    const flushed = this.#flushing.then(() => this.#store(withFailures));
    this.#flushing = flushed.catch(() => {});
    return flushed;
  }

  async #store(withFailures: boolean): Promise<void> {
    const [polls, uses] = [[...this.#polls.values()], [...this.#uses.values()]];
    const failures = withFailures ? this.#failures.take() : [];
    if (polls.length + uses.length + failures.length === 0) return;
    this.#polls.clear();
    this.#uses.clear();
    if (failures.length > 0) this.#failuresFlushedAt = performance.now();
    try {
      await transaction(reaching(this.#db, []), async (sql) => {
        await lock(sql, 'taxii activity');
        await addPolls(sql, polls);
        await noteCredentialUses(sql, uses);
        await recordFailures(sql, failures);
      });
    } catch (error) {
      for (const poll of polls) this.#addPoll(poll);
      for (const use of uses) this.#addUse(use);
      for (const failure of failures) this.#failures.add(failure);
      throw error;
    }
  }
}

export const activityOf: (db: Db) => Activity = perPool((db) => new Activity(db));
