import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../lib/core/errors.ts';
import type { Logger } from '../../lib/platform/logger.ts';
import { type ScrubHost, scrubDestroyed, unfinishedScrubs } from '../../lib/tracker/destruction/scrub.ts';

/** The database is asked, because another server may have destroyed something and then been killed. */
const POLL_MS = 2000;
/** A scrub that is held up waits this share of its age before the next try, within a limit. */
const RETRY_SHARE = 0.1;
const MAX_RETRY_MS = 10 * 60_000;

/** Finishes destructions as they appear. Returns the function that stops it, after the table in hand. */
export function runScrubs(
  host: ScrubHost & { logger: Logger },
  removeCopies: () => Promise<void>,
): () => Promise<void> {
  const stopped = new AbortController();
  let known: number[] = [];
  let since = 0;
  let retryAt = 0;

  async function round(): Promise<void> {
    // An outage is logged by the requests that meet it.
    const ids = await unfinishedScrubs(host.db).catch(() => known);
    const isNew = ids.some((id) => !known.includes(id));
    known = ids;
    if (ids.length === 0 || (!isNew && Date.now() < retryAt)) return;
    if (isNew) {
      since = Date.now();
      await removeCopies();
    }
    await scrubDestroyed(host).catch((error) =>
      host.logger.warn('could not finish a destruction yet', { error: messageOf(error) }),
    );
    retryAt = Date.now() + Math.min(MAX_RETRY_MS, (Date.now() - since) * RETRY_SHARE);
  }

  async function run(): Promise<void> {
    while (!stopped.signal.aborted) {
      await round();
      await sleep(POLL_MS, undefined, { signal: stopped.signal }).catch(() => {});
    }
  }

  const running = run();
  return () => {
    stopped.abort();
    return running;
  };
}
