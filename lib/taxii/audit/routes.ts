import { Hono } from 'hono';
import { z } from 'zod';
import { inSteps } from '../../db/long-reads.ts';
import { preferIndexOrder } from '../../db/planner.ts';
import { integer, text, word } from '../../formats/input/fields.ts';
import { parseInput } from '../../formats/input/parse.ts';
import { readingInTurns } from '../../http/read-turns.ts';
import type { Sql } from '../../platform/db.ts';
import { collectionKey, instant, MAX_USERNAME_LENGTH } from '../accounts/fields.ts';
import type { Exchange, TaxiiEnv } from '../exchange.ts';
import { asUuid } from '../uuid.ts';
import { listCredentialUses } from './credential-uses.ts';
import { listPolls } from './polls.ts';
import { ACTIONS, type AuditEntry, type AuditPage } from './replies.ts';

const MAX_PAGE_ENTRIES = 1000;
const ROWS_AT_ONCE = 20_000;
const MAX_POLLS_BESIDE_ENTRIES = 1000;

const byAccount = z.strictObject({ account: text(MAX_USERNAME_LENGTH).optional() });
const byCollection = byAccount.extend({
  collection: collectionKey.transform((key) => asUuid(key) ?? key).optional(),
});

/** The time and the id of the last entry of a page. */
const cursor = z.string().transform((given, context) => {
  const [at, id] = given.split('_');
  const position = z.object({ at: instant, id: integer(0, Number.MAX_SAFE_INTEGER) }).safeParse({ at, id });
  if (!position.success) context.addIssue('must be the next of an earlier page');
  return position.data;
});

const entryQuery = byCollection.extend({
  action: word(ACTIONS).optional(),
  since: instant.optional(),
  until: instant.optional(),
  limit: integer(1, MAX_PAGE_ENTRIES).default(100),
  cursor: cursor.optional(),
});

type EntryQuery = z.output<typeof entryQuery>;
type Row = Omit<AuditEntry, 'details'> & { details: string };

/** Up to `wanted` rows, newest first. An index answers one filter, and the others are tried on a stretch at a time. */
async function selectRows(sql: Sql, query: EntryQuery, wanted: number): Promise<Row[]> {
  const { account, collection, action, since, until } = query;
  const [indexed = sql`true`, ...others] = [
    ...(account === undefined ? [] : [sql`username = ${account}`]),
    ...(collection === undefined ? [] : [sql`collection_id = ${collection}`]),
    ...(action ? [sql`action = ${action}`] : []),
  ];
  const found: Row[] = [];
  let last = query.cursor;
  await inSteps(sql, ROWS_AT_ONCE, async (size) => {
    // The stretch's last row comes too, to tell where the next one starts.
    const [, rows] = await sql.batch([
      preferIndexOrder(sql),
      sql<(Row & { matches: boolean | null; ends: boolean })[]>`
        select * from (
          select *, (${sql`and`.join([sql`true`, ...others])}) as matches,
            row_number() over (order by at desc, id desc) = ${size} as ends
          from parapet_audit where ${indexed}
            ${since ? sql`and at >= ${since}::text::timestamptz` : sql``}
            ${until ? sql`and at < ${until}::text::timestamptz` : sql``}
            ${last ? sql`and (at, id) < (${last.at}::text::timestamptz, ${last.id}::bigint)` : sql``}
          order by at desc, id desc limit ${size}) stretch
        where matches or ends order by at desc, id desc limit ${wanted - found.length}`,
    ]);
    for (const { matches, ends, ...row } of rows) if (matches) found.push(row);
    last = rows.find(({ ends }) => ends);
    return last !== undefined && found.length < wanted;
  });
  return found;
}

async function readEntries(sql: Sql, query: EntryQuery, showsIds: boolean): Promise<AuditPage> {
  const { limit } = query;
  const rows = await selectRows(sql, query, limit + 1);
  const entries = rows.slice(0, limit).map((row) => {
    const details = JSON.parse(row.details);
    // An object may have been deleted or marked more strictly since, so no id is known to be safe.
    return { ...row, details: showsIds ? details : { ...details, objects: undefined } };
  });
  const end = rows.length > limit ? entries.at(-1) : undefined;
  return { entries, next: end ? `${end.at}_${end.id}` : null };
}

export function auditRoutes(exchange: Exchange): Hono<TaxiiEnv> {
  const { db, activity } = exchange;
  return new Hono<TaxiiEnv>()
    .get('/', async (c) => {
      const query = parseInput(entryQuery, c.req.query(), 'parameter');
      const caller = await exchange.callerOf(c);
      await activity.flush();
      const sql = readingInTurns(db, exchange.requesterOf(c, caller));
      const page = await readEntries(sql, query, caller?.max_tlp === null);
      if (query.cursor) return c.json(page);
      const { account, collection } = query;
      const polls = await listPolls(db, { account, collection, limit: MAX_POLLS_BESIDE_ENTRIES });
      return c.json({ ...page, polls });
    })
    .get('/polls', async (c) => {
      const query = parseInput(byCollection, c.req.query(), 'parameter');
      await activity.flush();
      return c.json({ polls: await listPolls(db, query) });
    })
    .get('/credentials', async (c) => {
      const query = parseInput(byAccount, c.req.query(), 'parameter');
      await activity.flush();
      return c.json({ credentials: await listCredentialUses(db, query) });
    });
}
