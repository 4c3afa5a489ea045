import { Hono } from 'hono';
import { z } from 'zod';
import { flag } from '../../formats/input/fields.ts';
import { parseInput } from '../../formats/input/parse.ts';
import { seenField } from '../../formats/input/seen.ts';
import { readJson } from '../../http/body.ts';
import { commonFields } from '../accounts/fields.ts';
import { auditedTransaction } from '../audit/management.ts';
import type { Exchange, TaxiiEnv } from '../exchange.ts';
import { createApiRoot, deleteApiRoot, listApiRoots, updateApiRoot } from '../v2/api-roots.ts';
import { listAllCollections, listCollections } from '../v2/collections.ts';
import { describeApiRoot } from './directory-replies.ts';

const newApiRoot = z.strictObject({
  ...commonFields,
  default: flag().default(false),
  is_public: flag().default(false),
  listed_by_id: flag().default(false),
});

const apiRootChanges = z
  .strictObject({
    title: commonFields.title,
    description: commonFields.description,
    default: flag(),
    is_public: flag(),
    listed_by_id: flag(),
    former_slugs: z.array(z.string()),
    ...seenField,
  })
  .partial();

export function apiRootRoutes({ db }: Exchange): Hono<TaxiiEnv> {
  return new Hono<TaxiiEnv>()
    .get('/', async (c) => {
      const [roots, collections] = await Promise.all([listApiRoots(db), listAllCollections(db)]);
      return c.json({ api_roots: roots.map((root) => describeApiRoot(root, collections)) });
    })
    .post('/', async (c) => {
      const root = parseInput(newApiRoot, await readJson(c.req.raw), 'field');
      const created = await auditedTransaction(c, db, (sql) => createApiRoot(sql, root));
      return c.json(describeApiRoot(created, []), 201);
    })
    .patch('/:root', async (c) => {
      const changes = parseInput(apiRootChanges, await readJson(c.req.raw), 'field');
      const root = await auditedTransaction(c, db, (sql) => updateApiRoot(sql, c.req.param('root'), changes));
      return c.json(describeApiRoot(root, await listCollections(db, root.id)));
    })
    .delete('/:root', async (c) =>
      c.json(await auditedTransaction(c, db, (sql) => deleteApiRoot(sql, c.req.param('root')))),
    );
}
