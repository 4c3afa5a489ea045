import { Hono } from 'hono';
import { z } from 'zod';
import { transaction } from '../../db/transaction.ts';
import { readJson } from '../../http/body.ts';
import { flag } from '../../http/fields.ts';
import { parseInput } from '../../http/validation.ts';
import type { Exchange, TaxiiEnv } from '../exchange.ts';
import { createApiRoot, deleteApiRoot, listApiRoots } from '../v2/api-roots.ts';
import { commonFields } from './fields.ts';

const newApiRoot = z.strictObject({
  ...commonFields,
  default: flag().default(false),
  is_public: flag().default(false),
});

export function apiRootRoutes({ db }: Exchange): Hono<TaxiiEnv> {
  return new Hono<TaxiiEnv>()
    .get('/', async (c) => c.json({ api_roots: await listApiRoots(db) }))
    .post('/', async (c) => {
      const root = parseInput(newApiRoot, await readJson(c.req.raw), 'field');
      return c.json(await transaction(db, (sql) => createApiRoot(sql, root)), 201);
    })
    .delete('/:root', async (c) =>
      c.json(await transaction(db, (sql) => deleteApiRoot(sql, c.req.param('root')))),
    );
}
