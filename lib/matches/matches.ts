import type { z } from 'zod';
import { createYielder } from '../core/time-slices.ts';
import { reaching } from '../db/pieces.ts';
import { readingInTurns } from '../http/read-turns.ts';
import type { Requester } from '../http/work-queues.ts';
import type { Db, Sql } from '../platform/db.ts';
import { collectionAreas } from '../taxii/pieces.ts';
import { assignLevels } from '../taxii/v2/assign-levels.ts';
import { indexValues } from '../taxii/v2/index-values.ts';
import { valuesNamedBy } from '../taxii/values/named.ts';
import { readSearchTerm } from '../tracker/values/search-term.ts';
import { candidatesIn, type Feed } from './candidates.ts';
import { countsOf } from './counts.ts';
import { loadInventory } from './inventory.ts';
import { checkLinks } from './links.ts';
import { Matcher } from './matcher.ts';
import type { MatchReply, matchQuery } from './schemas.ts';

const MAX_QUOTED_LENGTH = 500;

function excerpt(text: string): string {
  return text.length > MAX_QUOTED_LENGTH
    ? `${text.slice(0, MAX_QUOTED_LENGTH).replace(/\p{Cs}$/u, '')}…`
    : text;
}

function optionalExcerpt(value: unknown): string | null {
  return typeof value === 'string' ? excerpt(value) : null;
}

async function searchFeed(sql: Sql, feed: Feed, linkId: number, matcher: Matcher): Promise<void> {
  const yieldIfDue = createYielder();
  for await (const batch of candidatesIn(sql, feed, matcher.keys)) {
    for (const { id, type, json } of batch) {
      const object = JSON.parse(json);
      matcher.add(valuesNamedBy(type, object), ({ path, operator, stated }, how) => ({
        link_id: linkId,
        object_id: id,
        object_type: type,
        name: optionalExcerpt(object.name),
        how,
        path: excerpt(path),
        operator,
        stated: excerpt(stated),
        pattern: optionalExcerpt(object.pattern),
        valid_until: optionalExcerpt(object.valid_until),
      }));
      await yieldIfDue();
    }
  }
}

/** Asks the index by keys and compares in memory, so that no query on the exchange contains a client's value. */
export async function findMatches(
  db: Db,
  requester: Requester,
  orgId: number,
  pentestId: number,
  { page, page_size, q, kind }: z.output<typeof matchQuery>,
): Promise<MatchReply> {
  const { signal } = requester.request;
  const checked = await checkLinks(db, orgId);
  const anyWorks = checked.some(({ status }) => status === 'working');
  const matcher = await Matcher.of(
    anyWorks ? await loadInventory(readingInTurns(db, requester), pentestId) : new Map(),
  );
  const links: MatchReply['links'] = [];
  for (const { username, created_by, created_at, ceiling, ...link } of checked) {
    if (link.status !== 'working') {
      links.push({ ...link, searched: 0, unreadable: 0 });
      continue;
    }
    const content = reaching(db, collectionAreas(link.collection));
    const reads = readingInTurns(content, requester);
    await indexValues(content, link.collection, signal);
    if (ceiling !== undefined) await assignLevels(content, link.collection, signal);
    const feed = { collectionId: link.collection, ceiling, now: new Date().toISOString() };
    await searchFeed(reads, feed, link.id, matcher);
    links.push({ ...link, ...(await countsOf(content, reads, feed)) });
  }
  const { spellings, host } = readSearchTerm(q ?? '');
  const parts = spellings.map((text) => text.toLowerCase());
  const matched = matcher
    .finish()
    .filter((item) => !kind || kind.includes(item.kind))
    .filter(({ value }) => value === host || parts.some((part) => value.toLowerCase().includes(part)));
  const items = matched.slice((page - 1) * page_size, page * page_size);
  return { items, total: matched.length, page, page_size, links };
}
