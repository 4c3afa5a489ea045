import { Hono } from 'hono';
import { z } from 'zod';
import { flag } from '../../formats/input/fields.ts';
import { parseInput } from '../../formats/input/parse.ts';
import { charsetOf, readBody, readJson } from '../../http/body.ts';
import { collectionKey, instant } from '../accounts/fields.ts';
import { recordChange } from '../audit/management.ts';
import type { Exchange, TaxiiEnv } from '../exchange.ts';
import { MAX_SYNC_BYTES, readSyncFile } from '../sync/file.ts';
import { synchronise } from '../sync/synchronise.ts';
import { type DataCollection, listDataCollections } from '../v1/collections.ts';
import { deleteContent } from '../v1/delete-content.ts';
import { listServices, type Service } from '../v1/services.ts';
import type { DataCollectionReply, ServiceReply } from './replies.ts';

const MAX_NAMED_COLLECTIONS = 1000;

const contentDeletion = z
  .strictObject({
    collections: z.array(collectionKey).min(1).max(MAX_NAMED_COLLECTIONS),
    begin: instant.nullish(),
    end: instant.nullish(),
    with_messages: flag().default(false),
    dry_run: flag().default(false),
  })
  .refine(({ begin, end }) => !begin || !end || begin < end, {
    path: ['end'],
    error: 'must be later than begin',
  });

const syncOptions = z.strictObject({
  dry_run: flag().default(false),
  force_delete: flag().default(false),
  overwrite: flag().default(false),
});

function serviceReply({ id, type, address, description, available, ...service }: Service): ServiceReply {
  const authentication_required = service.authenticationRequired ?? true;
  return { id, type, address, description: description ?? null, available, authentication_required };
}

function dataCollectionReply(collection: DataCollection): DataCollectionReply {
  const { acceptAllContent, supportedContent, serviceIds, ...same } = collection;
  return {
    ...same,
    accept_all_content: acceptAllContent,
    supported_content: supportedContent,
    service_ids: serviceIds,
  };
}

export function taxii1AdminRoutes(exchange: Exchange): Hono<TaxiiEnv> {
  const { db } = exchange;
  return new Hono<TaxiiEnv>()
    .get('/services', async (c) => c.json({ services: (await listServices(db)).map(serviceReply) }))
    .get('/data-collections', async (c) =>
      c.json({ collections: (await listDataCollections(db)).map(dataCollectionReply) }),
    )
    .post('/content/delete', async (c) => {
      const deletion = parseInput(contentDeletion, await readJson(c.req.raw), 'field');
      return c.json(
        await deleteContent(db, deletion, (sql, batch, from) => recordChange(c, sql, batch, from)),
      );
    })
    .post('/sync', async (c) => {
      const { dry_run, force_delete, overwrite } = parseInput(syncOptions, c.req.query(), 'parameter');
      const file = readSyncFile(await readBody(c.req.raw, { bytes: MAX_SYNC_BYTES }), charsetOf(c.req.raw));
      if (force_delete) file.collections_not_in_config = 'delete';
      const options = { dryRun: dry_run, overwrite };
      return c.json(await synchronise(exchange, file, options, (sql, reply) => recordChange(c, sql, reply)));
    });
}
