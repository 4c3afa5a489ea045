import { setTimeout as sleep } from 'node:timers/promises';
import { ConnectionError } from '../../lib/client/http.ts';
import type { TaxiiClient } from '../../lib/client/taxii.ts';
import type { Feed } from '../../lib/taxii/feeds/replies.ts';
import { PartialFailure } from '../terminal/failure.ts';
import type { Output } from '../terminal/output.ts';
import { counted } from '../terminal/text.ts';

export interface FeedClient extends TaxiiClient {
  /** Set when the program opened the database itself. An embedded one then has no server; PostgreSQL may. */
  opened?: 'embedded' | 'postgresql';
}

const POLL_MS = 250;
/** Long enough for a killed server's lease to run out. */
const UNCLAIMED_MS = 60_000;

/** Only a server fetches, so without one a feed that is due would seem to run for ever. */
export function noteIfUnserved({ opened }: FeedClient, feeds: Feed[], output: Output): void {
  if (!feeds.some(({ status }) => status === 'running')) return;
  if (opened === 'embedded')
    output.note('No server is running on this database, so nothing is fetched until one starts');
  if (opened === 'postgresql') output.note('Feeds are fetched only while a server runs on this database');
}

function countsSince(before: Feed, now: Feed): Pick<Feed, 'stored' | 'unchanged' | 'refused'> {
  return {
    stored: now.stored - before.stored,
    unchanged: now.unchanged - before.unchanged,
    // The total falls when an object that waited for its marking is stored.
    refused: Math.max(0, now.refused - before.refused),
  };
}

/** Prints what was fetched since `before`, and fails as the run did. */
export async function waitForRun(client: FeedClient, before: Feed, output: Output): Promise<void> {
  const { id } = before;
  const unserved = (reason: string): Error =>
    new ConnectionError(`${reason}. Feed ${id} is saved, and is fetched when a server starts`);
  if (client.opened === 'embedded') throw unserved('No server is running on this database');

  const started = performance.now();
  let feed = await client.management.getFeed(id);
  while (feed.status === 'running') {
    const { stored, unchanged, refused } = countsSince(before, feed);
    const read = stored + unchanged + refused;
    const isUnclaimed = read === 0 && feed.last_attempt_at === before.last_attempt_at;
    if (client.opened && isUnclaimed && performance.now() - started > UNCLAIMED_MS)
      throw unserved('No server on this database began the run within a minute');
    output.progress('Fetching', 'object', read);
    await sleep(POLL_MS);
    feed = await client.management.getFeed(id);
  }

  const run = countsSince(before, feed);
  output.result(
    { ...feed, run },
    `Feed ${id}: ${run.stored} stored, ${run.unchanged} unchanged, ${run.refused} refused`,
  );
  if (feed.status === 'paused') throw new Error(`Feed ${id} was paused before its run ended`);
  if (feed.status === 'failing') {
    // Or `feed add` is run again with the mistake mended, and the first feed fails for ever.
    output.note(
      `Feed ${id} is kept, and tries again at ${feed.next_run_at}; "feed update --id ${id}" changes it`,
    );
    throw new Error(`Feed ${id} failed: ${feed.last_error}`);
  }
  if (run.refused > 0)
    throw new PartialFailure(
      `Feed ${id} refused ${counted(run.refused, 'object')}; "feed show --id ${id}" says why`,
    );
}
