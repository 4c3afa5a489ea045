import { Hono } from 'hono';
import { z } from 'zod';
import { readJson } from '../../http/body.ts';
import { flag, line } from '../../http/fields.ts';
import { parseInput } from '../../http/validation.ts';
import { revokeEverywhere } from '../accounts/permissions.ts';
import type { Exchange, TaxiiEnv } from '../exchange.ts';
import { asUuid } from '../uuid.ts';
import { requireApiRoot } from '../v2/api-roots.ts';
import {
  createCollection,
  listAllCollections,
  listCollections,
  requireCollection,
} from '../v2/collections.ts';
import { writeCollection } from '../v2/write-lock.ts';
import { commonFields, instant, MAX_TITLE_LENGTH } from './fields.ts';
import { pruneObjects } from './prune-objects.ts';

const alias = line(MAX_TITLE_LENGTH)
  .refine(
    (value) => !/[/\\?#%]|^\.\.?$/.test(value),
    'must fit in a URL path: no / \\ ? # or %, and not . or ..',
  )
  .refine((value) => !asUuid(value), 'must not be a UUID');

const newCollection = z.strictObject({
  ...commonFields,
  alias: alias.nullish(),
  is_public: flag().default(false),
  is_public_write: flag().default(false),
});

const pruning = z.strictObject({ added_before: instant, dry_run: flag().default(false) });

export function collectionRoutes({ db }: Exchange): Hono<TaxiiEnv> {
  return new Hono<TaxiiEnv>()
    .get('/api-roots/:root/collections', async (c) => {
      const root = await requireApiRoot(db, c.req.param('root'));
      return c.json({ collections: await listCollections(db, root.id) });
    })
    .post('/api-roots/:root/collections', async (c) => {
      const root = await requireApiRoot(db, c.req.param('root'));
      const collection = parseInput(newCollection, await readJson(c.req.raw), 'field');
      return c.json(await createCollection(db, root.id, collection), 201);
    })
    .get('/collections', async (c) => c.json({ collections: await listAllCollections(db) }))
    .delete('/collections/:id', async (c) => {
      const collection = await requireCollection(db, c.req.param('id'));
      await writeCollection(db, collection.id, async ({ sql }) => {
        await sql`delete from opentaxii_collection where id = ${collection.id}`;
        await revokeEverywhere(sql, [collection.id]);
      });
      return c.json(collection);
    })
    .post('/collections/:id/prune', async (c) => {
      const { id } = await requireCollection(db, c.req.param('id'));
      const { added_before, dry_run } = parseInput(pruning, await readJson(c.req.raw), 'field');
      return c.json(await pruneObjects(db, id, added_before, dry_run));
    });
}
