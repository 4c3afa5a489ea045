import { type IncomingMessage, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { compress, compressible } from '../../lib/http/compression.ts';
import { portableCompressor } from '../../lib/platform/compressor.ts';
import { nativeCompressor } from '../../runtimes/adapters/gzip.ts';
import type { ListenOptions } from '../../runtimes/listening/listener.ts';
import { listenOnNode } from '../../runtimes/node.ts';
import { newPentest, setUpOwner } from '../support/tracker.ts';
import { basic, tools, useExchange } from '../taxii/client.ts';
import { clientOf, sync } from '../taxii/v1/client.ts';

const { server, admin, newCollection } = useExchange();
let objects: string;
beforeAll(async () => {
  const { path } = await newCollection();
  await admin.add(path, tools(100));
  objects = `${path}/objects/`;
});

/** Unlike `fetch`, this neither asks for gzip by itself nor unpacks it. */
async function ask(path, encoding, method = 'GET') {
  const headers = {
    Authorization: basic('admin', 'admin-pass'),
    ...(encoding && { 'Accept-Encoding': encoding }),
  };
  const reply = await new Promise<IncomingMessage>((resolve) =>
    request(server.url + path, { method, headers }, resolve).end(),
  );
  expect(reply.statusCode).toBe(200);
  return { headers: reply.headers, body: await buffer(reply) };
}

test.each(['gzip', 'br, GZip ; q=0.5', '*', 'identity;q=0, gzip'])(
  'a page is gzipped for %j',
  async (encoding) => {
    const [packed, plain] = [await ask(objects, encoding), await ask(objects, 'identity')];
    expect(packed.headers).toMatchObject({
      'content-encoding': 'gzip',
      'content-length': String(packed.body.length),
      'content-type': plain.headers['content-type'],
      'x-taxii-date-added-last': plain.headers['x-taxii-date-added-last'],
      vary: 'Accept-Encoding',
    });
    expect(gunzipSync(packed.body).toString()).toBe(plain.body.toString());
    expect(packed.body.length).toBeLessThan(plain.body.length / 3);
  },
);

test.each(['', 'identity', 'br', 'gzip;q=0', '*, gzip;q=0.0', 'gzip;q=0.1, identity', 'gzip;q=x'])(
  'a page is plain for %j',
  async (encoding) => {
    const { headers, body } = await ask(objects, encoding);
    expect([headers['content-encoding'], headers.vary]).toEqual([undefined, 'Accept-Encoding']);
    expect(JSON.parse(body.toString()).objects).toHaveLength(100);
  },
);

test('a short reply is plain, and HEAD tells what GET would send', async () => {
  expect((await ask(`${objects}?limit=1`, 'gzip')).headers['content-encoding']).toBeUndefined();
  const { headers, body } = await ask(objects, 'gzip', 'HEAD');
  expect([headers['content-encoding'], body.length]).toEqual(['gzip', 0]);
});

test('a TAXII 1.1 poll is gzipped', async () => {
  await sync(
    server,
    `services: [{id: inbox, type: inbox, address: /inbox, destination_collection_required: true},
  {id: poll, type: poll, address: /poll}]
collections: [{name: feed, service_ids: [inbox, poll], accept_all_content: true}]`,
  );
  const client = clientOf(server, 'admin', 'admin-pass');
  const contents = Array.from({ length: 2500 }, (_, n) => `block ${n}`);
  await client.fill('feed', contents);
  const reply = await client.poll('feed');
  expect([reply.headers.get('Content-Encoding'), reply.contents]).toEqual(['gzip', contents]);
});

test('the tracker gzips reads but not changes, and the tag of a gzipped finding matches', async () => {
  const owner = await setUpOwner(server);
  const { path } = await newPentest(owner);
  const created = await owner.send('POST', `${path}/findings`, {
    title: 'Long',
    description: 'word '.repeat(1500),
  });
  expect([created.status, created.headers.get('Content-Encoding')]).toEqual([201, null]);
  const finding = `/findings/${created.body.id}`;
  const { headers } = await owner.send('GET', finding);
  expect(headers.get('Content-Encoding')).toBe('gzip');
  expect(headers.get('ETag')).toBe(`W/${created.headers.get('ETag')}`);
  const change = () => owner.send('PATCH', finding, { title: 'Longer' }, { 'If-Match': headers.get('ETag') });
  expect([(await change()).status, (await change()).status]).toEqual([200, 412]);
  const report = await owner.send('GET', `${path}/report.html`);
  expect(report.headers.get('Content-Encoding')).toBe('gzip');
  expect(report.bytes.toString()).toContain('</html>');
});

describe.each([
  ['portable', portableCompressor],
  ['native', nativeCompressor],
])('the %s compressor', (_name, compressor) => {
  const asking = new Request('http://localhost/', { headers: { 'Accept-Encoding': 'gzip' } });
  const send = (text, compress_responses = true) =>
    compress({ compressor, settings: { compress_responses } } as never, asking, compressible(text, {}));
  const unpack = async (reply) => gunzipSync(await (await reply).arrayBuffer()).toString();
  const text = 'é🔥'.repeat(5000);

  function streamOf(parts, ending) {
    return new ReadableStream({
      pull: (stream) => (parts.length > 0 ? stream.enqueue(Buffer.from(parts.shift())) : ending(stream)),
    });
  }

  test('keeps text and streams whole', async () => {
    expect(await unpack(send(text))).toBe(text);
    expect(await unpack(send(streamOf([text, '', '', 'end'], (stream) => stream.close())))).toBe(
      `${text}end`,
    );
  });

  test('fails when its stream does', async () => {
    const reply = await send(streamOf([text], (stream) => stream.error(new Error('cut off'))));
    await expect(reply.arrayBuffer()).rejects.toThrow('cut off');
  });

  test('is not used when compress_responses is off', async () => {
    expect(await (await send(text, false)).text()).toBe(text);
  });
});

test('the native compressor reads a stream no faster than its client, and passes a cancel on', async () => {
  const seen = { pulls: 0, cancelled: false };
  const endless = new ReadableStream({
    pull: (stream) => stream.enqueue(Buffer.from(`part ${++seen.pulls}`)),
    cancel: () => void Object.assign(seen, { cancelled: true }),
  });
  const reader = nativeCompressor.gzipStream(endless).getReader();
  for (let reads = 0; reads < 10; reads++) await reader.read();
  await reader.cancel();
  expect(seen.cancelled).toBe(true);
  expect(seen.pulls).toBeLessThan(15);
});

test('a gzipped stream arrives as it is made, and its failure cuts the connection', async () => {
  let source!: ReadableStreamDefaultController;
  const stream = new ReadableStream({
    start(controller) {
      source = controller;
      source.enqueue(Buffer.from('first part'));
    },
  });
  const host = { compressor: nativeCompressor, settings: { compress_responses: true } } as never;
  const listener = await listenOnNode({
    fetch: (incoming) => compress(host, incoming, compressible(stream, {})),
    hostname: '127.0.0.1',
    port: 0,
    idleSeconds: 75,
  } as ListenOptions);
  onTestFinished(() => listener.stop());
  const reply = await fetch(`http://127.0.0.1:${listener.port}/`);
  expect(reply.headers.get('Content-Encoding')).toBe('gzip');
  const reader = reply.body.getReader();
  expect(Buffer.from((await reader.read()).value).toString()).toBe('first part');
  source.error(new Error('cut off'));
  await expect(reader.read()).rejects.toThrow('terminated');
});
