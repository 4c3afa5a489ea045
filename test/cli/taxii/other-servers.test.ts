import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../support/server.ts';
import { idsOf, json, pemFile, rowsAt, serve, spaced, taxii } from '../../upstream/mock.ts';
import { scratchFile, taxiiCli } from './taxii-cli.ts';

const idsIn = (bundle: string) => (JSON.parse(bundle).objects ?? []).map(({ id }) => id).sort();

/** A server that also takes posts. */
async function servePosts(tls?: 'insists') {
  const [handle, posts] = [taxii(rowsAt(spaced(25))), []];
  const server = await serve(async (url, response, request) => {
    if (request.method === 'GET') return handle(url, response);
    posts.push([url.pathname, await text(request)]);
    json(response, { success_count: 0, failure_count: 0, pending_count: 1 }, 202);
  }, tls);
  return { ...server, posts };
}

test("pull and push follow discovery, or take a root's or a collection's URL", async () => {
  const { origin, url, posts } = await servePosts();
  for (const target of [
    [origin, '-c', 'c1'],
    [origin, '-c', 'Intel', '--api-root-id', 'v21'],
    [`${origin}/api/v21`, '-c', 'c1'],
    [url],
  ])
    expect(idsIn((await taxiiCli(['pull', '--url', ...target])).stdout)).toHaveLength(25);
  expect(await taxiiCli(['push', '--url', origin, '-c', 'c1', scratchFile('a.json', '[{}]')])).toEqual({
    code: 0,
    stdout: 'Pushed 1 object to c1\n',
    stderr: 'The server has yet to store or refuse 1 object\n',
  });
  expect(posts).toEqual([['/api/v21/collections/c1/objects/', '{"objects":[{}]}']]);
});

test('a root on another origin is read without the credentials, and not pushed to', async () => {
  const other = await servePosts();
  const { origin } = await serve((url, response) =>
    json(response, { api_roots: [`${other.origin}/api/v21/`] }, url.pathname === '/taxii2/' ? 200 : 404),
  );
  const target = ['--url', origin, '--token', 'secret', '-c', 'c1'];
  expect(idsIn((await taxiiCli(['pull', ...target])).stdout)).toHaveLength(25);
  expect((await taxiiCli(['push', ...target, scratchFile('a.json', '[{}]')])).stderr).toContain(
    `--url ${other.url}`,
  );
  expect([other.posts, other.requests.filter(({ headers }) => headers.authorization)]).toEqual([[], []]);
});

test('a private CA and a client certificate serve both commands, and no other origin', async () => {
  const { origin, url, posts } = await servePosts('insists');
  const trust = ['--ca-certificate', pemFile('ca.crt')];
  const all = [
    ...trust,
    '--client-certificate',
    pemFile('client.crt'),
    '--client-key',
    pemFile('client.key'),
  ];
  expect(idsIn((await taxiiCli(['pull', '--url', origin, '-c', 'c1', ...all])).stdout)).toHaveLength(25);
  await taxiiCli(['push', '--url', url, ...all, scratchFile('a.json', '[{}]')]);
  expect(posts).toHaveLength(1);
  expect(await taxiiCli(['pull', '--url', url])).toMatchObject({
    code: 5,
    stderr: expect.stringContaining('not trusted'),
  });

  const other = await serve((_, response) => json(response, { type: 'bundle' }), 'asks');
  const moved = await serve(
    (_, response) => response.writeHead(302, { Location: other.origin }).end(),
    'insists',
  );
  expect((await taxiiCli(['pull', '--url', `${moved.origin}/bundle.json`, ...all])).code).toBe(0);
  expect(other.requests.map(({ client }) => client)).toEqual([undefined]);
});

test('the checkpoint moves only once the output is whole', async () => {
  const rows = rowsAt(spaced(25));
  const handle = taxii(rows);
  let isBroken = true;
  const { url } = await serve((url, response) =>
    isBroken && url.searchParams.get('next') === '20'
      ? response.write('{"objects":[', () => response.destroy())
      : handle(url, response),
  );
  const [state, file] = ['state', 'new.json'].map((name) => join(scratchFolder(), name));
  const pull = (more: string[], options = {}) =>
    taxiiCli(['pull', '--url', url, '--checkpoint', state, ...more], options);
  expect(await pull(['-o', file])).toMatchObject({ code: 5, stderr: expect.stringContaining('cut off') });
  isBroken = false;
  expect((await pull([], { under: ['bash', '-c', '"$@" > /dev/full', 'bash'] })).code).toBe(1);
  expect([state, file].map(existsSync)).toEqual([false, false]);

  await pull(['-o', file]);
  expect(idsIn(readFileSync(file, 'utf8'))).toEqual(idsOf(rows));
  rows.push(...rowsAt([9e7], 100));
  expect(idsIn((await pull([])).stdout)).toEqual(['x--100']);
  expect((await pull(['--type', 'tool'])).stderr).toContain(
    'checkpoint of another collection or other filters',
  );
});
