import type { z } from 'zod';
import { createYielder } from '../core/time-slices.ts';
import type { Db, Sql } from '../platform/db.ts';
import { PatternError } from '../taxii/patterns/tokens.ts';
import { assignLevels } from '../taxii/v2/assign-levels.ts';
import { readSearchTerm } from '../tracker/values/search-term.ts';
import { loadInventory } from './inventory.ts';
import { checkLinks } from './links.ts';
import { Matcher } from './matcher.ts';
import { isCurrent, isProperties, mentionsIn, SEARCHED_TYPES } from './mentions.ts';
import type { MatchReply, matchQuery } from './schemas.ts';
import { type FeedObject, latestObjects } from './stored-objects.ts';

const MAX_QUOTED_LENGTH = 500;

type SearchedLink = MatchReply['links'][number];

function excerpt(text: string): string {
  return text.length > MAX_QUOTED_LENGTH
    ? `${text.slice(0, MAX_QUOTED_LENGTH).replace(/\p{Cs}$/u, '')}…`
    : text;
}

function optionalExcerpt(value: unknown): string | null {
  return typeof value === 'string' ? excerpt(value) : null;
}

function searchObject(
  { id, type, json }: FeedObject,
  link: SearchedLink,
  matcher: Matcher,
  now: number,
): void {
  const object: unknown = JSON.parse(json ?? 'null');
  if (!isProperties(object) || !isCurrent(object, now)) return;
  try {
    const mentions = mentionsIn(type, object);
    if (!mentions) return;
    link.searched++;
    matcher.add(mentions, ({ path, operator, stated }, how) => ({
      link_id: link.id,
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
  } catch (error) {
    if (!(error instanceof PatternError)) throw error;
    link.unreadable++;
  }
}

/** Reads the collections and compares in memory, so that no query on the exchange contains a client's value. */
export async function findMatches(
  sql: Sql,
  orgId: number,
  pentestId: number,
  { page, page_size, q, kind }: z.output<typeof matchQuery>,
): Promise<MatchReply> {
  const checked = await checkLinks(sql, orgId);
  const links = checked.map(
    ({ username, created_by, created_at, ceiling, ...link }): SearchedLink => ({
      ...link,
      searched: 0,
      unreadable: 0,
    }),
  );
  const working = links.filter(({ status }) => status === 'working');
  const matcher = new Matcher(working.length > 0 ? await loadInventory(sql, pentestId) : new Map());
  const yieldIfDue = createYielder();
  const now = Date.now();
  for (const link of working) {
    const { ceiling } = checked[links.indexOf(link)] ?? {};
    for await (const batch of latestObjects(sql, link.collection, SEARCHED_TYPES, ceiling)) {
      for (const object of batch) {
        searchObject(object, link, matcher, now);
        const pause = yieldIfDue();
        if (pause) await pause;
      }
    }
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

/** Rows that another program stored are hidden from a limited account until they have a level. */
export async function assignLinkedLevels(db: Db, orgId: number): Promise<void> {
  for (const { collection, ceiling } of await checkLinks(db, orgId))
    if (ceiling !== undefined) await assignLevels(db, collection);
}
