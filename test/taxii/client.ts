import { randomUUID, scryptSync } from 'node:crypto';
import { expect } from 'vitest';
import { type ServerOptions, useServer } from '../support/server.ts';

export const TAXII = 'application/taxii+json;version=2.1';
export const INSTANT = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z$/;
export const UUID = /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/;

export function basic(username: string, password: string) {
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}

/** A hash in OpenTAXII's form that is quick to check. */
export function cheapHash(password: string) {
  return `scrypt:16:8:1$salt$${scryptSync(password, 'salt', 64, { N: 16, r: 8, p: 1 }).toString('hex')}`;
}

/** OpenTAXII's accounts table with one administrator. Having an account also stops the seeding. */
export const ADMIN_SQL = `
  create table if not exists accounts (
    id serial primary key, username varchar(256) unique, password_hash varchar(256), is_admin boolean,
    _permissions text not null);
  insert into accounts (username, password_hash, is_admin, _permissions)
  values ('admin', '${cheapHash('admin-pass')}', true, '{}');`;

/** Calls a server as one caller. */
export function clientOf(server: { url: string }, authorization?: string) {
  async function send(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
    const isRaw = typeof body === 'string' || body instanceof Uint8Array || body instanceof ReadableStream;
    const response = await fetch(server.url + path, {
      method,
      body: isRaw ? body : JSON.stringify(body),
      duplex: 'half',
      headers: {
        Accept: TAXII,
        'Content-Type': path.startsWith('/management') ? 'application/json' : TAXII,
        ...(authorization && { Authorization: authorization }),
        ...headers,
      },
    } as RequestInit);
    const text = await response.text();
    if (path.startsWith('/taxii2')) expect(response.headers.get('Content-Type')).toBe(TAXII);
    return { status: response.status, headers: response.headers, text, body: text && JSON.parse(text) };
  }
  const get = (path: string, headers?: Record<string, string>) => send('GET', path, undefined, headers);

  /** Every item of a listing, by one of the two ways of paging. `path` ends in a query. */
  async function walk(path: string, by: 'next' | 'added_after' = 'next') {
    const items = [];
    for (let from = ''; ; ) {
      const { status, body, headers } = await get(path + from);
      expect(status).toBe(200);
      items.push(...(body.objects ?? body.versions ?? []));
      if (!body.more) return items;
      from = `&${by}=${by === 'next' ? body.next : headers.get('X-TAXII-Date-Added-Last')}`;
    }
  }

  return {
    send,
    get,
    walk,
    delete: (path: string) => send('DELETE', path),
    add: (collection: string, objects: unknown[]) => send('POST', `${collection}/objects/`, { objects }),
  };
}

/** A server with an administrator and, once a collection is asked for, a default root. */
export function useExchange(options: ServerOptions = {}) {
  const server = useServer({ accountsSql: ADMIN_SQL, ...options });
  const admin = clientOf(server, basic('admin', 'admin-pass'));
  let defaultRoot: Promise<unknown> | undefined;

  async function create(path: string, fields: object) {
    const { status, body } = await admin.send('POST', `/management/${path}`, fields);
    expect(status, body.error).toBe(201);
    return body;
  }

  async function newCollection(fields: object = {}, root = 'default') {
    defaultRoot ??= create('api-roots', { title: 'Main Exchange', default: true });
    await defaultRoot;
    const { id } = await create(`api-roots/${root}/collections`, { title: 'Feed', ...fields });
    return { id, path: `/taxii2/${root}/collections/${id}` };
  }

  async function newAccount(permissions: object = {}, fields: object = {}) {
    const username = randomUUID();
    await create('accounts', { username, password: 'secret', permissions, ...fields });
    return clientOf(server, basic(username, 'secret'));
  }

  return { server, admin, anonymous: clientOf(server), create, newCollection, newAccount };
}

export function stix(type = 'tool', properties: object = {}) {
  return {
    type,
    spec_version: '2.1',
    id: `${type}--${randomUUID()}`,
    created: '2019-01-01T00:00:00.000Z',
    modified: '2020-01-01T00:00:00.000Z',
    name: 'Example',
    ...properties,
  };
}

export function tools(count: number) {
  return Array.from({ length: count }, () => stix());
}

export function idsOf(objects: { id: string }[] = []) {
  return objects.map(({ id }) => id);
}
