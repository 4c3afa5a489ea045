// No server runs here, and the only fetcher is a stand-in, so nothing can be sent anywhere.
import { expect, test } from 'vitest';
import { createOperatorApp, migrate } from '../../../lib/app.ts';
import { parseSettings } from '../../../lib/config/settings.ts';
import { createFeedWorker } from '../../../lib/taxii/index.ts';
import { copyEmptyDatabase, withEmbedded, withPostgres } from '../../support/databases.ts';
import { databaseWith, hasPostgres } from '../../support/own-postgres.ts';
import { scratchFolder } from '../../support/paths.ts';
import { tools } from '../client.ts';

const LINK_LOCAL = 'http://169.254.0.9/feed';

async function withHost(answer: (url: URL) => Response | Promise<Response>, use) {
  const asked: string[] = [];
  const fetcher = {
    async get({ url }) {
      asked.push(url.host);
      return answer(url);
    },
  };
  async function useDatabase(db) {
    const logger = { error() {}, warn() {}, info() {}, debug() {} };
    const host = {
      db,
      fetcher,
      logger,
      settings: parseSettings({ auth: { secret: 's'.repeat(32) } }),
      only: 'taxii',
    };
    await migrate(db, host);
    const app = createOperatorApp(host);
    async function call(method: string, path: string, fields?: object) {
      const request = {
        method,
        body: JSON.stringify(fields),
        headers: { 'Content-Type': 'application/json' },
      };
      return (await app.request(`/management/${path}`, request)).json();
    }
    await call('POST', 'api-roots', { title: 'Main' });
    await call('POST', 'api-roots/default/collections', { title: 'Mirror' });
    const worker = createFeedWorker(host);
    await use({ db, call, worker, asked }).finally(() => worker.stop());
  }
  if (hasPostgres) return withPostgres(await databaseWith(), useDatabase);
  const folder = scratchFolder();
  await copyEmptyDatabase(folder);
  return withEmbedded(folder, useDatabase);
}

test('a link-local address is refused as a URL and as a redirect', () =>
  withHost(
    () => Response.redirect(LINK_LOCAL),
    async ({ call, worker, asked }) => {
      for (const url of [LINK_LOCAL, 'http://0xa9fe0009/', 'http://u:p@[fe80::9]/'])
        expect((await call('POST', 'feeds', { url, collection: 'Mirror' })).error).toContain('link-local');
      const { id } = await call('POST', 'feeds', { url: 'http://feed.invalid/a.json', collection: 'Mirror' });
      expect((await call('PATCH', `feeds/${id}`, { url: LINK_LOCAL })).error).toContain('link-local');
      expect(asked).toEqual([]);
      await worker.tick();
      await expect.poll(async () => (await call('GET', `feeds/${id}`)).last_error).toContain('link-local');
      expect(asked).toEqual(['feed.invalid']);
    },
  ));

test('a page that arrives after its feed was taken over is not stored', () => {
  let reply: (response: Response) => void;
  return withHost(
    () =>
      new Promise((resolve) => {
        reply = resolve;
      }),
    async ({ db, call, worker, asked }) => {
      const { id } = await call('POST', 'feeds', { url: 'http://feed.invalid/a.json', collection: 'Mirror' });
      await worker.tick();
      await expect.poll(() => asked.length).toBe(1);
      await db`update parapet_feeds set lease = ${crypto.randomUUID()}`;
      reply(Response.json({ type: 'bundle', objects: tools(3) }));
      // A rolled-back insert still leaves its mark in the table's file.
      await expect
        .poll(async () => (await db`select pg_relation_size('opentaxii_stixobject') as size`)[0].size)
        .toBeGreaterThan(0);
      await worker.stop();
      expect(await db`select id from opentaxii_stixobject`).toHaveLength(0);
      expect(await call('GET', `feeds/${id}`)).toMatchObject({
        status: 'running',
        stored: 0,
        last_error: null,
      });
    },
  );
});
