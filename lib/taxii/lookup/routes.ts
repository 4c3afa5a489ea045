import { Hono } from 'hono';
import { z } from 'zod';
import { parseInput } from '../../formats/input/parse.ts';
import { admitAroundBody, readJson } from '../../http/body.ts';
import type { Exchange, TaxiiEnv } from '../exchange.ts';
import { type CollectionAccess, readableCollections } from '../v2/access.ts';
import { MAX_REQUEST_BYTES, MAX_VALUE_LENGTH, MAX_VALUES } from './limits.ts';
import { lookUp } from './search.ts';

const request = z.strictObject({ values: z.array(z.string().max(MAX_VALUE_LENGTH)).min(1).max(MAX_VALUES) });

/** A POST, so that what an analyst asks about stays out of URLs and their logs. It changes nothing. */
export function lookupRoutes(exchange: Exchange): Hono<TaxiiEnv> {
  return new Hono<TaxiiEnv>().post('/', async (c) => {
    let collections: CollectionAccess[] = [];
    await admitAroundBody(c.req.raw, async () => {
      collections = await readableCollections(exchange, c);
    });
    const { values } = parseInput(request, await readJson(c.req.raw, { bytes: MAX_REQUEST_BYTES }), 'field');
    const requester = exchange.requesterOf(c, collections[0]?.caller);
    return c.json(await lookUp(exchange.db, requester, collections, values), 200, {
      'Cache-Control': 'no-store',
    });
  });
}
