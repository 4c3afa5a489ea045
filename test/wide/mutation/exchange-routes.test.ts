import { beforeAll, expect, test } from 'vitest';
import { MATCH_FIELDS } from '../../../lib/taxii/v2/match/fields.ts';
import { mutateFile, mutateText, mutateValue } from '../../mutation/mutate.ts';
import { BUNDLE, INSTANT, STIX_OBJECTS, SYNC_FILE } from '../../mutation/seeds.ts';
import { basic, cheapHash, TAXII, useExchange } from '../../taxii/client.ts';
import { UUID } from '../../taxii/stix/entries.ts';
import { clientOf, sync } from '../../taxii/v1/client.ts';
import { block10, message10 } from '../../taxii/v1/client-10.ts';
import { after, binding, block, COUNT_ONLY, message, tag, until } from '../../taxii/v1/messages.ts';
import { mutatedHeader, pathFor, queryOf, tryRequests } from './requests.ts';

const { server, admin, newCollection, create } = useExchange();
const known = { root: 'default', object: STIX_OBJECTS[0].id, username: 'spare' };
const manage = (action, ...children) =>
  message('Subscription_Management_Request', { action, collection_name: 'feed' }, ...children);

beforeAll(async () => {
  const { id, path } = await newCollection();
  await sync(server, SYNC_FILE);
  await create('accounts', { username: 'spare', password: 'secret' });
  const v1 = clientOf(server, 'admin', 'admin-pass');
  await v1.fill('feed', ['a', 'b', 'c']);
  Object.assign(known, {
    collection: id,
    status: (await admin.add(path, STIX_OBJECTS)).body.id,
    next: (await admin.get(`${path}/objects/?limit=1`)).body.next,
    token: (await admin.send('POST', '/management/auth', { username: 'admin', password: 'admin-pass' })).body
      .token,
    result: (await v1.poll('feed')).attributes.result_id,
    subscription: (await v1.send('/manage', manage('SUBSCRIBE'))).records('Subscription')[0].Subscription_ID,
  });
});

function request(random, route, type, body = undefined, query = {}) {
  const [method, template] = route.split(' ');
  const headers = { Authorization: `Bearer ${known.token}`, Accept: TAXII, 'Content-Type': type };
  if (random.oneIn(8)) Object.assign(headers, mutatedHeader(random));
  return { method, path: pathFor(random, template, known) + queryOf(query), headers, body };
}

function filters(random) {
  const own = Object.entries({
    ...{ limit: '2', added_after: INSTANT, next: known.next, 'match[id]': known.object },
    ...{
      'match[type]': 'indicator,file',
      'match[version]': `first,${INSTANT}`,
      'match[spec_version]': '2.0,2.1',
    },
  });
  const values = ['a,b', '50', 'true', 'red', INSTANT, known.object];
  const extra = () => [`match[${random.pick(MATCH_FIELDS)}]`, random.pick(values)];
  const pairs = Array.from({ length: random.below(3) }, () => (random.oneIn(3) ? extra() : random.pick(own)));
  return Object.fromEntries(
    pairs.map(([name, value]) => [name, random.oneIn(2) ? mutateText(random, value) : value]),
  );
}

const COLLECTION = '/taxii2/{root}/collections/{collection}';

test.each([
  `POST ${COLLECTION}/objects/`,
  ...['/taxii2/', '/taxii2/{root}/', '/taxii2/{root}/status/{status}/', '/taxii2/{root}/collections/'].map(
    (path) => `GET ${path}`,
  ),
  ...['', 'manifest/', 'objects/', 'objects/{object}/', 'objects/{object}/versions/'].map(
    (path) => `GET ${COLLECTION}/${path}`,
  ),
  `DELETE ${COLLECTION}/objects/{object}/`,
])('%s answers every mutated request', async (route) => {
  const isPost = route.startsWith('POST');
  const make = (random) =>
    isPost
      ? request(random, route, TAXII, mutateFile(random, BUNDLE))
      : request(random, route, TAXII, undefined, filters(random));
  expect(await tryRequests(server, route, /objects|manifest/.test(route) ? 60 : 20, make)).toBeGreaterThan(0);
});

test.each(['txt', 'csv'])('blocklist.%s answers every mutated request', async (format) => {
  const make = (random) => {
    const query = { kind: random.pick(['ip', 'domain', 'url', 'sha256']), ...filters(random) };
    return request(random, `GET ${COLLECTION}/blocklist.${format}`, TAXII, undefined, query);
  };
  expect(await tryRequests(server, `GET blocklist.${format}`, 30, make)).toBeGreaterThan(0);
});

