export type AuditedProtocol = 'taxii2' | 'taxii1' | 'management';

export const ACTIONS = [
  'objects.post',
  'objects.delete',
  'objects.prune',
  'inbox.push',
  'content.delete',
  'subscription.change',
  'sign_in',
  'sign_in.failed',
  'account.create',
  'account.update',
  'account.delete',
  'account.grant',
  'account.import',
  'account.password',
  'key.create',
  'key.revoke',
  'api_root.create',
  'api_root.update',
  'api_root.delete',
  'collection.create',
  'collection.update',
  'collection.delete',
  'feed.create',
  'feed.update',
  'feed.delete',
  'feed.run',
  'feed.store',
  'sync',
  'management.change',
] as const;

export type AuditedAction = (typeof ACTIONS)[number];

/** Who acted, and how. Names are copied, so that they outlive the account and the key. */
export interface Actor {
  /** Null for a caller without credentials. */
  account_id: number | null;
  username: string;
  key_name: string | null;
  address: string | null;
  protocol: AuditedProtocol;
}

export interface AuditEntry extends Actor {
  id: number;
  at: string;
  action: AuditedAction;
  /** A TAXII 2 UUID or a TAXII 1 name, as in permissions. */
  collection_id: string | null;
  collection_title: string | null;
  details: Record<string, unknown>;
}

/** One account's reads of one collection. The key and the address are those of the last. */
export interface Poll extends Actor {
  collection_id: string;
  collection_title: string;
  last_polled_at: string;
  /** Objects or content blocks. */
  last_taken: number;
  total_requests: number;
  total_taken: number;
}

/** The last request that an account made with one of its credentials. */
export interface CredentialUse extends Actor {
  credential: 'password' | 'token' | 'key';
  last_used_at: string;
}

export interface AuditPage {
  entries: AuditEntry[];
  /** The `cursor` of the following page. */
  next: string | null;
  /** On the first page only. */
  polls?: Poll[];
}

export interface AuditQuery {
  account?: string;
  collection?: string;
  action?: string;
  since?: string;
  until?: string;
  limit?: number;
  cursor?: string;
}
