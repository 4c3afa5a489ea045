import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { readlink } from 'node:fs/promises';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { withBody } from '../../lib/http/body.ts';
import { MAX_FILES_OF_CALLER } from '../../lib/http/body-files.ts';
import { MAX_LAG_SECONDS, MAX_WAIT_SECONDS, SMALL_BODY_BYTES } from '../../lib/http/work-queues.ts';
import { nmapHost, nmapReport } from '../support/nmap.ts';
import { newPentest, setUpOwner, uploadForm } from '../support/tracker.ts';
import { basic, idsOf, stix, TAXII, useExchange } from '../taxii/client.ts';
import { clientOf, sync } from '../taxii/v1/client.ts';
import { block, message, tag } from '../taxii/v1/messages.ts';

/** Slots are counted for each pool, which is never queried here. */
const pool = { options: {} };
const LARGE = SMALL_BODY_BYTES + 1;
const INBOX = `
services: [{id: inbox, type: inbox, address: /inbox, destination_collection_required: true}]
collections: [{name: feed, service_ids: [inbox], accept_all_content: true}]`;

describe('the slot, on a host without temporary files', () => {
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
      outcome: withBody({ db: pool }, { name: 'one', request: incoming }, { bytes: 4 * LARGE }, work).catch(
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
  const { server, admin, create, newCollection } = useExchange({
    settings: { database: { max_connections: 2 } },
  });
  const envelope = (object) => JSON.stringify({ objects: [object] }).padEnd(LARGE);
  const asAdmin = { Authorization: basic('admin', 'admin-pass'), 'Content-Type': TAXII };
  const report = nmapReport(nmapHost({ address: '192.0.2.1' })).padEnd(LARGE);
  let owner: Awaited<ReturnType<typeof setUpOwner>>;
  beforeAll(async () => {
    await sync(server, INBOX);
    owner = await setUpOwner(server);
  });

  /** Sends the first part of a large body. */
  function begin(path, headers, body, chunked = false) {
    const sending = request(server.url + path, {
      method: 'POST',
      headers: { ...headers, ...(!chunked && { 'Content-Length': body.length }) },
    });
    const sent = chunked ? body.length : Math.min(100_000, body.length - 1);
    sending.on('error', () => {}).write(body.slice(0, sent));
    const reply = new Promise<{ status; text; headers }>((resolve) =>
      sending.on('response', async (got) =>
        resolve({ status: got.statusCode, headers: got.headers, text: await text(got) }),
      ),
    );
    return {
      reply,
      finish: () => sending.end(body.slice(sent)) && reply,
      vanish: () => sending.destroy(),
    };
  }

  /** Waits until the server holds this many temporary files, where the system shows that. */
  async function expectBodyFiles(count) {
    const folder = `/proc/${server.pid}/fd`;
    if (!existsSync(folder)) return;
    async function open() {
      const links = readdirSync(folder).map((fd) => readlink(`${folder}/${fd}`).catch(() => ''));
      return (await Promise.all(links)).filter((link) => link.endsWith('.tmp (deleted)')).length;
    }
    await expect.poll(open).toBe(count);
  }

  async function newWriter(permissions) {
    const username = crypto.randomUUID();
    await create('accounts', { username, password: 'secret', permissions });
    const revoke = (key) =>
      admin.send('PUT', `/management/accounts/${username}/permissions/${key}`, { rights: ['read'] });
    return { headers: { ...asAdmin, Authorization: basic(username, 'secret') }, revoke };
  }

  test("one caller's unfinished posts are limited in both protocols, and hold up nobody else", async () => {
    const { id, path } = await newCollection();
    const posts = Array.from({ length: MAX_FILES_OF_CALLER + 1 }, (_, at) => {
      const object = stix();
      return { object, ...begin(`${path}/objects/`, asAdmin, envelope(object), at % 3 === 0) };
    });
    const refused = await Promise.race(posts.map((post) => post.reply.then(() => post)));
    expect(await refused.reply).toMatchObject({ status: 503, headers: { 'retry-after': '30' } });
    refused.vanish();

    const inbox = clientOf(server, 'admin', 'admin-pass');
    const push = () => inbox.push(['feed'], [block('x'.repeat(LARGE))]);
    expect(await push()).toMatchObject({
      status: 'RETRY',
      details: { ESTIMATED_WAIT: ['30'] },
      attributes: { in_response_to: 'urn:m:7' },
    });
    const [small, large] = [stix(), stix()];
    expect((await admin.add(path, [small])).status).toBe(202);
    const other = await newWriter({ [id]: ['write'] });
    expect((await begin(`${path}/objects/`, other.headers, envelope(large)).finish()).status).toBe(202);

    const admitted = posts.filter((post) => post !== refused);
    for (const post of admitted.splice(4)) post.vanish();
    for (const { status } of await Promise.all(admitted.map((post) => post.finish())))
      expect(status).toBe(202);
    expect(idsOf(await admin.walk(`${path}/objects/?limit=100`)).sort()).toEqual(
      idsOf([small, large, ...admitted.map(({ object }) => object)]).sort(),
    );
    await expectBodyFiles(0);
    expect((await push()).status).toBe('SUCCESS');
  });

  test('a large inbox message is kept as it arrived, time after time', async () => {
    for (const content of ['a', 'b']) {
      const blocks = tag('Destination_Collection_Name', 'feed') + block(content.repeat(LARGE));
      const sent = message('Inbox_Message', { message_id: content }, blocks);
      expect((await clientOf(server, 'admin', 'admin-pass').send('/inbox', sent)).status).toBe('SUCCESS');
      expect(
        await server.sql(`select md5(original_message) from inbox_messages where message_id = '${content}'`),
      ).toEqual([{ md5: createHash('md5').update(sent).digest('hex') }]);
    }
  });

  test('blocks of any size are stored whole and in order, with the prefixes that they inherit', async () => {
    const texts = ['before', `${'é€😀'.repeat(LARGE / 5)}.`, 'c'.repeat(600_000), 'after'];
    const blocks = texts.map((text) => block(`<x:a>${text}</x:a><x:b/>`)).join('');
    const attributes = { message_id: 'sizes', 'xmlns:x': 'urn:x' };
    const sent = message('Inbox_Message', attributes, tag('Destination_Collection_Name', 'feed') + blocks);
    expect((await clientOf(server, 'admin', 'admin-pass').send('/inbox', sent)).status).toBe('SUCCESS');
    const stored = texts.map((text) => `<x:a xmlns:x="urn:x">${text}</x:a><x:b xmlns:x="urn:x"/>`);
    expect(
      await server.sql(`
        select md5(content) from content_blocks
        where inbox_message_id = (select id from inbox_messages where message_id = 'sizes') order by timestamp_label`),
    ).toEqual(stored.map((text) => ({ md5: createHash('md5').update(text).digest('hex') })));
  });

  test('unfinished uploads hold no slot', async () => {
    const { path } = await newPentest(owner);
    const slow = [1, 2, 3].map(() => begin(`/api/v1${path}/ingest`, owner.headers, report));
    await expectBodyFiles(3);
    expect(await owner.post(`${path}/ingest`, uploadForm(report, 'scan.xml'))).toMatchObject({ hosts: 1 });
    for (const upload of slow) expect((await upload.finish()).status).toBe(200);
    await expectBodyFiles(0);
  });

  test('rights that were withdrawn while a large body arrived no longer count', async () => {
    const { id, path } = await newCollection();
    const writer = await newWriter({ [id]: ['write'], feed: 'modify' });
    const pentest = await newPentest(owner);
    const key = await owner.post('/api-keys', { name: 'scanner' });
    const pushed = message(
      'Inbox_Message',
      {},
      tag('Destination_Collection_Name', 'feed') + block('y'.repeat(LARGE)),
    );
    const [post, push, upload] = [
      begin(`${path}/objects/`, writer.headers, envelope(stix())),
      begin('/inbox', { ...writer.headers, 'Content-Type': 'application/xml' }, pushed),
      begin(`/api/v1${pentest.path}/ingest`, { Authorization: `Bearer ${key.key}` }, report),
    ];
    await expectBodyFiles(3);
    for (const collection of [id, 'feed']) expect((await writer.revoke(collection)).status).toBe(200);
    await owner.send('DELETE', `/api-keys/${key.id}`);

    expect((await post.finish()).status).toBe(403);
    expect((await push.finish()).text).toContain('status_type="UNAUTHORIZED"');
    expect((await upload.finish()).status).toBe(401);
    expect(await admin.walk(`${path}/objects/?limit=100`)).toEqual([]);
    expect((await owner.get(`${pentest.path}/imports`)).total).toBe(0);
  });

  test('nor do those that were withdrawn while a small one was held back', async () => {
    const { path } = await newCollection();
    await create('accounts', { username: 'leaver', password: 'secret', is_admin: true });
    const as = (type) => ({ Authorization: basic('leaver', 'secret'), 'Content-Type': type });
    const manage = (route, body) =>
      begin(`/management${route}`, as('application/json'), JSON.stringify(body));
    const pushed = message('Inbox_Message', {}, tag('Destination_Collection_Name', 'feed') + block('late'));
    const push = begin('/inbox', as('application/xml'), pushed);
    const held = [
      begin(`${path}/objects/`, as(TAXII), JSON.stringify({ objects: [stix()] })),
      manage('/accounts', { username: 'way-back', password: 'secret', is_admin: true }),
      manage('/accounts/admin/keys', { name: 'way back' }),
      manage('/lookup', { values: ['192.0.2.1'] }),
    ];
    await sleep(600);
    expect((await admin.send('DELETE', '/management/accounts/leaver')).status).toBeLessThan(300);

    for (const each of held) expect((await each.finish()).status).toBe(401);
    expect((await push.finish()).text).toContain('status_type="UNAUTHORIZED"');
    expect(await admin.walk(`${path}/objects/?limit=100`)).toEqual([]);
  });

  test('a client that hangs up leaves no error in the log, and no file', async () => {
    const [collection, pentest] = [await newCollection(), await newPentest(owner)];
    const form = { ...owner.headers, 'Content-Type': 'multipart/form-data; boundary=b' };
    for (const [path, headers] of [
      [`${collection.path}/objects/`, asAdmin],
      ['/inbox', { ...asAdmin, 'Content-Type': 'application/xml' }],
      [`/api/v1${pentest.path}/ingest`, owner.headers],
      [`/api/v1${pentest.path}/files/upload`, form],
      ['/api/v1/pentests', { ...owner.headers, 'Content-Type': 'application/json' }],
    ]) {
      // At once, and later; with a body that the sockets' buffers hold, and with one that they do not.
      for (const [sent, length, pauseMs] of [
        [10, 1000, 0],
        [10, 1000, 30],
        [10, LARGE, 0],
        [200_000, LARGE, 0],
        [200_000, LARGE, 30],
      ]) {
        const sending = request(server.url + path, {
          method: 'POST',
          headers: { ...headers, 'Content-Length': length },
        });
        await new Promise((done) => sending.on('error', () => {}).write(Buffer.alloc(sent, ' '), done));
        if (pauseMs) await sleep(pauseMs);
        sending.destroy();
      }
    }
    expect(await owner.post(`${pentest.path}/ingest`, report)).toMatchObject({ hosts: 1 });
    await expectBodyFiles(0);
    expect(server.output()).not.toMatch(/error|\n\s+at /i);
  });
});
