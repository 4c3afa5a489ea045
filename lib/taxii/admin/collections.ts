import { Hono } from 'hono';
import { z } from 'zod';
import { BATCH_ROWS, type DeletionReply, deleteInBatches } from '../../db/delete-in-batches.ts';
import { preferIndexOrder } from '../../db/planner.ts';
import { flag, line } from '../../formats/input/fields.ts';
import { parseInput } from '../../formats/input/parse.ts';
import { checkedChanges, seenField } from '../../formats/input/seen.ts';
import { readJson } from '../../http/body.ts';
import type { Db, Sql } from '../../platform/db.ts';
import { commonFields, instant, MAX_TITLE_LENGTH, maxTlp } from '../accounts/fields.ts';
import { auditedTransaction, recordChange } from '../audit/management.ts';
import type { Exchange, TaxiiEnv } from '../exchange.ts';
import { changesTo } from '../feeds/feeds.ts';
import { asUuid } from '../uuid.ts';
import { listApiRoots, requireApiRoot } from '../v2/api-roots.ts';
import {
  createCollection,
  listAllCollections,
  listCollections,
  requireCollection,
  updateCollection,
} from '../v2/collections.ts';
import { deleteCollection } from '../v2/delete-collection.ts';
import { versionsOf } from '../v2/selection.ts';
import { inStretches } from '../v2/stretches.ts';
import { writeCollection } from '../v2/write-lock.ts';
import { describeCollection } from './directory-replies.ts';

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
  hidden: flag().default(false),
  max_tlp: maxTlp.optional(),
});

const collectionChanges = newCollection
  .omit({ id: true })
  .extend({ is_public: flag(), is_public_write: flag(), hidden: flag(), ...seenField })
  .partial();

const pruning = z.strictObject({ added_before: instant, dry_run: flag().default(false) });

export function collectionRoutes({ db }: Exchange): Hono<TaxiiEnv> {
  return new Hono<TaxiiEnv>()
    .get('/api-roots/:root/collections', async (c) => {
      const root = await requireApiRoot(db, c.req.param('root'));
      const collections = await listCollections(db, root.id);
      return c.json({ collections: collections.map((each) => describeCollection(each, [root])) });
    })
    .post('/api-roots/:root/collections', async (c) => {
      const root = await requireApiRoot(db, c.req.param('root'));
      const collection = parseInput(newCollection, await readJson(c.req.raw), 'field');
      const created = await auditedTransaction(c, db, (sql) => createCollection(sql, root.id, collection));
      return c.json(describeCollection(created, [root]), 201);
    })
    .get('/collections', async (c) => {
      const [roots, collections] = await Promise.all([listApiRoots(db), listAllCollections(db)]);
      return c.json({ collections: collections.map((each) => describeCollection(each, roots)) });
    })
    .patch('/collections/:id', async (c) => {
      const { id } = await requireCollection(db, c.req.param('id'));
      const body = parseInput(collectionChanges, await readJson(c.req.raw), 'field');
      const collection = await writeCollection(db, id, async ({ sql }) => {
        const changes = await checkedChanges(body, () => requireCollection(sql, id));
        const updated = await updateCollection(sql, id, changes);
        await recordChange(c, sql, updated);
        return updated;
      });
      return c.json(describeCollection(collection, await listApiRoots(db)));
    })
    .delete('/collections/:id', async (c) => {
      const collection = await requireCollection(db, c.req.param('id'));
      await deleteCollection(db, collection.id, (sql) => recordChange(c, sql, collection));
      // Its feeds went with it.
      changesTo(db).unseen = true;
      return c.json(collection);
    })
    .post('/collections/:id/prune', async (c) => {
      const { id } = await requireCollection(db, c.req.param('id'));
      const { added_before, dry_run } = parseInput(pruning, await readJson(c.req.raw), 'field');
      return c.json(
        await pruneObjects(db, id, added_before, dry_run, (sql, batch) => recordChange(c, sql, batch)),
      );
    });
}

/** Removes the object versions that arrived before an instant, oldest first. */
async function pruneObjects(
  db: Db,
  collectionId: string,
  addedBefore: string,
  dryRun: boolean,
  record: (sql: Sql, batch: { deleted: number }) => Promise<void>,
): Promise<DeletionReply> {
  const before = db`${addedBefore}::text::timestamp`;
  // A version stays while an older one does, which would become the latest and undo a revocation or a marking.
  const oldRows = db`
    opentaxii_stixobject o where collection_id = ${collectionId} and date_added < ${before}
      and (
        select true from ${versionsOf(db, collectionId, db`o.id`)} and n.version < o.version and n.date_added >= ${before}
        order by n.id, n.version limit 1) is null`;
  if (dryRun) {
    let deleted = 0;
    await inStretches(db, collectionId, db`date_added < ${before}`, async (stretch) => {
      const [, [{ count }]] = await db.batch([
        preferIndexOrder(db),
        db<[{ count: number }]>`
          select count(*) from (select from ${oldRows} and ${stretch} order by date_added, id, version) old`,
      ]);
      deleted += count;
    });
    return { deleted, more: false };
  }
  // `writeCollection` raises `last_date_added`, so a deleted row's date is never used again.
  return deleteInBatches([collectionId], (id) =>
    writeCollection(db, id, async ({ sql }) => {
      const { count } = await sql`
        delete from opentaxii_stixobject where pk = any(array(
          select pk from ${oldRows} order by date_added, id, version limit ${BATCH_ROWS}))`;
      if (count > 0) await record(sql, { deleted: count });
      return count;
    }),
  );
}
