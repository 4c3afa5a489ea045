import { expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { basic } from '../client.ts';
import { clientOf } from './client.ts';
import { block10, clientOf10, message10 } from './client-10.ts';
import {
  after,
  binding,
  block,
  CSV,
  message,
  NAMESPACE,
  NAMESPACE_10,
  STIX,
  tag,
  until,
} from './messages.ts';
import { accountRow, collectionRow, inheritedBlocks, openTaxiiDatabase, serviceRow } from './rows.ts';

const [XML_10, XML_11] = ['1.0', '1.1'].map((version) => `urn:taxii.mitre.org:message:xml:${version}`);
const DISCOVER = message10('Discovery_Request');
const KINDS = [
  [STIX, []],
  [CSV, ['hosts', 'hashes']],
];

const server = useServer(async () => ({
  settings: { legacy_responses: true },
  seedSql: await openTaxiiDatabase(
    serviceRow('manage', 'collection_management', { subscription_message: 'Hi & bye' }),
    serviceRow('members', 'poll', { subscription_required: true }),
    serviceRow('strict', 'inbox', { destination_collection_required: true, supported_content: [STIX, CSV] }),
    ...['many', 'dated', 'subscribed'].map((name) =>
      collectionRow(name, { services: ['inbox', 'poll', 'paged', 'members', 'manage'] }),
    ),
    ...['feed', 'hers', 'his'].map((name) => collectionRow(name, { bindings: KINDS })),
    collectionRow('set', { type: 'DATA_SET', services: ['inbox', 'poll', 'manage'] }),
    collectionRow('drop', { services: ['inbox', 'manage'] }),
    collectionRow('disabled', { available: false }),
    serviceRow('nowhere', 'inbox'),
    serviceRow('discovery', 'discovery', {
      authentication_required: false,
      advertised_services: ['manage', 'strict'],
    }),
    inheritedBlocks('many', `select n::text, '2020-01-01Z' from generate_series(1, 1200) n`),
    `update content_blocks set binding_id = null where id = 1;`,
    accountRow('ann', { feed: 'read', hers: 'modify', his: 'read', subscribed: 'read' }),
    accountRow('reader', { feed: 'read' }),
    accountRow('setter', { set: 'modify', dated: 'modify' }),
  ),
}));
const [admin, ann, reader, setter] = ['admin', 'ann', 'reader', 'setter'].map((name) =>
  clientOf10(server, name),
);
const nobody = clientOf10(server);
const [admin11, ann11] = [clientOf(server, 'admin'), clientOf(server, 'ann')];

test('discovery uses the names of 1.0, and each version lists its own binding first', async () => {
  const reply = await nobody.send('/discovery', DISCOVER);
  expect(reply.fields.in_response_to).toBe('7');
  const common = { service_version: 'urn:taxii.mitre.org:services:1.0', Message_Binding: [XML_10, XML_11] };
  expect(reply.records('Service_Instance')).toMatchObject([
    { ...common, service_type: 'FEED_MANAGEMENT', Address: [`${server.url}/manage`] },
    { ...common, service_type: 'INBOX', Content_Binding: [STIX, CSV] },
  ]);
  const { text } = await ann11.send('/discovery', message('Discovery_Request'));
  expect(text.match(/urn:[\w.]+:message:xml:1\.\d/g)).toEqual([XML_11, XML_10, XML_11, XML_10]);
  const options = await fetch(`${server.url}/poll`, { method: 'OPTIONS' });
  expect(options.headers.get('X-TAXII-Content-Types')).toBe(`${XML_10},${XML_11}`);
});

test('feed information lists what the caller may use and a poll service reaches', async () => {
  const feedsOf = async (caller: typeof ann) =>
    (await caller.send('/manage', message10('Feed_Information_Request'))).records('Feed');
  expect(await feedsOf(reader)).toMatchObject([{ feed_name: 'feed', Content_Binding: [STIX, CSV] }]);
  const feeds = await feedsOf(admin);
  expect(feeds.map(({ feed_name, available }) => `${feed_name} ${available}`).join()).toBe(
    'many true,dated true,subscribed true,feed true,hers true,his true,set false',
  );
  expect(feeds[0].Content_Binding).toEqual(expect.arrayContaining(['urn:stix.mitre.org:xml:1.0', STIX]));
});

test('a poll returns every block, whatever the part size', async () => {
  const reply = await admin.poll('many', '', {}, '/paged');
  expect(reply.contents).toEqual(Array.from({ length: 1200 }, (_, n) => `${n + 1}`));
  expect(reply.records('Content_Block')[0].Content_Binding).toEqual(['unknown']);
  expect(await server.sql('select id from result_sets')).toEqual([]);
});

test('a block from 1.1 comes without its subtype and message, and can be filtered by binding', async () => {
  await admin11.push(['feed'], [block('<a/>', { note: 'n' }), block('a,b', { kind: binding(CSV, 'hosts') })]);
  expect((await reader.poll('feed')).contents).toEqual(['<a/>', 'a,b']);
  expect((await reader.poll('feed', tag('Content_Binding', CSV))).records('Content_Block')).toMatchObject([
    { Content_Binding: [CSV], Content: ['a,b'] },
  ]);
  expect((await reader.poll('feed', tag('Content_Binding', 'urn:x'))).fields).toMatchObject({
    status_type: 'UNSUPPORTED_CONTENT',
    Status_Detail: [`${STIX} ${CSV}`],
  });
});

test("a feed is followed by its end timestamps, and a set keeps the sender's label", async () => {
  const label = '2001-01-01T00:00:00.000000Z';
  await setter.push('/inbox', block10('first', STIX, label));
  const first = await setter.poll('dated');
  await setter.push('/inbox', block10('second', STIX, label));
  const end = first.fields.Inclusive_End_Timestamp[0];
  expect([first.contents, (await setter.poll('dated', after(end))).contents]).toEqual([
    ['first'],
    ['second'],
  ]);
  expect((await setter.poll('dated', until(end))).contents).toEqual(['first']);
  expect((await admin11.poll('set')).blocks).toMatchObject([{ label }, { label }]);
});

test.each([
  ['2020-01-01T01:00:00+01:00', '2020-01-01T00:00:00.000001Z'],
  ['2019-12-31T23:59:59.999999Z', '2020-01-01T00:00:00.000000Z'],
  ['9999-12-31T23:59:59.999999Z', '9999-12-31T23:59:59.999999Z'],
])('a poll after %s covers the time from %s', async (exclusive, inclusive) => {
  expect((await reader.poll('feed', after(exclusive))).fields.Inclusive_Begin_Timestamp).toEqual([inclusive]);
});

test('a push reaches only the collections that its sender may modify, and is audited', async () => {
  const range = tag('Inclusive_Begin_Timestamp', '2020-01-01T00:00:00Z') + until('2021-01-01T00:00:00Z');
  const source = `<t:Source_Subscription feed_name="far" subscription_id="9">${range}</t:Source_Subscription>`;
  expect((await ann.push('/strict', source, block10('<b>é</b>'))).status).toBe('SUCCESS');
  expect((await ann11.poll('hers')).contents).toEqual(['<b>é</b>']);
  expect((await ann.poll('his')).contents).toEqual([]);
  expect(
    await server.sql(`
      select subscription_collection_name as feed, subscription_id as id from inbox_messages
      where exclusive_begin_timestamp_label = '2019-12-31 23:59:59.999999Z'`),
  ).toEqual([{ feed: 'far', id: '9' }]);

  const audit = await fetch(`${server.url}/management/audit?account=ann`, {
    headers: { Authorization: basic('admin', 'secret') },
  });
  expect((await audit.json()).entries).toEqual(
    expect.arrayContaining([
      expect.objectContaining({
        action: 'inbox.push',
        details: { blocks: 1, service: 'strict', message_id: '7' },
      }),
    ]),
  );
});

test.each([
  ['UNSUPPORTED_CONTENT', /does not accept "urn:x"/, block10('a', 'urn:x')],
  ['UNSUPPORTED_CONTENT', /without a subtype/, block10('a', CSV)],
  ['BAD_MESSAGE', /needs a binding id/, block('a')],
  ['BAD_MESSAGE', /cannot hold "Subtype"/, block('a', { kind: binding(CSV, 'hosts') })],
  ['BAD_MESSAGE', /over 300 characters/, block10('a', 'x'.repeat(301))],
  ['BAD_MESSAGE', /cannot hold "Destination_Collection_Name"/, tag('Destination_Collection_Name', 'hers')],
])('a push is refused whole with %s: %s', async (status_type, cause, fault) => {
  const { fields } = await ann.push('/strict', block10('lost'), fault);
  expect(fields).toMatchObject({ status_type, Message: [expect.stringMatching(cause)] });
  expect((await ann.poll('hers')).contents).not.toContain('lost');
});

test('a subscription is made once, polled and ended, by its owner alone', async () => {
  await admin11.push(['subscribed'], [block('stix'), block('csv', { kind: binding(CSV) })]);
  const made = await ann.manage('subscribed', 'SUBSCRIBE');
  const [subscription] = made.records('Subscription');
  const id = { subscription_id: subscription.subscription_id };
  expect(made.fields.Message).toEqual(['Hi & bye']);
  expect(subscription.Poll_Instance).toHaveLength(3);
  for (const action of ['SUBSCRIBE', 'STATUS'])
    expect((await ann.manage('subscribed', action)).records('Subscription')).toEqual([subscription]);

  expect((await admin.poll('subscribed', '', id)).status).toBe('NOT_FOUND');
  await admin.manage('subscribed', 'UNSUBSCRIBE', id);
  expect((await ann.poll('subscribed', '', {}, '/members')).status).toBe('DENIED');
  expect(await ann.poll('subscribed', '', id, '/members')).toMatchObject({
    fields: id,
    contents: ['stix', 'csv'],
  });
  expect((await ann.poll('subscribed', tag('Content_Binding', CSV), id)).contents).toEqual(['csv']);

  expect((await ann.manage('subscribed', 'UNSUBSCRIBE', id)).records('Subscription')).toEqual([id]);
  expect((await ann.manage('subscribed', 'STATUS', id)).status).toBe('NOT_FOUND');
  expect((await ann.manage('subscribed', 'STATUS')).records('Subscription')).toEqual([]);
  expect((await ann.poll('subscribed', '', id)).status).toBe('NOT_FOUND');
});

test('a subscription from 1.1 keeps its filter and its pause, and gives blocks in place of a count', async () => {
  const manage = (action: string, children: string) =>
    ann11.send(
      '/manage',
      message('Subscription_Management_Request', { action, collection_name: 'subscribed' }, children),
    );
  const wanted = tag('Subscription_Parameters', tag('Response_Type', 'COUNT_ONLY') + binding(CSV));
  const [{ Subscription_ID: subscription_id }] = (await manage('SUBSCRIBE', wanted)).records('Subscription');
  const poll = (...ids: string[]) =>
    ann.poll('subscribed', ids.map((id) => tag('Content_Binding', id)).join(''), { subscription_id });
  expect([(await poll()).contents, (await poll(STIX, CSV)).contents]).toEqual([['csv'], ['csv']]);
  expect((await poll(STIX)).status).toBe('UNSUPPORTED_CONTENT');
  await manage('PAUSE', tag('Subscription_ID', subscription_id));
  expect((await poll()).status).toBe('DENIED');
});

const asking =
  (headers: Record<string, string>, body = DISCOVER) =>
  () =>
    nobody.send('/discovery', body, headers);
const AS_10 = { 'X-TAXII-Content-Type': XML_10 };

test.each([
  ['UNAUTHORIZED', /./, '7', () => nobody.poll('feed')],
  ['UNAUTHORIZED', /./, '7', () => nobody.poll('feed', '', { 'xmlns:taxii_11': NAMESPACE })],
  ['UNAUTHORIZED', /may not read/, '7', () => reader.poll('his')],
  ['UNAUTHORIZED', /may not read/, '7', () => reader.manage('his', 'SUBSCRIBE')],
  ['UNAUTHORIZED', /may not write/, '7', () => reader.push('/inbox', block10('a'))],
  ['NOT_FOUND', /no collection "disabled"/, '7', () => admin.poll('disabled')],
  ['NOT_FOUND', /data set/, '7', () => admin.poll('set')],
  ['FAILURE', /no available collection/, '7', () => admin.push('/nowhere', block10('a'))],
  [
    'UNSUPPORTED_PROTOCOL',
    /does not push/,
    '7',
    () => ann.manage('feed', 'SUBSCRIBE', {}, tag('Push_Parameters')),
  ],
  ['UNSUPPORTED_MESSAGE', /X-TAXII-Accept/, '7', asking({ 'X-TAXII-Accept': XML_11 })],
  ['BAD_MESSAGE', /one of SUBSCRIBE, UNSUBSCRIBE, STATUS/, '7', () => ann.manage('feed', 'PAUSE')],
  ['BAD_MESSAGE', /attribute subscription_id/, '7', () => ann.manage('feed', 'UNSUBSCRIBE')],
  ['BAD_MESSAGE', /attribute feed_name/, '7', () => ann.poll('')],
  ['BAD_MESSAGE', /cannot hold "Query"/, '7', () => ann.poll('feed', tag('Query'))],
  ['BAD_MESSAGE', /Poll_Request in TAXII 1.0/, '7', () => ann.send('/poll', message10('Poll_Fulfillment'))],
  ['BAD_MESSAGE', /only digits/, '0', asking({}, message10('Discovery_Request', { message_id: 'urn:a' }))],
  ['BAD_MESSAGE', /Invalid XML/, '7', asking({}, DISCOVER.slice(0, -3))],
  ['BAD_MESSAGE', /Invalid XML/, '0', asking(AS_10, 'text')],
  ['BAD_MESSAGE', /X-TAXII-Content-Type calls for/, '0', asking(AS_10, message('Discovery_Request'))],
])('%s comes in 1.0: %s', async (status_type, cause, in_response_to, send) => {
  expect((await send()).fields).toMatchObject({
    status_type,
    in_response_to,
    Message: [expect.stringMatching(cause)],
  });
});

test.each([
  ['a default namespace', `<Discovery_Request xmlns="${NAMESPACE_10}" message_id="7"/>`, {}],
  ['only the header', '<Discovery_Request message_id="7"/>', AS_10],
  ['a preference for 1.1', DISCOVER, { 'X-TAXII-Accept': `${XML_11} ${XML_10}` }],
])('a request with %s is answered in 1.0', async (_, body, headers) => {
  expect((await nobody.send('/discovery', body, headers)).records('Service_Instance')).toHaveLength(2);
});

test('a refused 1.1 message that also declares the 1.0 namespace is answered in 1.1', async () => {
  const body = `<t:Poll_Request xmlns:taxii="${NAMESPACE_10}" xmlns:t="${NAMESPACE}" message_id="1"/>`;
  expect((await clientOf(server).send('/poll', body)).status).toBe('UNAUTHORIZED');
});

test('RETRY says when, as a timestamp', async () => {
  const guess = (tries: number) => clientOf10(server, 'stranger', `wrong-${tries}`).poll('feed');
  let reply = await guess(0);
  for (let tries = 1; tries < 50 && reply.status !== 'RETRY'; tries++) reply = await guess(tries);
  expect(reply.status).toBe('RETRY');
  expect(reply.fields.Status_Detail).toEqual([expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/)]);
});
