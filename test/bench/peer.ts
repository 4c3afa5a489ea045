import { headerOf, jsonOf } from './connection.ts';
import { fetchPages, postEnvelope } from './exchange.ts';
import { indicators, inEnvelopes } from './indicators.ts';
import { basic, connectingTo, type Target } from './target.ts';

/** Any other TAXII 2.1 server. */
export interface Peer extends Target {
  origin: string;
  /** What the reader of its figures must know. */
  notes: Set<string>;
  hasTokens: boolean;
  /** Different callers: the accounts in BENCH_PEER_READERS, or else different tokens of the one account. */
  readers(count: number): Promise<Target['connected'][]>;
  /** Goes on to the next collection that was named, if there is one. */
  nextCollection(): void;
}

async function tokenFrom(origin: string, credentials: object) {
  const response = await fetch(`${origin}/management/auth`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', Connection: 'close' },
    body: JSON.stringify(credentials),
    redirect: 'manual',
  }).catch((error) => {
    throw new Error(`The peer at ${origin} cannot be reached: ${error.cause?.message ?? error.message}`);
  });
  const { token } = await response.json().catch(() => ({}));
  return response.ok && typeof token === 'string' ? token : undefined;
}

/** Signs in to the server of these collections, and checks that each can be read and written. */
export async function openPeer(collections: URL[]): Promise<Peer> {
  const [{ origin, username, password }] = collections;
  if (collections.some((url) => url.origin !== origin)) throw new Error('Every --peer must be on one server');
  const credentials = {
    username: decodeURIComponent(username) || process.env.BENCH_PEER_USERNAME,
    password: decodeURIComponent(password) || process.env.BENCH_PEER_PASSWORD || '',
  };
  const Basic = credentials.username && basic(credentials);
  const token = Basic && (await tokenFrom(origin, credentials));
  const connected = connectingTo(origin, { Basic, Bearer: token ? `Bearer ${token}` : Basic });
  const paths = collections.map(({ pathname }) => pathname.replace(/(\/objects)?\/?$/, '/'));
  for (const path of paths) {
    const reply = await connected((connection) => connection.request('GET', path));
    if (reply.status !== 200) throw new Error(`The peer answers ${reply.status} for the collection ${path}`);
    const { can_read, can_write } = jsonOf(reply);
    if (!can_read || !can_write) throw new Error(`The peer's ${path} is no collection to read and write`);
  }

  const peer: Peer = {
    origin,
    connected,
    hasTokens: Boolean(token),
    notes: new Set(token ? [] : ['gives no token at /management/auth, so it has no Bearer figure']),
    tolerate: (difference) => peer.notes.add(`${difference}, which the checks allow`),
    async readers(count) {
      const names = process.env.BENCH_PEER_READERS?.split(',') ?? [];
      const hasAccounts = names.length >= count;
      peer.notes.add(
        `has ${count} ${hasAccounts ? 'accounts' : 'tokens of one account'} as its different callers`,
      );
      const tokens = [];
      while (tokens.length < count) {
        const username = hasAccounts ? names[tokens.length] : credentials.username;
        const issued = await tokenFrom(origin, { ...credentials, username });
        if (!issued) throw new Error(`The peer gives ${username} no token`);
        tokens.push(issued);
        // OpenTAXII's tokens differ only in the second at which they expire.
        if (!hasAccounts) await new Promise((resolve) => setTimeout(resolve, 1000));
      }
      return tokens.map((each) => connectingTo(origin, { Bearer: `Bearer ${each}` }));
    },
    nextCollection() {
      if (paths.length === 1) return;
      paths.shift();
      peer.addedAfter = undefined;
    },
    async newCollection() {
      const path = `${paths[0]}objects/`;
      const last = (await fetchPages(peer, path)).findLast((page) => jsonOf(page).objects?.length);
      if (last) {
        peer.addedAfter = headerOf(last, 'X-TAXII-Date-Added-Last');
        peer.notes.add('keeps what earlier rounds posted; reads pass over that with added_after');
      }
      return path;
    },
  };
  return peer;
}

/** Posts up to `count` new objects in envelopes of 1,000, but starts no envelope after `patience` seconds. */
export async function postForAtMost(target: Target, path: string, count: number, patience: number) {
  const objects = indicators(count);
  const envelopes = inEnvelopes(objects);
  const start = performance.now();
  const elapsed = () => (performance.now() - start) / 1000;
  let sent = 0;
  await target.connected(async (connection) => {
    for (const envelope of envelopes) {
      const expected = Math.min(1000, count - sent);
      const added = await postEnvelope(connection, path, envelope);
      if (added !== expected) throw new Error(`${added} of an envelope's ${expected} objects were added`);
      sent += added;
      if (elapsed() > patience) return;
    }
  });
  return { objects: objects.slice(0, sent), seconds: elapsed() };
}
