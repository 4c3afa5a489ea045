import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { watchRoom } from '../../../lib/db/room.ts';
import { countsOf } from '../../../lib/matches/counts.ts';
import { basic, clientOf } from '../../taxii/client.ts';
import { clientOf as clientOfV1 } from '../../taxii/v1/client.ts';
import { block, tag } from '../../taxii/v1/messages.ts';
import { collectionRow, openTaxiiDatabase } from '../../taxii/v1/rows.ts';
import { EVERY_STATEMENT, everyTable, useMounted, watched } from './mounted.ts';

const mounted = useMounted(() => openTaxiiDatabase(collectionRow('busy'), collectionRow('quiet')));
const admin = clientOf(mounted, basic('admin', 'secret'));
const v1 = clientOfV1(mounted, 'admin');
const [BUSY, QUIET] = ['busy', 'quiet'].map((alias) => `/taxii2/default/collections/${alias}`);
/** Polls and sign-ins are counted in these. */
const tables = () => everyTable(mounted.raw, ['parapet_polls', 'parapet_credential_uses', 'parapet_audit']);

const addresses = (count: number, first = 0) =>
  Array.from({ length: count }, (_, n) => ({
    type: 'ipv4-addr',
    spec_version: '2.1',
    id: `ipv4-addr--00000000-0000-4000-8000-${String(first + n).padStart(12, '0')}`,
    value: '192.0.2.1',
  }));
const manyBlocks = Array.from({ length: 2001 }, (_, n) => block(`block ${n}`));

beforeAll(async () => {
  const { body: root } = await admin.send('POST', '/management/api-roots', { title: 'Root', default: true });
  for (const alias of ['busy', 'quiet']) {
    await admin.send('POST', `/management/api-roots/${root.id}/collections`, { title: alias, alias });
    await v1.fill(alias, ['first']);
  }
  for (const path of [BUSY, QUIET]) expect((await admin.add(path, addresses(1))).status).toBe(202);
});

test('a large post that fails is seen by nobody and leaves nothing, and other collections go on', async () => {
  const before = await tables();
  let end = await mounted.leaveUnfinished(() => admin.add(BUSY, addresses(1001, 1)));
  expect(await tables()).not.toEqual(before);
  expect((await end()).status).toBe(500);
  expect(await tables()).toEqual(before);

  end = await mounted.leaveUnfinished(() => admin.add(BUSY, addresses(1001, 1)));
  const [unfinished] = addresses(1, 1);
  const waiting = [admin.get(`${BUSY}/objects/`), admin.get(`${BUSY}/objects/${unfinished.id}/`)].map(
    watched,
  );
  expect((await admin.add(QUIET, addresses(1, 1))).status).toBe(202);
  expect((await admin.get(`${QUIET}/objects/`)).body.objects).toHaveLength(2);
  expect((await admin.get(`${QUIET}/objects/${unfinished.id}/`)).status).toBe(200);
  expect((await v1.poll('busy')).contents).toEqual(['first']);
  expect(waiting.map(({ isAnswered }) => isAnswered)).toEqual([false, false]);
  await end();
  expect((await waiting[0].reply).body.objects).toEqual(addresses(1));
  expect((await waiting[1].reply).status).toBe(404);
});

test('so is a large inbox message', async () => {
  const before = await tables();
  let end = await mounted.leaveUnfinished(() => v1.push(['busy'], manyBlocks));
  expect(await tables()).not.toEqual(before);
  expect((await end()).status).toBe('FAILURE');
  expect(await tables()).toEqual(before);

  end = await mounted.leaveUnfinished(() => v1.push(['busy'], manyBlocks));
  const poll = watched(v1.poll('busy'));
  await v1.fill('quiet', ['second']);
  expect((await v1.poll('quiet')).contents).toEqual(['first', 'second']);
  expect(poll.isAnswered).toBe(false);
  await end();
  expect((await poll.reply).contents).toEqual(['first']);
});

