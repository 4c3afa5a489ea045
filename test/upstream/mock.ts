import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { nativeFetcher } from '../../cli/terminal/fetcher.ts';
import { readSource } from '../../lib/upstream/read-source.ts';
import type { ReadOptions } from '../../lib/upstream/source.ts';

/** Made for these tests. The server's certificate is valid for 127.0.0.1 alone. */
export const pemFile = (name: string) => join(import.meta.dirname, 'fixtures', name);
export const pem = (name: string) => readFileSync(pemFile(name), 'utf8');

/** A server on loopback for one test. With `tls` it asks for a client certificate, and may insist. */
export async function serve(handle, tls?: 'asks' | 'insists') {
  const requests = [];
  const listener = (request, response) => {
    const url = new URL(request.url, origin);
    const client = request.socket.getPeerCertificate?.()?.subject?.CN;
    requests.push({ url, headers: request.headers, client });
    handle(url, response, request);
  };
  const keys = { cert: pem('server.crt'), key: pem('server.key'), ca: pem('ca.crt') };
  const server = tls
    ? createSecureServer({ ...keys, requestCert: true, rejectUnauthorized: tls === 'insists' }, listener)
    : createServer(listener);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve(undefined)));
  onTestFinished(() => void server.close().closeAllConnections());
  const origin = `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as { port: number }).port}`;
  return { origin, url: `${origin}/api/v21/collections/c1/`, requests };
}

export function json(response, body, status = 200, headers = {}) {
  response.writeHead(status, { 'Content-Type': 'application/taxii+json;version=2.1', ...headers });
  response.end(JSON.stringify(body));
}

const START = Date.parse('2024-01-01T00:00:00Z') * 1000;
const textOf = (micros: number) =>
  `${new Date(Math.floor(micros / 1000)).toISOString().slice(0, 19)}.${String(micros % 1e6).padStart(6, '0')}Z`;
const microsOf = (text: string) =>
  Date.parse(`${text.slice(0, 19)}Z`) * 1000 + Number(text.slice(20, -1).padEnd(6, '0'));

/** One for each time, given in microseconds from the start of 2024. */
export const rowsAt = (times: number[], from = 0) =>
  times.map((time, at) => ({ added: START + time, object: { type: 'x', id: `x--${from + at}` } }));
export const spaced = (count: number, gap = 1_000_001) => Array.from({ length: count }, (_, at) => at * gap);
export const idsOf = (rows): string[] => rows.map(({ object }) => object.id).sort();

export interface Habits {
  /** Its largest page. */
  cap?: number;
  /** `queue` is medallion's: one cursor, which moves at each use. */
  next?: 'offset' | 'queue' | 'ignored' | 'none';
  /** How many pages a cursor lasts, counted from the first. */
  life?: number;
  more?: 'true' | 'absent' | 'when full';
  /** Of the date headers' fractions. */
  digits?: 0 | 3 | 6 | 'no headers';
  rounds?: boolean;
  manifest?: boolean;
  empty?: 404 | 'null';
  ignores?: string[];
  refuses?: string[];
  refusal?: number;
  order?(rows): unknown[];
}

/** A TAXII 2.1 server with one collection, whose root is /api/v21/. */
export function taxii(rows, habits: Habits = {}) {
  const queues = new Map();
  let pagesSinceFirst = 0;
  return (url: URL, response) => {
    const { cap = 10, next = 'offset', more = 'true', digits = 6, life = Number.POSITIVE_INFINITY } = habits;
    const collection = { id: 'c1', title: 'Intel', can_read: true, can_write: true };
    const resource = {
      '/taxii2/': { title: 'Mock', api_roots: ['/api/v21/'] },
      '/api/v21/': { title: 'Root', versions: [], max_content_length: 1e6 },
      '/api/v21/collections/': { collections: [collection] },
      '/api/v21/collections/c1/': collection,
    }[url.pathname];
    if (resource) return json(response, resource);
    const isManifest = habits.manifest && url.pathname === '/api/v21/collections/c1/manifest/';
    if (!isManifest && url.pathname !== '/api/v21/collections/c1/objects/') return json(response, {}, 404);
    if (habits.refuses?.some((name) => url.searchParams.has(name)))
      return json(response, { title: 'Bad parameter' }, habits.refusal ?? 400);

    const asked = (name: string) => (habits.ignores?.includes(name) ? null : url.searchParams.get(name));
    const [after, cursor] = [asked('added_after'), next === 'ignored' ? null : asked('next')];
    const limit = Math.min(cap, Number(asked('limit') ?? cap));
    pagesSinceFirst = cursor ? pagesSinceFirst + 1 : 0;
    if (pagesSinceFirst >= life) return json(response, { title: 'Expired' }, 400);
    const sorted = rows
      .filter((row) => (!after || row.added > microsOf(after)) && (!row.isOld || asked('match[version]')))
      .sort((a, b) => a.added - b.added);
    const all = habits.order?.(sorted) ?? sorted;
    const offset = next === 'queue' ? (queues.get(cursor) ?? 0) : Number(cursor);
    const page = all.slice(offset, offset + limit);
    const token = next === 'queue' ? (cursor ?? `q${queues.size}`) : String(offset + limit);
    queues.set(token, offset + limit);
    if (page.length === 0)
      return json(
        response,
        habits.empty === 'null' ? { objects: null } : {},
        habits.empty === 404 ? 404 : 200,
      );

    const hasMore = more === 'when full' ? page.length === limit : offset + limit < all.length;
    const dateOf = ({ added }) => {
      const text = textOf(added + (habits.rounds ? Math.floor(10 ** (6 - Number(digits)) / 2) : 0));
      return `${text.slice(0, digits ? 20 + Number(digits) : 19)}Z`;
    };
    const records = page.map(({ object, added }) => ({ id: object.id, date_added: textOf(added) }));
    const envelope = {
      objects: isManifest ? records : page.map(({ object }) => object),
      ...(more !== 'absent' && { more: hasMore }),
      ...(hasMore && next !== 'none' && { next: token }),
    };
    const dates = digits !== 'no headers' && {
      'X-TAXII-Date-Added-First': dateOf(page[0]),
      'X-TAXII-Date-Added-Last': dateOf(page.at(-1)),
    };
    json(response, envelope, 200, dates || {});
  };
}

/** Reads to the end or the first error, or stops after some batches as a killed server would. */
export async function read(
  source,
  checkpoint = {},
  { batches = Number.POSITIVE_INFINITY, ...options }: Partial<ReadOptions> & { batches?: number } = {},
) {
  const outcome = { texts: [], ids: [], checkpoint: checkpoint as Record<string, unknown>, error: undefined };
  try {
    const from = typeof source === 'string' ? { url: source } : source;
    for await (const batch of readSource(from, checkpoint, { fetcher: nativeFetcher, ...options })) {
      if (batches-- === 0) break;
      outcome.texts.push(...batch.objects.map((object) => Buffer.from(object).toString()));
      outcome.checkpoint = JSON.parse(JSON.stringify(batch.checkpoint));
    }
  } catch (error) {
    outcome.error = error;
  }
  outcome.ids = outcome.texts.map((text) => JSON.parse(text).id).sort();
  return outcome;
}
