import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { databaseWith, hasPostgres } from '../../support/own-postgres.ts';
import { type ServerOptions, startServer } from '../../support/server.ts';
import { ADMIN_SQL, basic, clientOf, idsOf, tools, useExchange } from '../client.ts';
import { asPages, settled, startSource } from './sources.ts';

const upstream = useExchange({
  ownProcess: true,
  settings: { taxii2: { max_pagination_limit: 25, default_pagination_limit: 25 } },
});

async function start(options: ServerOptions) {
  const server = await startServer(options);
  onTestFinished(() => server.stop());
  return { server, admin: clientOf(server, basic('admin', 'admin-pass')) };
}

async function addFeed(admin, fields: object) {
  await admin.send('POST', '/management/api-roots', { title: 'Main' });
  const { id } = (await admin.send('POST', '/management/api-roots/default/collections', { title: 'Mirror' }))
    .body;
  const { body: feed } = await admin.send('POST', '/management/feeds', { collection: id, ...fields });
  return {
    feed,
    objects: `/taxii2/default/collections/${id}/objects/?`,
    read: async (by = admin) => (await by.get(`/management/feeds/${feed.id}`)).body,
  };
}

test('a mirror of another Parapet ends equal to it, though each is killed along the way', async () => {
  const total = 5000;
  const { path } = await upstream.newCollection();
  await upstream.admin.add(path, tools(total));
  const { server, admin } = await start({ accountsSql: ADMIN_SQL, args: ['--only', 'taxii'] });
  const { objects, read } = await addFeed(admin, {
    url: upstream.server.url + path,
    username: 'admin',
    password: 'admin-pass',
    interval_secs: 1,
  });
  let stored = 0;
  for (const killed of [server, upstream.server]) {
    await expect.poll(async () => (await read()).stored).toBeGreaterThan(stored);
    await killed.kill();
    await killed.restart();
    ({ stored } = await read());
    expect(stored).toBeLessThan(total);
  }
  await expect.poll(read).toMatchObject({ stored: total, refused: 0, last_error: null, status: 'waiting' });
  expect(await admin.walk(objects)).toEqual(await upstream.admin.walk(`${path}/objects/?`));
});

test.runIf(hasPostgres)(
  'one of two servers runs each feed, and the other goes on when it stops',
  async () => {
    const databaseUrl = await databaseWith(ADMIN_SQL);
    const pages = [tools(2), tools(2), tools(2)];
    let isStalled = true;
    const source = await startSource(
      (response, url) => (isStalled && url.searchParams.get('next') === '2') || asPages(pages)(response, url),
    );
    onTestFinished(source.close);
    const first = await start({ databaseUrl, program: 'taxii-server' });
    const { feed, objects, read } = await addFeed(first.admin, { url: source.collection });
    await expect.poll(() => source.requests.at(-1)?.url).toContain('next=2');
    const asked = source.requests.length;

    const second = await start({ databaseUrl });
    // Longer than a lease, so only its renewal keeps the second server out.
    await sleep(19_000);
    expect(source.requests).toHaveLength(asked);
    isStalled = false;
    expect((await first.server.kill('SIGTERM')).code).toBe(0);
    expect(await settled(second.admin, feed)).toMatchObject({ stored: 6, unchanged: 0, failures: 0 });
    expect(idsOf(await second.admin.walk(objects))).toEqual(idsOf(pages.flat()));
    expect(first.server.output()).not.toMatch(/cutting off|feed failed/);

    await first.server.restart();
    const many = await startSource(asPages([tools(1)]));
    onTestFinished(many.close);
    const { collection } = await read();
    const feeds = await Promise.all(
      Array.from({ length: 20 }, async (_, at) => {
        const { admin } = at % 2 ? first : second;
        return (
          await admin.send('POST', '/management/feeds', { url: `${many.collection}?n=${at}`, collection })
        ).body;
      }),
    );
    for (const each of feeds) await settled(first.admin, each);
    const urls = many.requests.map(({ url }) => url);
    expect(urls).toEqual([...new Set(urls)]);
    expect(new Set(urls.map((url) => /n=(\d+)/.exec(url)[1])).size).toBe(20);
  },
);