test('both are stored whole in pieces', async () => {
  Object.assign(mounted.pace, EVERY_STATEMENT);
  await Promise.all([admin.add(BUSY, addresses(1001, 1)), v1.push(['busy'], manyBlocks)]);
  expect(await admin.walk(`${BUSY}/manifest/?limit=1000`)).toHaveLength(1002);
  expect((await v1.poll('busy')).contents).toHaveLength(2002);
  expect([...(await mounted.raw`select volume from data_collections where name = 'busy'`)]).toEqual([
    { volume: 2002 },
  ]);
});

test('a long message lets others through while its parts are sent, and leaves none of them', async () => {
  const temporary = () => mounted.raw`select from pg_class where relpersistence = 't' and relkind = 'r'`;
  const long = 'a'.repeat(5 * 1024 * 1024);
  let end = await mounted.pauseOnceFound(temporary, () => v1.push(['busy'], [block(long)]));
  await v1.fill('quiet', ['meanwhile']);
  expect((await end()).status).toBe('SUCCESS');
  expect((await v1.poll('busy')).contents.at(-1)).toBe(long);
  expect(await temporary()).toHaveLength(0);

  const before = await tables();
  end = await mounted.pauseOnceFound(temporary, () => v1.push(['busy'], [block(long)]));
  await mounted.raw`alter table inbox_messages add constraint refuses check (false) not valid`;
  expect((await end()).status).toBe('FAILURE');
  await mounted.raw`alter table inbox_messages drop constraint refuses`;
  expect(await temporary()).toHaveLength(0);
  expect(await tables()).toEqual(before);
});

test('a long message without blocks holds no collection, so it is stored in one transaction', async () => {
  const push = () => v1.push(['busy'], [tag('Message', 'a'.repeat(5 * 1024 * 1024))]);
  await expect(mounted.leaveUnfinished(push)).rejects.toThrow('without a pause: SUCCESS');
});

test('a database that is busy for seconds is still ready', async () => {
  const held = await mounted.raw.reserve();
  const ready = admin.get('/management/ready');
  await sleep(2500);
  held.release();
  expect((await ready).status).toBe(200);
});

test("a collection's deletion lets others through, and is all or nothing", async () => {
  const { body } = await admin.send('POST', '/management/api-roots/default/collections', { title: 'Doomed' });
  const path = `/taxii2/default/collections/${body.id}`;
  await admin.add(path, addresses(2001));
  const remove = () => admin.send('DELETE', `/management/collections/${body.id}`);
  const before = await tables();
  const end = await mounted.leaveUnfinished(remove);
  expect(await tables()).not.toEqual(before);
  const waiting = admin.walk(`${path}/manifest/?limit=1000`);
  expect((await admin.get(`${QUIET}/objects/`)).status).toBe(200);
  expect((await end()).status).toBe(500);
  expect(await waiting).toHaveLength(2001);
  expect(await tables()).toEqual(before);

  Object.assign(mounted.pace, EVERY_STATEMENT);
  // The disk fills with the copies, so it starts again without them.
  let asked = 0;
  watchRoom(mounted.db, async () => ++asked < 8);
  onTestFinished(() => watchRoom(mounted.db, async () => true));
  expect((await remove()).status).toBe(200);
  expect(asked).toBeGreaterThanOrEqual(8);
  expect(await mounted.raw`select from opentaxii_stixobject where collection_id = ${body.id}`).toHaveLength(
    0,
  );
});

test('what was counted before the first objects of a large post is not kept after it', async () => {
  await admin.add(QUIET, addresses(2100, 10));
  const [{ id, writer }] =
    await mounted.raw`select id, xmin::text as writer from opentaxii_collection where alias = 'quiet'`;
  const feed = { collectionId: id, ceiling: undefined, now: new Date().toISOString() };
  const searched = async () => (await countsOf(mounted.db, mounted.db, feed)).searched;

  const end = await mounted.pauseOnceFound(
    () => mounted.raw`select from opentaxii_collection where id = ${id} and xmin::text <> ${writer}`,
    () => admin.add(QUIET, addresses(1001, 5000)),
  );
  const before = await searched();
  expect((await end()).status).toBe(202);
  expect(await searched()).toBe(before + 1001);
});
