import { expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { clientOf } from './client.ts';
import { binding, block, CSV, message, NAMESPACE, STIX, tag } from './messages.ts';
import { accountRow, collectionRow, openTaxiiDatabase, serviceRow } from './rows.ts';

const HTTP = 'urn:taxii.mitre.org:protocol:http:1.0';
const HTTPS = 'urn:taxii.mitre.org:protocol:https:1.0';
const DISCOVER = message('Discovery_Request');

const server = useServer(async () => ({
  seedSql: await openTaxiiDatabase(
    serviceRow('all', 'DISCOVERY', { properties: { path: '/services/discovery' } }),
    serviceRow('some', 'discovery', {
      authentication_required: false,
      advertised_services: ['far', 'manage', 'gone'],
    }),
    serviceRow('manage', 'collection_management', {
      protocol_bindings: [HTTP, HTTPS],
      subscription_message: 'Hi & bye',
    }),
    serviceRow('far', 'poll', { address: 'https://far.example/poll', available: false }),
    serviceRow('off', 'poll', { available: false, protocol_bindings: [] }),
    serviceRow('members', 'poll', { subscription_required: true }),
    serviceRow('plain', 'collection_management', { subscription_supported: false }),
    collectionRow('feed', {
      bindings: [
        [STIX, []],
        [CSV, ['hosts']],
      ],
    }),
    collectionRow('set', { type: 'DATA_SET', services: ['manage', 'inbox'] }),
    collectionRow('disabled', { available: false }),
    accountRow('ann', { feed: 'read' }),
    `insert into subscriptions values (now(), '99999999999999999999', 2, '{"response_type": "COUNT_ONLY", "content_bindings": "[[\\"urn:x\\", []]]"}', 'PAUSED', 'manage');`,
  ),
}));
const [admin, ann, nobody] = [clientOf(server, 'admin'), clientOf(server, 'ann'), clientOf(server)];

test('discovery lists the advertised services, once for each protocol', async () => {
  const reply = await nobody.send('/some', DISCOVER);
  expect(reply.attributes.in_response_to).toBe('urn:m:7');
  expect(reply.records('Service_Instance')).toMatchObject([
    {
      service_type: 'POLL',
      available: 'false',
      Address: 'https://far.example/poll',
      Protocol_Binding: HTTPS,
    },
    { service_type: 'COLLECTION_MANAGEMENT', Address: `${server.url}/manage`, Protocol_Binding: HTTP },
    { Address: `${server.url.replace('http', 'https')}/manage`, Protocol_Binding: HTTPS },
  ]);
});

test('without a list, discovery shows every service that is not hidden', async () => {
  const { text } = await ann.send('/services/discovery/?any=query', DISCOVER);
  expect(text).toContain(`${server.url}/services/discovery<`);
  expect(text).toContain(`${server.url}/paged<`);
  expect(text).not.toContain('/off<');
});

test('a service needs credentials unless it says otherwise, and the log names it', async () => {
  const refused = { status: 'UNAUTHORIZED', attributes: { in_response_to: 'urn:m:7' } };
  expect(await nobody.send('/services/discovery', DISCOVER)).toMatchObject(refused);
  expect(await clientOf(server, 'ann', 'wrong').send('/some', DISCOVER)).toMatchObject(refused);
  const named = /need credentials.* services="(.*)"/.exec(server.output())?.[1].split(', ');
  expect(named?.sort().join(' ')).toBe('all far inbox manage members off paged plain poll');
});

test('collection information shows what the caller may use, and the ways to it', async () => {
  const ask = message('Collection_Information_Request');
  const [feed, set, ...others] = (await admin.send('/manage', ask)).records('Collection');
  expect(feed).toMatchObject({ collection_name: 'feed', collection_type: 'DATA_FEED', Description: '' });
  expect(feed).toHaveProperty('Polling_Service');
  expect(set).toMatchObject({
    collection_type: 'DATA_SET',
    Receiving_Inbox_Service: expect.stringContaining('/inbox'),
  });
  expect(set).not.toHaveProperty('Polling_Service');
  expect(others).toEqual([]);
  expect((await ann.send('/manage', ask)).records('Collection')).toEqual([
    { ...feed, Receiving_Inbox_Service: undefined },
  ]);
});

test('OPTIONS is answered, other paths are not found, and a disabled service refuses', async () => {
  expect((await fetch(`${server.url}/poll`, { method: 'OPTIONS' })).headers.get('Allow')).toBe(
    'POST, OPTIONS',
  );
  expect((await fetch(`${server.url}/nothing`, { method: 'POST' })).status).toBe(404);
  expect((await admin.poll('feed', '', '/off')).status).toBe('FAILURE');
});

test.each([
  ['a byte order mark and CRLF', `\uFEFF<?xml version="1.0"?>\r\n${DISCOVER}\r\n`],
  ['UTF-16', Buffer.from(`\uFEFF${DISCOVER}`, 'utf16le')],
  ['a default namespace', `<Discovery_Request xmlns="${NAMESPACE}" message_id='urn:m:7'/>`],
  ['no namespace', '<Discovery_Request message_id="urn:m:7"/>'],
])('a request with %s is understood', async (_, body) => {
  expect(await nobody.send('/some', body)).toMatchObject({
    name: 'Discovery_Response',
    attributes: { in_response_to: 'urn:m:7' },
  });
});

test.each([
  ['its declaration', '<?xml version="1.0" encoding="windows-1251"?>', 'application/xml'],
  ['its charset', '', 'application/xml; charset=windows-1251'],
])('a request is read in the encoding of %s', async (_, declaration, type) => {
  const body = Buffer.from(`${declaration}<Discovery_Request message_id="\xe4\xe0"/>`, 'latin1');
  expect((await nobody.send('/some', body, { 'Content-Type': type })).attributes.in_response_to).toBe('да');
});

test.each([
  [`<?xml version="1.0" encoding="ebcdic"?>${DISCOVER}`, /unknown encoding "ebcdic"/, 'urn:m:7'],
  ['', /no root element/, '0'],
  [DISCOVER.slice(0, -3), /Invalid XML at line 1/, 'urn:m:7'],
  ['<Discovery_Request/>', /needs the attribute message_id/, '0'],
  ['<Discovery_Request xmlns="urn:x" message_id="1"/>', /namespace "urn:x"/, '1'],
  [message('constructor'), /takes Discovery_Request/, 'urn:m:7'],
  [`<!DOCTYPE a [<!ENTITY b "c">]>${DISCOVER}`, /ENTITY declarations are not allowed/, 'urn:m:7'],
  [DISCOVER + ' '.repeat(1024 * 1024), /limit of 1048576 bytes/, '0'],
])('bad message %# is refused with its cause', async (body, cause, in_response_to) => {
  expect(await nobody.send('/some', body)).toMatchObject({
    status: 'BAD_MESSAGE',
    message: expect.stringMatching(cause),
    attributes: { in_response_to },
  });
});

test('an unknown message binding is unsupported, and so is an answer in another version', async () => {
  const [old, current] = ['1.0', '1.1'].map((version) => `urn:taxii.mitre.org:message:xml:${version}`);
  const refused = { status: 'UNSUPPORTED_MESSAGE', details: { SUPPORTED_BINDING: [old, current] } };
  expect(await nobody.send('/some', DISCOVER, { 'X-TAXII-Content-Type': 'urn:x' })).toMatchObject(refused);
  expect(await nobody.send('/some', DISCOVER, { 'X-TAXII-Accept': 'urn:x' })).toMatchObject(refused);
  expect(await nobody.send('/some', DISCOVER, { 'X-TAXII-Accept': old })).toMatchObject(refused);
});

function manage(
  caller: typeof ann,
  action: string,
  children = '',
  collection_name = 'feed',
  path = '/manage',
) {
  return caller.send(path, message('Subscription_Management_Request', { action, collection_name }, children));
}

test('a subscription is made once, polled, paused, resumed and ended, by its owner alone', async () => {
  await admin.push(['feed'], [block('stix'), block('csv', { kind: binding(CSV, 'hosts') })]);
  const wanted = tag('Subscription_Parameters', binding(CSV));
  const made = await manage(ann, 'SUBSCRIBE', wanted);
  const [subscription] = made.records('Subscription');
  expect([made.message, subscription.status]).toEqual(['Hi & bye', 'ACTIVE']);
  expect((await manage(ann, 'SUBSCRIBE', wanted)).records('Subscription')).toEqual([subscription]);
  expect((await manage(ann, 'STATUS')).records('Subscription')).toEqual([subscription]);
  const id = tag('Subscription_ID', subscription.Subscription_ID);
  const stateAfter = async (action: string, caller = ann) =>
    (await manage(caller, action, id)).records('Subscription')[0].status;

  expect((await manage(admin, 'PAUSE', id)).status).toBe('NOT_FOUND');
  expect((await admin.poll('feed', id)).status).toBe('NOT_FOUND');
  expect(await stateAfter('UNSUBSCRIBE', admin)).toBe('UNSUBSCRIBED');
  expect((await ann.poll('feed', '', '/members')).status).toBe('DENIED');
  expect((await ann.poll('feed', id, '/members')).contents).toEqual(['csv']);

  expect(await stateAfter('PAUSE')).toBe('PAUSED');
  expect((await ann.poll('feed', id)).status).toBe('DENIED');
  expect(await stateAfter('RESUME')).toBe('ACTIVE');
  expect(await stateAfter('UNSUBSCRIBE')).toBe('UNSUBSCRIBED');
  expect((await manage(ann, 'RESUME', id)).status).toBe('NOT_FOUND');
  expect((await ann.poll('feed', id)).status).toBe('NOT_FOUND');
  expect((await manage(ann, 'STATUS')).records('Subscription')).toEqual([]);
});

test("OpenTAXII's subscriptions are still there", async () => {
  expect((await manage(admin, 'STATUS', '', 'set')).records('Subscription')).toEqual([
    { status: 'PAUSED', Subscription_ID: '99999999999999999999', Subscription_Parameters: 'COUNT_ONLY' },
  ]);
});

test.each([
  ['UNSUPPORTED_PROTOCOL', 'SUBSCRIBE', tag('Push_Parameters'), 'feed', '/manage'],
  ['UNSUPPORTED_QUERY', 'SUBSCRIBE', tag('Subscription_Parameters', tag('Query')), 'feed', '/manage'],
  [
    'UNSUPPORTED_CONTENT',
    'SUBSCRIBE',
    tag('Subscription_Parameters', binding(CSV, 'hashes')),
    'feed',
    '/manage',
  ],
  ['BAD_MESSAGE', 'PAUSE', '', 'feed', '/manage'],
  ['BAD_MESSAGE', 'RENEW', '', 'feed', '/manage'],
  ['NOT_FOUND', 'SUBSCRIBE', '', 'disabled', '/manage'],
  ['UNAUTHORIZED', 'SUBSCRIBE', '', 'set', '/manage'],
  ['DENIED', 'SUBSCRIBE', '', 'feed', '/plain'],
])('%s answers %s (%#)', async (status, ...request) => {
  expect((await manage(ann, ...request)).status).toBe(status);
});

test('a changed row is served, with our own keys over the stored ones', async () => {
  await server.sql(`update services set parapet_properties = '{"path": "/moved here"}' where id = 'some'`);
  expect((await nobody.send('/moved%20here', DISCOVER)).name).toBe('Discovery_Response');
});