const wanted = tag('Response_Type', 'FULL') + binding('urn:a', 'b');
const subscription = () => tag('Subscription_ID', known.subscription);
const feed = () => ({ feed_name: 'feed', subscription_id: known.subscription });
const poll = (...children) => message('Poll_Request', { collection_name: 'feed' }, ...children);
const MESSAGES = {
  '/discovery': () => [
    message(
      'Discovery_Request',
      {},
      tag('Extended_Headers', '<t:Extended_Header name="a">b</t:Extended_Header>'),
    ),
    message10('Discovery_Request'),
  ],
  '/inbox': () => [
    message(
      'Inbox_Message',
      { result_id: 'a' },
      tag('Message', 'a') + tag('Destination_Collection_Name', 'feed'),
      `<t:Source_Subscription collection_name="a">${subscription()}${after(INSTANT)}${until(INSTANT)}</t:Source_Subscription>`,
      '<t:Record_Count partial_count="false">2</t:Record_Count>',
      block('<a xmlns="urn:a">b</a>', { kind: binding('urn:a', 'b'), label: INSTANT, note: 'a' }) +
        block('a &amp; b'),
    ),
    message10(
      'Inbox_Message',
      {},
      `<t:Source_Subscription feed_name="a" subscription_id="1">${tag('Inclusive_Begin_Timestamp', INSTANT)}</t:Source_Subscription>`,
      block10('<a xmlns="urn:a">b</a>', 'urn:a', INSTANT),
    ),
  ],
  '/poll': () => [
    poll(after(INSTANT), until('2999-01-01T00:00:00+01:00'), tag('Poll_Parameters', wanted)),
    poll(COUNT_ONLY),
    poll(subscription()),
    message('Poll_Fulfillment', { collection_name: 'feed', result_id: known.result, result_part_number: 2 }),
    message10('Poll_Request', feed(), after(INSTANT), tag('Content_Binding', 'urn:a')),
  ],
  '/manage': () => [
    message('Collection_Information_Request'),
    manage('SUBSCRIBE', tag('Subscription_Parameters', wanted)),
    ...['STATUS', 'PAUSE', 'RESUME'].map((action) => manage(action, subscription())),
    message10('Feed_Information_Request'),
    message10('Subscription_Management_Request', { ...feed(), action: 'STATUS' }),
  ],
};

test.each(Object.keys(MESSAGES))('the TAXII 1 service at %s answers every mutated message', async (path) => {
  const make = (random) =>
    request(random, `POST ${path}`, 'application/xml', mutateFile(random, random.pick(MESSAGES[path]())));
  expect(await tryRequests(server, `TAXII 1 ${path}`, 80, make)).toBeGreaterThan(0);
});

const described = { title: 'a', description: 'b', is_public: true };
const account = { username: 'new', is_admin: false, permissions: { feed: 'read' } };
const MANAGEMENT = {
  'POST /api-roots': [described, { ...described, id: UUID, default: false }],
  'POST /api-roots/{root}/collections': [
    { ...described, alias: 'a', is_public_write: false },
    { ...described, id: UUID },
  ],
  'PATCH /api-roots/{root}': [{ ...described, default: true, listed_by_id: false, former_slugs: [] }],
  'PATCH /collections/{collection}': [{ ...described, alias: 'b', hidden: false, max_tlp: 'red' }],
  'POST /collections/{collection}/prune': [{ added_before: INSTANT, dry_run: false }],
  'POST /accounts': [{ ...account, password: 'secret' }],
  'POST /accounts/import': [
    { accounts: [{ ...account, id: 900, username: 'old', password_hash: cheapHash('a') }] },
  ],
  'PATCH /accounts/{username}': [{ is_admin: false }, { password: 'secret' }],
  'PUT /accounts/{username}/permissions/{collection}': [{ rights: ['read', 'write'] }],
  'POST /content/delete': [
    { collections: ['feed'], begin: '2020-01-01', end: INSTANT, with_messages: true, dry_run: false },
  ],
  'POST /auth': [{ username: 'spare', password: 'secret' }],
  ...Object.fromEntries(
    [
      ...[
        'health',
        'api-roots',
        'api-roots/{root}/collections',
        'collections',
        'accounts',
        'services',
        'data-collections',
      ].map((path) => `GET /${path}`),
      ...['accounts/{username}', 'collections/{collection}', 'api-roots/{root}'].map(
        (path) => `DELETE /${path}`,
      ),
    ].map((route) => [route, []]),
  ),
};

test.each(Object.entries(MANAGEMENT))(
  'management: %s answers every mutated request',
  async (short, bodies) => {
    const route = short.replace(' ', ' /management');
    const make = (random) =>
      request(random, route, 'application/json', bodies[0] && mutateFile(random, random.pick(bodies)));
    await tryRequests(server, route, bodies[0] ? 20 : 5, make);
  },
);

test('a mutated sync file is applied or refused', async () => {
  // Without the accounts, which a change could lock the test out of.
  const file = SYNC_FILE.replace(/accounts:\n.*\n/, '');
  const make = (random) => {
    const query = random.oneIn(8) ? mutateValue(random, { dry_run: 'true', force_delete: '0' }) : {};
    return request(random, 'POST /management/sync', 'application/yaml', mutateFile(random, file), query);
  };
  expect(await tryRequests(server, 'POST /management/sync', 60, make)).toBeGreaterThan(0);
});

test('mutated credentials are refused', async () => {
  const make = (random) => {
    const Authorization = random.pick([`Bearer ${known.token}`, basic(mutateText(random, 'old'), 'a')]);
    return { path: '/taxii2/', headers: mutatedHeader(random, { Authorization }) };
  };
  await tryRequests(server, 'TAXII credentials', 20, make);
});
