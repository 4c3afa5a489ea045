import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import postgres from 'postgres';
import { driverOptions } from '../../lib/db/driver-options.ts';
import { portableHasher } from '../../lib/platform/password-hasher.ts';
import { hashPassword } from '../../lib/sign-in/passwords.ts';
import { createAccount } from '../../lib/taxii/accounts/accounts.ts';
import { startServer, type TestServer } from '../support/server.ts';
import { Connection, jsonOf } from './connection.ts';

const TAXII = 'application/taxii+json;version=2.1';

export type Scheme = 'Bearer' | 'Basic';

/** A running TAXII server, as the workloads see it. */
export interface Exchange {
  server: TestServer;
  /** Makes an empty collection and gives the path of its objects. */
  newCollection(): Promise<string>;
  /** Lends a signed-in connection, and closes it afterwards. */
  connected<Result>(use: (connection: Connection) => Promise<Result>, scheme?: Scheme): Promise<Result>;
}

async function addAdministrator(databaseUrl: string) {
  const [username, password] = ['bench', randomUUID()];
  const passwordHash = await hashPassword(portableHasher, password);
  const db = postgres(databaseUrl, driverOptions);
  await createAccount(db, { username, passwordHash, is_admin: true, permissions: {} }).finally(() =>
    db.end(),
  );
  return { username, password };
}

async function furnish(server: TestServer): Promise<Exchange> {
  const credentials = await addAdministrator(server.databaseUrl as string);
  const basic = `Basic ${btoa(`${credentials.username}:${credentials.password}`)}`;

  async function manage(path: string, body: object) {
    const response = await fetch(`${server.url}/management/${path}`, {
      method: 'POST',
      headers: { Authorization: basic, 'Content-Type': 'application/json', Connection: 'close' },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`/management/${path}: ${await response.text()}`);
    return response.json();
  }

  const authorizations = { Basic: basic, Bearer: `Bearer ${(await manage('auth', credentials)).token}` };
  const root = await manage('api-roots', { title: 'Benchmark' });
  return {
    server,
    async newCollection() {
      const { id } = await manage(`api-roots/${root.id}/collections`, { title: randomUUID() });
      return `/taxii2/${root.id}/collections/${id}/objects/`;
    },
    connected(use, scheme = 'Bearer') {
      const connection = new Connection(server.url, {
        Authorization: authorizations[scheme],
        Accept: TAXII,
        'Content-Type': TAXII,
      });
      return use(connection).finally(() => connection.close());
    },
  };
}

/** Lends a new server on a new database, and removes both afterwards. */
export async function withExchange<Result>(use: (exchange: Exchange) => Promise<Result>) {
  const server = await startServer({ optimise: true });
  try {
    return await use(await furnish(server));
  } finally {
    await server.stop();
  }
}

/** Posts the envelopes in turn, and checks that they added `count` objects. */
export function postAll(exchange: Exchange, path: string, envelopes: Buffer[], count: number) {
  return exchange.connected(async (connection) => {
    let added = 0;
    for (const envelope of envelopes)
      added += jsonOf(await connection.request('POST', path, envelope), 202).success_count;
    assert.equal(added, count, 'Some objects were not added');
  });
}

/** Follows `next` to the end. The pages stay unparsed, so that the client's work is not timed. */
export function fetchPages(exchange: Exchange, path: string) {
  return exchange.connected(async (connection) => {
    const pages = [];
    for (let query = ''; ; ) {
      const page = await connection.request('GET', `${path}?limit=1000${query}`);
      pages.push(page);
      // The envelope's own members come before or after its objects.
      const ends = `${page.body.subarray(0, 500)}${page.body.subarray(-500)}`;
      const next = /"next": *"([^"]+)"/.exec(ends)?.[1];
      if (!next) return pages;
      query = `&next=${encodeURIComponent(next)}`;
    }
  });
}

export function assertPagesHold(pages: Awaited<ReturnType<typeof fetchPages>>, objects: object[]) {
  const served = pages.flatMap((page) => jsonOf(page).objects ?? []);
  assert.equal(served.length, objects.length, 'The collection has the wrong number of objects');
  for (const [at, object] of objects.entries()) assert.deepEqual(served[at], object);
}
