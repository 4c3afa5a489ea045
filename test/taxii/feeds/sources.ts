import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { TAXII } from '../client.ts';

/** A server on loopback that notes what it is asked. */
export async function startSource(answer: (response: ServerResponse, url: URL) => unknown) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    answer(response, new URL(request.url, 'http://127.0.0.1'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  return {
    requests,
    origin,
    bundle: `${origin}/bundle.json`,
    collection: `${origin}/api/collections/91a7b528-80eb-42ed-a74d-c6fbd5a26116/`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** An object that is given as text is sent as it is. */
function listOf(objects: unknown[]) {
  return `[${objects.map((each) => (typeof each === 'string' ? each : JSON.stringify(each)))}]`;
}

/** Answers with the objects that the list holds at the time. */
export function asBundle(objects: unknown[]) {
  return (response: ServerResponse) =>
    response
      .writeHead(200, { 'Content-Type': 'application/json' })
      .end(`{"type":"bundle","objects":${listOf(objects)}}`);
}

/** The address of a bundle, until the test ends. It demands the `authorization`, and answers once `held` settles. */
export async function publish({ objects, authorization = undefined, held = undefined }) {
  const source = await startSource(async (response) => {
    if (response.req.headers.authorization !== authorization) return response.writeHead(401).end();
    await held;
    asBundle(objects)(response);
  });
  onTestFinished(source.close);
  return source.bundle;
}

/** Answers as a TAXII collection whose pages arrived a second apart. */
export function asPages(pages: unknown[][]) {
  const dateOf = (page: number) => new Date(Date.UTC(2020, 0, 1, 0, 0, page)).toISOString();
  return (response: ServerResponse, { searchParams }: URL) => {
    const after = Date.parse(searchParams.get('added_after') ?? '2000-01-01');
    const at = Number(
      searchParams.get('next') ?? pages.findIndex((_, page) => Date.parse(dateOf(page)) > after),
    );
    response.setHeader('Content-Type', TAXII);
    if (!pages[at]) return response.end('{}');
    const rest = at + 1 < pages.length ? `"more":true,"next":"${at + 1}"` : '"more":false';
    response
      .setHeader('X-TAXII-Date-Added-First', dateOf(at))
      .setHeader('X-TAXII-Date-Added-Last', dateOf(at));
    return response.end(`{${rest},"objects":${listOf(pages[at])}}`);
  };
}

/** The feed, once it is between runs. */
export async function settled(admin, { id }: { id: number }) {
  for (;;) {
    const { body } = await admin.get(`/management/feeds/${id}`);
    if (body.status !== 'running') return body;
    await sleep(50);
  }
}

export async function runAgain(admin, feed: { id: number }, fields = {}) {
  expect((await admin.send('POST', `/management/feeds/${feed.id}/run`, fields)).status).toBe(200);
  return settled(admin, feed);
}
