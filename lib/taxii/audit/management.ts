import type { MiddlewareHandler } from 'hono';
import { routePath } from 'hono/route';
import { reaching } from '../../db/pieces.ts';
import { transaction } from '../../db/transaction.ts';
import { flag } from '../../formats/input/fields.ts';
import { jsonReadFrom } from '../../http/body.ts';
import type { Db, Sql } from '../../platform/db.ts';
import type { Exchange, TaxiiContext, TaxiiEnv } from '../exchange.ts';
import { EXCHANGE_AREA } from '../pieces.ts';
import { asUuid } from '../uuid.ts';
import { type AuditedCollection, recordEvent } from './record.ts';
import { redact } from './redaction.ts';
import type { AuditedAction } from './replies.ts';

type Fields = Record<string, unknown>;

/** A route that is missing here is recorded all the same, as `management.change`. */
const ACTION_OF_ROUTE: Record<string, AuditedAction> = {
  'POST /api-roots': 'api_root.create',
  'PATCH /api-roots/:root': 'api_root.update',
  'DELETE /api-roots/:root': 'api_root.delete',
  'POST /api-roots/:root/collections': 'collection.create',
  'PATCH /collections/:id': 'collection.update',
  'DELETE /collections/:id': 'collection.delete',
  'POST /collections/:id/prune': 'objects.prune',
  'POST /feeds': 'feed.create',
  'PATCH /feeds/:id': 'feed.update',
  'DELETE /feeds/:id': 'feed.delete',
  'POST /feeds/:id/run': 'feed.run',
  'POST /content/delete': 'content.delete',
  'POST /sync': 'sync',
  'POST /accounts': 'account.create',
  'POST /accounts/import': 'account.import',
  'PATCH /accounts/:username': 'account.update',
  'DELETE /accounts/:username': 'account.delete',
  'PATCH /accounts/:username/permissions': 'account.grant',
  'PUT /accounts/:username/permissions/:collection': 'account.grant',
  'POST /accounts/:username/keys': 'key.create',
  'DELETE /accounts/:username/keys/:id': 'key.revoke',
  'POST /account/password': 'account.password',
};

/** The state of each request that may change something. */
const changes = new WeakMap<TaxiiContext, { exchange: Exchange; isRecorded: boolean }>();

function routeOf(c: TaxiiContext): string {
  return `${c.req.method} ${routePath(c).replace(/^.*\/management/, '')}`;
}

async function collectionOf(
  sql: Sql,
  c: TaxiiContext,
  result: Fields,
): Promise<AuditedCollection | undefined> {
  if (result.api_root_id) return { id: String(result.id), title: String(result.title) };
  const key = routeOf(c).includes('/collections/:id') ? c.req.param('id') : c.req.param('collection');
  return key === undefined ? undefined : collectionByKey(sql, key);
}

async function collectionByKey(sql: Sql, key: string): Promise<AuditedCollection> {
  const id = asUuid(key);
  const [found] = await sql<AuditedCollection[]>`
    select id, title from opentaxii_collection where id = ${id}::uuid`;
  return found ?? { id: id ?? key, title: key };
}

/** Records the request as a change: what its path names, what its body asks for, and what came of it. */
export async function recordChange(
  c: TaxiiContext,
  sql: Sql,
  result: object,
  collection?: AuditedCollection,
  request = jsonReadFrom(c.req.raw) ?? {},
): Promise<void> {
  const change = changes.get(c);
  if (!change) throw new Error('Only a change under /management can be recorded as one');
  const { exchange } = change;
  const route = routeOf(c);
  const action = ACTION_OF_ROUTE[route] ?? 'management.change';
  const { seen, ...requested } = request as Fields;
  const fields = redact({ target: c.req.param(), request: seen ? requested : request, result }) as Fields;
  await recordEvent(sql, exchange.actorOf(c, exchange.changeAuthors.get(c)), {
    action,
    collection: collection ?? (await collectionOf(sql, c, result as Fields)),
    details: action === 'management.change' ? { route, ...fields } : fields,
  });
  change.isRecorded = true;
}

/** One entry for each collection, so that its own audit trail shows who was given access. */
export async function recordGrants(c: TaxiiContext, sql: Sql, permissions: Fields): Promise<void> {
  for (const [key, rights] of Object.entries(permissions))
    await recordChange(c, sql, {}, await collectionByKey(sql, key), { rights });
}

/** Makes a change and records it, in one transaction. */
export function auditedTransaction<Result extends object>(
  c: TaxiiContext,
  db: Db,
  work: (sql: Sql) => Promise<Result>,
): Promise<Result> {
  // Deleting an API root or an account reaches into collections.
  const areas = /^DELETE (?!.*\/keys\/)/.test(routeOf(c)) ? [EXCHANGE_AREA] : [];
  return transaction(reaching(db, areas), async (sql) => {
    const result = await work(sql);
    await recordChange(c, sql, result);
    return result;
  });
}

/** Records each successful change that its route has not recorded, so that none can be forgotten. */
export function recordEveryChange(exchange: Exchange): MiddlewareHandler<TaxiiEnv> {
  return async (c, next) => {
    if (['GET', 'HEAD'].includes(c.req.method)) return next();
    const change = { exchange, isRecorded: false };
    changes.set(c, change);
    await next();
    if (!c.res.ok || change.isRecorded) return;
    const result: Fields = JSON.parse((await c.res.clone().text()) || '{}');
    const { dry_run = result.dry_run } = (jsonReadFrom(c.req.raw) ?? {}) as Fields;
    if (!flag().safeParse(dry_run).data) await recordChange(c, exchange.db, result);
  };
}
