import { Hono } from 'hono';
import { z } from 'zod';
import { readJson } from '../../http/body.ts';
import { flag, line } from '../../http/fields.ts';
import { parseInput } from '../../http/validation.ts';
import type { Exchange, TaxiiContext, TaxiiEnv } from '../exchange.ts';
import { asUuid } from '../uuid.ts';
import { listApiRoots, noSuchApiRoot, pickApiRoot } from '../v2/api-roots.ts';
import { createCollection, listCollections } from '../v2/collections.ts';
import { MAX_TITLE_LENGTH, titleAndDescription } from './fields.ts';

const alias = line(MAX_TITLE_LENGTH)
  .refine(
    (value) => !/[/\\?#%]|^\.\.?$/.test(value),
    'must fit in a URL path: no / \\ ? # or %, and not . or ..',
  )
  .refine((value) => !asUuid(value), 'must not be a UUID');

const newCollection = z.strictObject({
  ...titleAndDescription,
  alias: alias.nullish(),
  is_public: flag().default(false),
  is_public_write: flag().default(false),
});

export function collectionRoutes({ db }: Exchange): Hono<TaxiiEnv> {
  async function rootIdOf(c: TaxiiContext): Promise<string> {
    const name = c.req.param('root') ?? '';
    const root = pickApiRoot(await listApiRoots(db), name);
    if (!root) throw noSuchApiRoot(name);
    return root.id;
  }

  return new Hono<TaxiiEnv>()
    .get('/', async (c) => c.json({ collections: await listCollections(db, await rootIdOf(c)) }))
    .post('/', async (c) => {
      const rootId = await rootIdOf(c);
      const collection = parseInput(newCollection, await readJson(c.req.raw), 'field');
      return c.json(await createCollection(db, rootId, collection), 201);
    });
}
