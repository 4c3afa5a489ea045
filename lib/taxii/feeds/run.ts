import { diskFull, isDiskFull } from '../../core/disk-full.ts';
import { messageOf } from '../../core/errors.ts';
import { Refusal } from '../../core/refusal.ts';
import type { Semaphore } from '../../core/semaphore.ts';
import { isWorthRetrying } from '../../db/errors.ts';
import type { Host } from '../../platform/host.ts';
import { readSource } from '../../upstream/read-source.ts';
import { UpstreamError } from '../../upstream/source.ts';
import { backOffSecs } from './back-off.ts';
import { readEntries } from './entries.ts';
import { type ClaimedFeed, LeaseLost, recordFailure, recordSuccess, releaseFeed } from './leases.ts';
import { findReleased, storableReason } from './refusals.ts';
import { type Page, storePage } from './store-page.ts';

const utf8 = new TextEncoder();

/** Undefined for a fault of this server, whose details are for the log alone. */
function inPlainWords(error: unknown): string | undefined {
  if (error instanceof UpstreamError || error instanceof Refusal) return storableReason(error.message);
  if (isDiskFull(error)) return diskFull('database').message;
  return isWorthRetrying(error) ? "This server's database was busy or unavailable" : undefined;
}

/** One reading of a feed's source, from its checkpoint to the end. */
export class Run {
  readonly feed: ClaimedFeed;
  readonly #host: Host;
  readonly #storing: Semaphore;
  readonly #stopped = new AbortController();
  #stored = 0;

  constructor(host: Host, feed: ClaimedFeed, storing: Semaphore) {
    this.#host = host;
    this.feed = feed;
    this.#storing = storing;
  }

  stop(): void {
    this.#stopped.abort();
  }

  /** Never rejects. */
  async carryOut(): Promise<void> {
    const { db, logger } = this.#host;
    await this.#mirror()
      .then(() => recordSuccess(db, this.feed))
      .catch((error: unknown) => this.#fail(error))
      // Its lease will run out, and it is then run again.
      .catch((error) =>
        logger.warn('could not end a run of a feed', { feed: this.feed.id, error: messageOf(error) }),
      );
  }

  async #mirror(): Promise<void> {
    const { source, checkpoint } = this.feed;
    const options = { fetcher: this.#host.fetcher, signal: this.#stopped.signal };
    await this.#storeReleased();
    for await (const batch of readSource(JSON.parse(source), JSON.parse(checkpoint ?? '{}'), options)) {
      const definesMarking = await this.#store(batch.objects, {
        checkpoint: JSON.stringify(batch.checkpoint),
      });
      if (definesMarking) await this.#storeReleased();
    }
    this.#stopped.signal.throwIfAborted();
  }

  /** True if a marking definition is among them. */
  #store(objects: Uint8Array[], page: Omit<Page, 'objects'>): Promise<boolean> {
    const { db, settings } = this.#host;
    return this.#storing.take(async () => {
      this.#stopped.signal.throwIfAborted();
      const fetched = await readEntries(objects, {
        allowCustomProperties: settings.taxii2.allow_custom_properties,
      });
      this.#stored += await storePage(db, this.feed, { ...page, objects: fetched });
      return fetched.some(({ entry }) => entry.valid && entry.defines !== undefined);
    });
  }

  async #storeReleased(): Promise<void> {
    for (;;) {
      const held = await findReleased(this.#host.db, this.feed.id, this.feed.collection_id);
      if (held.length === 0) return;
      await this.#store(
        held.map((json) => utf8.encode(json)),
        { wereHeld: true },
      );
    }
  }

  async #fail(error: unknown): Promise<void> {
    const { db, logger } = this.#host;
    const { feed } = this;
    if (this.#stopped.signal.aborted || error instanceof LeaseLost) return releaseFeed(db, feed);
    const plain = inPlainWords(error);
    const reason = plain ?? 'This server failed while running the feed; its log has the cause';
    // A source that gives something each time is only slow or rationed.
    const failures = this.#stored > 0 ? 1 : feed.failures + 1;
    const retryAfter = error instanceof UpstreamError ? error.retryAfterSecs : undefined;
    if (!plain)
      logger.error('a feed failed', { feed: feed.id, error: (error as Error).stack ?? messageOf(error) });
    else if (reason !== feed.last_error) logger.warn('a feed failed', { feed: feed.id, error: reason });
    await recordFailure(db, feed, reason, backOffSecs(feed.interval_secs, failures, retryAfter));
  }
}
