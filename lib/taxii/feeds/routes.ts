import { Hono } from 'hono';
import { z } from 'zod';
import { reaching } from '../../db/pieces.ts';
import { transaction } from '../../db/transaction.ts';
import { flag, integer, line } from '../../formats/input/fields.ts';
import { parseInput } from '../../formats/input/parse.ts';
import { seenField } from '../../formats/input/seen.ts';
import { readJson } from '../../http/body.ts';
import type { Sql } from '../../platform/db.ts';
import { MAX_TITLE_LENGTH } from '../accounts/fields.ts';
import { recordChange } from '../audit/management.ts';
import type { Exchange, TaxiiContext, TaxiiEnv } from '../exchange.ts';
import { EXCHANGE_AREA } from '../pieces.ts';
import { createFeed, deleteFeed, requestRun, updateFeed } from './changes.ts';
import { changesTo, listFeeds, requireFeed } from './feeds.ts';
import { listRefusals } from './refusals.ts';
import { type Feed, type FeedChanges, MAX_INTERVAL_SECS } from './replies.ts';
import { sourceFields } from './source.ts';

const newFeed = z.strictObject({
  ...sourceFields,
  collection: line(MAX_TITLE_LENGTH),
  interval_secs: integer(1, MAX_INTERVAL_SECS).optional(),
  paused: flag().optional(),
});

const feedChanges = newFeed.extend(seenField).partial();

const runRequest = z.strictObject({ from_start: flag().optional() });

export function feedRoutes({ db }: Exchange): Hono<TaxiiEnv> {
  async function change(
    c: TaxiiContext,
    request: FeedChanges | object,
    work: (sql: Sql) => Promise<Feed>,
  ): Promise<Feed> {
    const changed = await transaction(reaching(db, [EXCHANGE_AREA]), async (sql) => {
      const feed = await work(sql);
      // The trail withholds the URL as sent and the other credentials, but would keep a username.
      const { url, username, ...others } = request as FeedChanges;
      const asked = {
        ...others,
        ...(url && { source: feed.url }),
        ...(username !== undefined && { user: username }),
      };
      const collection = { id: feed.collection, title: feed.collection_title };
      await recordChange(c, sql, { id: feed.id, source: feed.url }, collection, asked);
      return feed;
    });
    changesTo(db).unseen = true;
    return changed;
  }

  return new Hono<TaxiiEnv>()
    .get('/', async (c) => c.json({ feeds: await listFeeds(db) }))
    .post('/', async (c) => {
      const body = parseInput(newFeed, await readJson(c.req.raw), 'field');
      return c.json(await change(c, body, (sql) => createFeed(sql, body)), 201);
    })
    .get('/:id', async (c) => {
      const feed = await requireFeed(db, c.req.param('id'));
      return c.json({ ...feed, refusals: await listRefusals(db, feed.id) });
    })
    .patch('/:id', async (c) => {
      const body = parseInput(feedChanges, await readJson(c.req.raw), 'field');
      return c.json(await change(c, body, (sql) => updateFeed(sql, c.req.param('id'), body)));
    })
    .delete('/:id', async (c) => c.json(await change(c, {}, (sql) => deleteFeed(sql, c.req.param('id')))))
    .post('/:id/run', async (c) => {
      const body = parseInput(runRequest, await readJson(c.req.raw), 'field');
      return c.json(await change(c, body, (sql) => requestRun(sql, c.req.param('id'), body.from_start)));
    });
}
