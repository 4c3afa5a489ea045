import {
  type BlocklistFormat,
  type BlocklistKind,
  LEFT_OUT_HEADER,
  LISTED_HEADER,
} from '../taxii/blocklist/kinds.ts';
import type { StatusItem } from '../taxii/v2/statuses.ts';
import { type HttpClient, path } from './http.ts';

const TAXII = 'application/taxii+json;version=2.1';
const headers = { Accept: TAXII };

/** A root by UUID, slug or `default`, and a collection in it by UUID or alias. */
export interface CollectionAddress {
  root: string;
  collection: string;
}

export interface CollectionResource {
  id: string;
  title: string;
  description?: string;
  alias?: string;
  can_read: boolean;
  can_write: boolean;
}

export interface StatusResource {
  success_count: number;
  failure_count: number;
  /** Some servers answer before they have stored everything. */
  pending_count?: number;
  failures?: StatusItem[];
}

export interface ObjectQuery {
  added_after?: string;
  next?: string;
  limit?: number;
  [field: `match[${string}]`]: string | undefined;
}

export interface Blocklist {
  listed: number;
  leftOut: number;
  content: AsyncGenerator<Uint8Array>;
}

function pathOf({ root, collection }: CollectionAddress): string {
  return path`/taxii2/${root}/collections/${collection}/`;
}

/** A collection to post to. */
export interface Destination {
  root(): Promise<{ max_content_length?: number }>;
  addObjects(envelope: BodyInit): Promise<StatusResource>;
}

/** `objectsPath` ends in `/collections/ID/objects/`, and may be on any TAXII 2.1 server. */
export function destinationAt(
  http: HttpClient,
  objectsPath: string,
  query?: Record<string, string>,
): Destination {
  const rootPath = objectsPath.replace(/collections\/[^/]+\/objects\/$/, '');
  return {
    root: () => http.call('GET', rootPath, { headers, query }),
    addObjects: (body) =>
      http.call('POST', objectsPath, { body, query, headers: { ...headers, 'Content-Type': TAXII } }),
  };
}

/** TAXII 2.1. Objects pass as bytes, because parsing them would change large numbers. */
export class Taxii2Client {
  readonly #http: HttpClient;

  constructor(http: HttpClient) {
    this.#http = http;
  }

  /** Names, not URLs: the server may know itself by an address that the caller cannot reach. */
  async rootNames(): Promise<string[]> {
    const { api_roots = [] } = await this.#http.call<{ api_roots?: string[] }>('GET', '/taxii2/', {
      headers,
    });
    return api_roots.flatMap((url) => /([^/]+)\/?$/.exec(url)?.[1] ?? []);
  }

  root(name: string): Promise<{ title: string; max_content_length: number }> {
    return this.#http.call('GET', path`/taxii2/${name}/`, { headers });
  }

  async collections(root: string): Promise<CollectionResource[]> {
    const target = path`/taxii2/${root}/collections/`;
    const reply = await this.#http.call<{ collections?: CollectionResource[] }>('GET', target, { headers });
    return reply.collections ?? [];
  }

  collection(address: CollectionAddress): Promise<CollectionResource> {
    return this.#http.call('GET', pathOf(address), { headers });
  }

  destination(address: CollectionAddress): Destination {
    return destinationAt(this.#http, `${pathOf(address)}objects/`);
  }

  /** One page, as the bytes of an envelope. */
  objectPage(address: CollectionAddress, query: ObjectQuery): AsyncGenerator<Uint8Array> {
    return this.#http.stream(`${pathOf(address)}objects/`, { headers, query: { ...query } });
  }

  async blocklist(
    address: CollectionAddress,
    format: BlocklistFormat,
    query: ObjectQuery & { kind: BlocklistKind },
  ): Promise<Blocklist> {
    const response = await this.#http.send('GET', `${pathOf(address)}blocklist.${format}`, {
      headers: { Accept: '*/*' },
      query: { ...query },
    });
    return {
      listed: Number(response.headers.get(LISTED_HEADER)),
      leftOut: Number(response.headers.get(LEFT_OUT_HEADER)),
      content: this.#http.chunksOf(response),
    };
  }
}
