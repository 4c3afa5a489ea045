import type { Fragment, Sql } from '../../platform/db.ts';
import type { Account } from '../accounts/accounts.ts';
import type { Actor, AuditedAction, AuditedProtocol } from './replies.ts';

export interface AuditedCollection {
  id: string;
  title: string;
}

export interface AuditEvent {
  action: AuditedAction;
  collection?: AuditedCollection | undefined;
  /** Object ids go only under `objects`, which is hidden from readers with a TLP limit. */
  details: Record<string, unknown>;
  /** Set when the event is recorded later than it happened. */
  at?: string;
}

export function toActor(
  account: Account | undefined,
  address: string | null,
  protocol: AuditedProtocol,
): Actor {
  return {
    account_id: account?.id ?? null,
    // OpenTAXII's table lets an account have no name.
    username: account ? (account.username ?? '') : 'anonymous',
    key_name: account?.key?.name ?? null,
    address,
    protocol,
  };
}

/** A TAXII 1 collection is identified by its name. */
export function auditedByName({ name }: { name: string }): AuditedCollection {
  return { id: name, title: name };
}

/** Appends to the trail. Give it the transaction of the write, so that both happen or neither. */
export function recordEvent(sql: Sql, actor: Actor, event: AuditEvent): Fragment {
  return sql`
    insert into parapet_audit (
      at, account_id, username, key_name, address, protocol, action, collection_id, collection_title, details)
    values (
      coalesce(${event.at ?? null}::text::timestamptz, clock_timestamp()), ${actor.account_id}, ${actor.username},
      ${actor.key_name}, ${actor.address}, ${actor.protocol}, ${event.action}, ${event.collection?.id ?? null},
      ${event.collection?.title ?? null}, ${JSON.stringify(event.details)})`;
}
