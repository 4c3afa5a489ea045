import { type IncomingMessage, request } from 'node:http';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { withBody } from '../../lib/http/body.ts';
import {
  MAX_LAG_SECONDS,
  MAX_WAIT_SECONDS,
  MAX_WAITING_BODIES,
  SMALL_BODY_BYTES,
} from '../../lib/http/work-queues.ts';
import { basic, idsOf, stix, TAXII, useExchange } from '../taxii/client.ts';
import { clientOf, sync } from '../taxii/v1/client.ts';
import { block } from '../taxii/v1/messages.ts';

/** Slots are counted for each pool, which is never queried here. */
const pool = {};
const LARGE = SMALL_BODY_BYTES + 1;
const INBOX = `
services: [{id: inbox, type: inbox, address: /inbox, destination_collection_required: true}]
collections: [{name: feed, service_ids: [inbox], accept_all_content: true}]`;

describe('the slot', () => {
  beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }));
  afterEach(() => void vi.useRealTimers());
  const pass = (seconds) => vi.advanceTimersByTimeAsync(seconds * 1000);

  /** A chunked upload whose first `bytes` have arrived. Its outcome is the work's result or the refusal. */
  function upload(bytes, work = async (body) => body.length) {
    let sender!: ReadableStreamDefaultController;
    const body = new ReadableStream({
      start: (controller) => {
        sender = controller;
      },
    });
    const incoming = new Request('http://localhost/', {
      method: 'POST',
      body,
      duplex: 'half',
    } as RequestInit);
    sender.enqueue(new Uint8Array(bytes));
    return {
      sender,
      outcome: withBody(pool, { name: 'one', request: incoming }, { bytes: 4 * LARGE }, work).catch(
        (refusal) => refusal,
      ),
    };
  }

  function whole(bytes, work?) {
    const { sender, outcome } = upload(bytes, work);
    sender.close();
    return outcome;
  }

  test('large bodies are worked on in order, while small ones pass', async () => {
    const first = upload(LARGE);
    const work = vi.fn(async (body) => body.length);
    const second = whole(LARGE + 1, work);
    expect(await whole(SMALL_BODY_BYTES)).toBe(SMALL_BODY_BYTES);
    await pass(1);
    expect(work).not.toHaveBeenCalled();
    first.sender.close();
    expect([await first.outcome, await second]).toEqual([LARGE, LARGE + 1]);
    expect(vi.getTimerCount()).toBe(0);
  });

  test.each([
    ['stalls', 408, () => pass(MAX_LAG_SECONDS + 1)],
    ['vanishes', 400, (sender) => sender.error(new Error('reset'))],
    ['passes the limit', 413, (sender) => sender.enqueue(new Uint8Array(4 * LARGE))],
    [
      'trickles',
      408,
      async (sender) => {
        for (let second = 0; second <= MAX_LAG_SECONDS; second++) {
          sender.enqueue(new Uint8Array(100));
          await pass(1);
        }
      },
    ],
  ])('a sender that %s loses it', async (_name, status, misbehave) => {
    const first = upload(LARGE);
    const second = whole(LARGE);
    await pass(0);
    await misbehave(first.sender);
    expect([(await first.outcome).status, await second]).toEqual([status, LARGE]);
  });

  test('a slow but steady sender keeps it, and those who wait too long are told to retry', async () => {
    const steady = upload(LARGE);
    const waiter = whole(LARGE);
    for (let second = 0; second <= MAX_WAIT_SECONDS; second++) {
      steady.sender.enqueue(new Uint8Array(70_000));
      await pass(1);
    }
    expect(await waiter).toMatchObject({ status: 503, headers: { 'Retry-After': '30' } });
    const later = whole(LARGE);
    steady.sender.close();
    expect([await steady.outcome, await later]).toEqual([LARGE + 70_000 * (MAX_WAIT_SECONDS + 1), LARGE]);
  });
});

describe('on a server', () => {
  const { server, admin, newCollection } = useExchange({ settings: { database: { max_connections: 2 } } });
  const padded = (object) => Buffer.from(JSON.stringify({ objects: [object] }).padEnd(LARGE));

  /** Sends the first part of a large envelope. */
  function begin(path, chunked) {
    const object = stix();
    const body = padded(object);
    const sending = request(`${server.url}${path}/objects/`, {
      method: 'POST',
      headers: {
        Authorization: basic('admin', 'admin-pass'),
        'Content-Type': TAXII,
        ...(!chunked && { 'Content-Length': body.length }),
      },
    });
    const sent = chunked ? body.length : 100_000;
    sending.on('error', () => {}).write(body.subarray(0, sent));
    const reply = new Promise<IncomingMessage>((resolve) =>
      sending.on('response', (got) => resolve(got.resume())),
    );
    return { object, reply, finish: () => sending.end(body.subarray(sent)), vanish: () => sending.destroy() };
  }

  test('a full queue refuses both protocols, small posts pass, and the rest are stored in turn', async () => {
    await sync(server, INBOX);
    const paths = [(await newCollection()).path, (await newCollection()).path];
    // One has the slot, and one finds the queue full.
    const posts = Array.from({ length: MAX_WAITING_BODIES + 2 }, (_, at) =>
      begin(paths[at % 2], at % 3 === 0),
    );
    const refused = await Promise.race(posts.map((post) => post.reply.then(() => post)));
    expect(await refused.reply).toMatchObject({ statusCode: 503, headers: { 'retry-after': '30' } });
    refused.vanish();

    const inbox = clientOf(server, 'admin', 'admin-pass');
    const push = () => inbox.push(['feed'], [block('x'.repeat(LARGE))]);
    expect(await push()).toMatchObject({
      status: 'RETRY',
      details: { ESTIMATED_WAIT: ['30'] },
      attributes: { in_response_to: 'urn:m:7' },
    });
    const small = stix();
    expect((await admin.add(paths[0], [small])).status).toBe(202);

    const admitted = posts.filter((post) => post !== refused);
    for (const post of admitted.splice(0, 8)) post.vanish();
    for (const post of admitted) post.finish();
    for (const post of admitted) expect((await post.reply).statusCode).toBe(202);
    const stored = await Promise.all(paths.map((path) => admin.walk(`${path}/objects/?limit=100`)));
    expect(idsOf(stored.flat()).sort()).toEqual(
      idsOf([small, ...admitted.map(({ object }) => object)]).sort(),
    );
    expect((await push()).status).toBe('SUCCESS');
  });
});
