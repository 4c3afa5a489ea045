import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { portableHasher } from '../../lib/platform/password-hasher.ts';
import { hashPassword } from '../../lib/sign-in/passwords.ts';
import { runtime } from '../support/program.ts';
import { startServer, type TestServer } from '../support/server.ts';
import { assertSameObjects } from './checks.ts';
import { type Connection, headerOf, jsonOf, type Reply } from './connection.ts';
import { startFloor } from './floor/start.ts';
import type { Peer } from './peer.ts';
import { basic, connectingTo, type Target } from './target.ts';

export interface Setup {
  runtime: string;
  database: string;
  peer?: Peer;
  heapMb?: number;
}

/** A running Parapet, as an account with rights on its collections sees it. */
export interface Exchange extends Target {
  server: TestServer;
  /** Calls `/management/` as an administrator. */
  manage(path: string, body: object | string, method?: string): Promise<{ id?: string; token?: string }>;
  /** New accounts that may read the collection up to TLP:AMBER, each with a token. */
  newReaders(path: string, count: number): Promise<Target['connected'][]>;
  /** Load the data first: on the embedded database, the first call restarts Parapet to copy it. */
  floor(): Promise<Target & { server: TestServer }>;
  peer?: Peer;
  setup?: Setup;
}

async function addAdministrator(server: TestServer) {
  const [username, password] = ['administrator', randomUUID()];
  await server.sql(`
    insert into accounts (username, password_hash, is_admin, _permissions)
    values ('${username}', '${await hashPassword(portableHasher, password)}', true, '{}')`);
  return basic({ username, password });
}

async function fillEveryTable(server: TestServer, floorServer: () => Promise<TestServer>): Promise<Exchange> {
  const Authorization = await addAdministrator(server);
  async function manage(path: string, body: object | string, method = 'POST') {
    const response = await fetch(`${server.url}/management/${path}`, {
      method,
      headers: { Authorization, 'Content-Type': 'application/json', Connection: 'close' },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`/management/${path}: ${await response.text()}`);
    return response.json();
  }

  const member = { username: 'bench', password: randomUUID() };
  await manage('accounts', member);
  const authorizations = { Basic: basic(member), Bearer: `Bearer ${(await manage('auth', member)).token}` };
  const root = await manage('api-roots', { title: 'Benchmark' });
  return {
    server,
    manage,
    connected: connectingTo(server.url, authorizations),
    async newCollection() {
      const { id } = await manage(`api-roots/${root.id}/collections`, { title: randomUUID() });
      await manage(`accounts/${member.username}/permissions/${id}`, { rights: ['read', 'write'] }, 'PUT');
      return `/taxii2/${root.id}/collections/${id}/objects/`;
    },
    async newReaders(path, count) {
      const readers = [];
      while (readers.length < count) {
        const reader = { username: randomUUID(), password: randomUUID() };
        await manage('accounts', {
          ...reader,
          permissions: { [path.split('/')[4]]: ['read'] },
          max_tlp: 'amber',
        });
        readers.push(connectingTo(server.url, { Bearer: `Bearer ${(await manage('auth', reader)).token}` }));
      }
      return readers;
    },
    async floor() {
      const server = await floorServer();
      const connected = connectingTo(server.url, authorizations);
      async function newCollection() {
        const path = `/taxii2/${root.id}/collections/${randomUUID()}/`;
        jsonOf(await connected((connection) => connection.request('PUT', path, Buffer.alloc(0))));
        return `${path}objects/`;
      }
      return { server, connected, newCollection };
    },
  };
}

/** Lends a new server on a new database, and removes both afterwards. */
export async function withExchange<Result>(
  use: (exchange: Exchange, floorPid: () => number | undefined) => Promise<Result>,
  setup: Setup = { runtime, database: 'postgresql' },
) {
  const embedded = setup.database === 'embedded';
  const server = await startServer({
    optimise: true,
    runtime: setup.runtime,
    heapMb: setup.heapMb,
    embedded,
  });
  let floor: TestServer | undefined;
  try {
    const exchange = await fillEveryTable(
      server,
      async () => (floor ??= await startFloor(server, setup.runtime)),
    );
    return await use({ ...exchange, peer: setup.peer, setup }, () => floor?.pid);
  } finally {
    await floor?.stop();
    await server.stop();
  }
}

/** A server with a table of its own, for the small side of a comparison. It ends with the given one. */
export function anotherBeside({ server, setup }: Exchange) {
  return new Promise<Exchange>((resolve, reject) => {
    withExchange(async (lent) => {
      resolve(lent);
      await server.program.exited;
    }, setup).catch(reject);
  });
}

/** Posts one envelope, waits until it is stored, and gives the number of successes. */
export async function postEnvelope(connection: Connection, path: string, envelope: Buffer): Promise<number> {
  let status = jsonOf(await connection.request('POST', path, envelope), 202);
  const statusPath = path.replace(/collections\/[^/]+\/objects\/$/, `status/${status.id}/`);
  for (const deadline = Date.now() + 60_000; status.status === 'pending'; ) {
    assert.ok(Date.now() < deadline, 'An envelope was still pending after a minute');
    await new Promise((resolve) => setTimeout(resolve, 20));
    status = jsonOf(await connection.request('GET', statusPath));
  }
  return status.success_count;
}

/** Posts the envelopes in turn, and checks that they added `count` objects. */
export function postAll(target: Target, path: string, envelopes: Buffer[], count: number) {
  return target.connected(async (connection) => {
    let added = 0;
    for (const envelope of envelopes) added += await postEnvelope(connection, path, envelope);
    assert.equal(added, count, 'Some objects were not added');
  });
}

/** Follows `next` to the end. The pages stay unparsed, so that the client's work is not timed. */
export function fetchPages(target: Target, path: string) {
  const since = (date?: string) => (date ? `&added_after=${encodeURIComponent(date)}` : '');
  return target.connected(async (connection) => {
    const pages: Reply[] = [];
    for (let query = since(target.addedAfter); ; ) {
      const page = await connection.request('GET', `${path}?limit=1000${query}`);
      pages.push(page);
      // The envelope's own members come before or after its objects.
      const ends = `${page.body.subarray(0, 500)}${page.body.subarray(-500)}`;
      if (!/"more": *true/.test(ends)) return pages;
      const next = /"next": *"([^"]+)"/.exec(ends)?.[1];
      const lastAdded = headerOf(page, 'X-TAXII-Date-Added-Last');
      assert.ok(next ?? lastAdded, 'A page says that there is more, but not where');
      query = next ? `${since(target.addedAfter)}&next=${encodeURIComponent(next)}` : since(lastAdded);
    }
  });
}

export function assertPagesHold(pages: Reply[], objects: object[], target?: Target) {
  const served = pages.flatMap((page) => jsonOf(page).objects ?? []);
  assertSameObjects(served, objects, target?.tolerate);
}
