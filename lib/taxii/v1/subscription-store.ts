import { reaching } from '../../db/pieces.ts';
import { lock, transaction } from '../../db/transaction.ts';
import type { Sql } from '../../platform/db.ts';
import type { Account } from '../accounts/accounts.ts';
import { type AuditEvent, auditedByName, recordEvent } from '../audit/record.ts';
import { storedBindings, toBindings } from './bindings.ts';
import type { ServiceAccess } from './call.ts';
import type { DataCollection } from './collections.ts';
import { newId } from './identifiers.ts';
import type { PollParameters } from './parameters.ts';
import { StatusError } from './status.ts';
import { asRecord, parseStored } from './stored-json.ts';

/** Of one account in one collection, not counting ended ones. */
const MAX_SUBSCRIPTIONS = 100;

export interface Subscription extends PollParameters {
  id: string;
  status: 'ACTIVE' | 'PAUSED' | 'UNSUBSCRIBED';
}

type SubscriptionRow = Pick<Subscription, 'id' | 'status'> & { params: string | null };

function toSubscription({ id, status, params }: SubscriptionRow): Subscription {
  const { response_type, content_bindings } = asRecord(parseStored(params));
  return {
    id,
    status,
    responseType: response_type === 'COUNT_ONLY' ? 'COUNT_ONLY' : 'FULL',
    // OpenTAXII keeps this JSON as a string inside the other.
    bindings: toBindings(
      typeof content_bindings === 'string' ? parseStored(content_bindings) : content_bindings,
    ),
  };
}

/** The caller's subscriptions, or the one with this id. Those without an owner belong to every reader. */
export async function findSubscriptions(
  sql: Sql,
  collectionId: number,
  caller: Account | undefined,
  id?: string,
): Promise<Subscription[]> {
  const rows = await sql<SubscriptionRow[]>`
    select id, params,
      case when upper(status) in ('PAUSED', 'UNSUBSCRIBED') then upper(status) else 'ACTIVE' end as status
    from subscriptions
    where collection_id = ${collectionId} and (account_id is null or account_id = ${caller?.id ?? null})
      and ${id === undefined ? sql`true` : sql`id = ${id}`}
    order by date_created, id`;
  return rows.map(toSubscription);
}

function changeOf(collection: DataCollection, id: string, status: Subscription['status']): AuditEvent {
  return {
    action: 'subscription.change',
    collection: auditedByName(collection),
    details: { subscription_id: id, status },
  };
}

/** Repeating a request returns the subscription that the caller already has. */
export function subscribe(
  { db, account, service, actor }: ServiceAccess,
  collection: DataCollection,
  wanted: PollParameters,
): Promise<Subscription> {
  const params = JSON.stringify({
    response_type: wanted.responseType,
    content_bindings: storedBindings(wanted.bindings),
  });
  const collectionId = collection.id;
  const accountId = account?.id ?? null;
  return transaction(reaching(db, []), async (sql) => {
    await lock(sql, `subscriptions of ${collectionId}`);
    const held = await sql<SubscriptionRow[]>`
      select id, status, params from subscriptions
      where collection_id = ${collectionId} and account_id is not distinct from ${accountId}::int
        and status in ('ACTIVE', 'PAUSED')`;
    const existing = held.find((row) => row.params === params);
    if (existing) return toSubscription(existing);
    if (held.length >= MAX_SUBSCRIPTIONS)
      throw new StatusError(
        'DENIED',
        `A caller may have at most ${MAX_SUBSCRIPTIONS} subscriptions to a collection`,
      );
    const id = newId();
    await sql`
      insert into subscriptions (id, date_created, collection_id, params, status, service_id, account_id)
      values (${id}, now(), ${collectionId}, ${params}, 'ACTIVE', ${service.id}, ${accountId})`;
    await recordEvent(sql, actor, changeOf(collection, id, 'ACTIVE'));
    return { ...wanted, id, status: 'ACTIVE' };
  });
}

/** An ended subscription stays ended. */
export function setStatus(
  { db, actor }: ServiceAccess,
  collection: DataCollection,
  id: string,
  status: Subscription['status'],
): Promise<void> {
  return transaction(reaching(db, []), async (sql) => {
    const { count } = await sql`
      update subscriptions set status = ${status} where id = ${id} and status is distinct from 'UNSUBSCRIBED'`;
    if (count > 0) await recordEvent(sql, actor, changeOf(collection, id, status));
  });
}
