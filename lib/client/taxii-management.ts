import type { DeletionReply } from '../db/delete-in-batches.ts';
import type { Seen } from '../formats/input/seen.ts';
import type { Account } from '../taxii/accounts/accounts.ts';
import type { AccountKey, IssuedKey, NewKey } from '../taxii/accounts/keys.ts';
import type { Permissions } from '../taxii/accounts/permissions.ts';
import type { ApiRootReply, CollectionReply } from '../taxii/admin/directory-replies.ts';
import type { AccountImportReply, DataCollectionReply } from '../taxii/admin/replies.ts';
import type { AuditPage, AuditQuery, CredentialUse, Poll } from '../taxii/audit/replies.ts';
import type { Feed, FeedChanges, FeedWithRefusals, NewFeed } from '../taxii/feeds/replies.ts';
import { MAX_REQUEST_BYTES, MAX_VALUES } from '../taxii/lookup/limits.ts';
import type { LookupReply } from '../taxii/lookup/replies.ts';
import type { SyncReply } from '../taxii/sync/change.ts';
import type { ApiRootChanges, NewApiRoot } from '../taxii/v2/api-roots.ts';
import type { Collection, CollectionChanges, NewCollection } from '../taxii/v2/collections.ts';
import type { ApiRoot } from '../taxii/v2/root-names.ts';
import { type HttpClient, path } from './http.ts';

export interface ContentDeletion {
  collections: string[];
  begin?: string;
  end?: string;
  with_messages?: boolean;
  dry_run?: boolean;
}

/** Cuts a list of values into requests that the server takes. */
function* lookupBatches(values: string[]): Generator<string[]> {
  let batch: string[] = [];
  let bytes = 0;
  for (const value of values) {
    // Wrapped, so that the sum also covers the commas and the rest of the body.
    const size = new TextEncoder().encode(JSON.stringify({ values: [value] })).length;
    if (batch.length === MAX_VALUES || bytes + size > MAX_REQUEST_BYTES) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(value);
    bytes += size;
  }
  yield batch;
}

/** The routes under `/management`, most of which are for administrators. */
export class TaxiiManagementClient {
  readonly #http: HttpClient;

  constructor(http: HttpClient) {
    this.#http = http;
  }

  listApiRoots(): Promise<ApiRootReply[]> {
    return this.#http.list('/management/api-roots', 'api_roots');
  }

  addApiRoot(json: NewApiRoot): Promise<ApiRootReply> {
    return this.#http.call('POST', '/management/api-roots', { json });
  }

  updateApiRoot(root: string, json: ApiRootChanges): Promise<ApiRootReply> {
    return this.#http.call('PATCH', path`/management/api-roots/${root}`, { json });
  }

  deleteApiRoot(root: string): Promise<ApiRoot> {
    return this.#http.call('DELETE', path`/management/api-roots/${root}`);
  }

  /** The collections of one API root, or of all. */
  listCollections(root?: string): Promise<CollectionReply[]> {
    const within = root === undefined ? '' : path`/api-roots/${root}`;
    return this.#http.list(`/management${within}/collections`, 'collections');
  }

  /** The collections of TAXII 1. */
  listDataCollections(): Promise<DataCollectionReply[]> {
    return this.#http.list('/management/data-collections', 'collections');
  }

  addCollection(root: string, json: NewCollection): Promise<CollectionReply> {
    return this.#http.call('POST', path`/management/api-roots/${root}/collections`, { json });
  }

  updateCollection(id: string, json: CollectionChanges & { seen?: Seen }): Promise<CollectionReply> {
    return this.#http.call('PATCH', path`/management/collections/${id}`, { json });
  }

  deleteCollection(id: string): Promise<Collection> {
    return this.#http.call('DELETE', path`/management/collections/${id}`);
  }

  listFeeds(): Promise<Feed[]> {
    return this.#http.list('/management/feeds', 'feeds');
  }

  getFeed(id: number | string): Promise<FeedWithRefusals> {
    return this.#http.call('GET', path`/management/feeds/${id}`);
  }

  addFeed(json: NewFeed): Promise<Feed> {
    return this.#http.call('POST', '/management/feeds', { json });
  }

  updateFeed(id: number | string, json: FeedChanges & { seen?: Seen }): Promise<Feed> {
    return this.#http.call('PATCH', path`/management/feeds/${id}`, { json });
  }

  deleteFeed(id: number | string): Promise<Feed> {
    return this.#http.call('DELETE', path`/management/feeds/${id}`);
  }

  /** Answers before the run: it is over once the status is not `running`. A paused feed is a 409. */
  runFeed(id: number | string, json: { from_start?: boolean } = {}): Promise<Feed> {
    return this.#http.call('POST', path`/management/feeds/${id}/run`, { json });
  }

  listAccounts(): Promise<Account[]> {
    return this.#http.list('/management/accounts', 'accounts');
  }

  addAccount(json: {
    username: string;
    password: string;
    is_admin?: boolean;
    permissions?: Permissions;
    max_tlp?: string | null;
  }): Promise<Account> {
    return this.#http.call('POST', '/management/accounts', { json });
  }

  updateAccount(
    username: string,
    json: {
      password?: string;
      is_admin?: boolean;
      max_tlp?: string | null;
      suspended?: boolean;
      seen?: Seen;
    },
  ): Promise<Account> {
    return this.#http.call('PATCH', path`/management/accounts/${username}`, { json });
  }

  deleteAccount(username: string): Promise<Account> {
    return this.#http.call('DELETE', path`/management/accounts/${username}`);
  }

  /** Replaces the rights on the given collections, and leaves the others. */
  setRights(username: string, permissions: Permissions, seen?: Seen): Promise<Account> {
    return this.#http.call('PATCH', path`/management/accounts/${username}/permissions`, {
      json: { permissions, seen },
    });
  }

  changeOwnPassword(json: { current_password: string; new_password: string }): Promise<Account> {
    return this.#http.call('POST', '/management/account/password', { json });
  }

  listKeys(username: string): Promise<AccountKey[]> {
    return this.#http.list(path`/management/accounts/${username}/keys`, 'keys');
  }

  addKey(username: string, json: NewKey): Promise<IssuedKey> {
    return this.#http.call('POST', path`/management/accounts/${username}/keys`, { json });
  }

  revokeKey(username: string, id: number | string): Promise<AccountKey> {
    return this.#http.call('DELETE', path`/management/accounts/${username}/keys/${id}`);
  }

  importAccounts(json: { accounts: object[] }): Promise<AccountImportReply> {
    return this.#http.call('POST', '/management/accounts/import', { json });
  }

  sync(
    yaml: BodyInit,
    query: { dry_run: boolean; force_delete: boolean; overwrite: boolean },
  ): Promise<SyncReply> {
    const headers = { 'Content-Type': 'application/yaml' };
    return this.#http.call('POST', '/management/sync', { body: yaml, query, headers });
  }

  /** For any caller, and any number of values. */
  async lookUp(all: string[]): Promise<LookupReply> {
    const whole: LookupReply = { collections_searched: 0, results: [] };
    for (const values of lookupBatches(all)) {
      const reply = await this.#http.call<LookupReply>('POST', '/management/lookup', { json: { values } });
      whole.collections_searched = reply.collections_searched;
      whole.results.push(...reply.results);
    }
    return whole;
  }

  readAudit(query: AuditQuery = {}): Promise<AuditPage> {
    return this.#http.call('GET', '/management/audit', { query: { ...query } });
  }

  listPolls(query: Pick<AuditQuery, 'account' | 'collection'> = {}): Promise<Poll[]> {
    return this.#http.list('/management/audit/polls', 'polls', { query });
  }

  listCredentialUses(query: Pick<AuditQuery, 'account'> = {}): Promise<CredentialUse[]> {
    return this.#http.list('/management/audit/credentials', 'credentials', { query });
  }

  /** Yields the number deleted so far, after each batch. */
  deleteContent(json: ContentDeletion): AsyncGenerator<number> {
    return this.#deleteInBatches('/management/content/delete', json);
  }

  /** Yields the number deleted so far, after each batch. */
  pruneObjects(id: string, json: { added_before: string; dry_run?: boolean }): AsyncGenerator<number> {
    return this.#deleteInBatches(path`/management/collections/${id}/prune`, json);
  }

  async *#deleteInBatches(target: string, json: object): AsyncGenerator<number> {
    for (let total = 0, more = true; more; ) {
      const reply = await this.#http.call<DeletionReply>('POST', target, { json });
      total += reply.deleted;
      more = reply.more;
      yield total;
    }
  }
}
