import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { ADMIN_SQL } from '../client.ts';
import { clientOf, sync } from './client.ts';
import { after, binding, block, CSV, message, STIX, tag } from './messages.ts';
import { inheritedBlocks } from './rows.ts';

const layout = (pollPath: string) => `
services:
  - { id: inbox, type: INBOX, properties: { path: /inbox } }
  - { id: drop, type: inbox, address: /drop, authentication_required: no }
  - { id: paged, type: POLL, properties: { path: /paged, max_result_count: 2 } }
  - { id: open, type: poll, address: ${pollPath}, authentication_required: no }
  - { id: manage, type: collection_management, address: /manage, authentication_required: no }
collections:
  - name: public
    description: Tips & <tricks>
    service_ids: [inbox, drop, open, manage]
    accept_all_content: no
    supported_content: [{ binding: '${STIX}' }, { binding: '${CSV}', subtypes: [hosts] }]
  - { name: private, service_ids: [inbox, paged], accept_all_content: yes }
  - { name: ancient, service_ids: [inbox, paged], accept_all_content: yes }
accounts:
  - { username: ann, password: secret, permissions: { private: modify, ancient: modify } }
`;

const server = useServer({ accountsSql: ADMIN_SQL, settings: { taxii1: { max_message_bytes: 5000 } } });
const [ann, nobody] = [clientOf(server, 'ann'), clientOf(server)];
beforeAll(() => sync(server, layout('/open')));

test('an open service gives its own action on its own collections, and no more', async () => {
  expect((await nobody.push([], [block('tip')], '/drop')).status).toBe('SUCCESS');
  expect((await nobody.poll('public', '', '/open')).contents).toEqual(['tip']);
  expect(
    (await nobody.send('/manage', message('Collection_Information_Request'))).records('Collection'),
  ).toMatchObject([{ collection_name: 'public', Description: 'Tips & <tricks>', Collection_Volume: '1' }]);

  expect((await nobody.poll('private', '', '/open')).status).toBe('NOT_FOUND');
  expect((await nobody.poll('private', '', '/paged')).status).toBe('UNAUTHORIZED');
  expect((await nobody.poll('public', '', '/drop')).status).toBe('BAD_MESSAGE');
  expect((await nobody.push(['public'], [block('x')], '/open')).status).toBe('BAD_MESSAGE');
  expect((await nobody.push(['private'], [block('x')], '/drop')).details).toEqual({
    ACCEPTABLE_DESTINATION: ['public'],
  });
});

test('a subtype that the collection does not list is refused', async () => {
  expect(
    await nobody.push(['public'], [block('x', { kind: binding(CSV, 'hashes') })], '/drop'),
  ).toMatchObject({
    status: 'UNSUPPORTED_CONTENT',
    details: { SUPPORTED_CONTENT: [STIX, `${CSV}>hosts`] },
  });
});

test('a message over max_message_bytes is refused, with the huge-tree setting on', async () => {
  await ann.fill('private', ['x'.repeat(4000)]);
  expect(await ann.push(['private'], [block('x'.repeat(5000))])).toMatchObject({
    status: 'BAD_MESSAGE',
    message: expect.stringMatching(/5000 bytes.*max_message_bytes/),
  });
  expect((await ann.poll('private', '', '/paged')).contents).toHaveLength(1);
});

test('parts can be cut between blocks that share the earliest label there is', async () => {
  const zeroTime = '0001-01-01T00:00:00.000000Z';
  await server.sql(
    inheritedBlocks('ancient', `select n::text, '${zeroTime}'::text from generate_series(1, 3) n`),
  );
  const first = await ann.poll('ancient', '', '/paged');
  expect(first).toMatchObject({ contents: ['1', '2'], end: zeroTime });
  expect((await ann.part('ancient', first.attributes.result_id, 2)).contents).toEqual(['3']);
});

test.each(['0000-01-01T00:00:00Z', '0001-01-01T00:00:00+14:00', '9999-12-31T23:59:59-14:00'])(
  'the time %s is out of range',
  async (label) => {
    expect((await ann.push(['private'], [block('x', { label })])).status).toBe('BAD_MESSAGE');
    expect((await ann.poll('private', after(label), '/paged')).status).toBe('BAD_MESSAGE');
  },
);

test('a filter and the number of subscriptions are limited', async () => {
  const subscribe = (...bindings: string[]) =>
    nobody.send(
      '/manage',
      message(
        'Subscription_Management_Request',
        { action: 'SUBSCRIBE', collection_name: 'public' },
        tag('Subscription_Parameters', bindings.join('')),
      ),
    );
  const kinds = Array.from({ length: 101 }, (_, n) => binding(STIX, `s${n}`));
  expect(await subscribe(...kinds)).toMatchObject({
    status: 'BAD_MESSAGE',
    message: expect.stringMatching(/at most 100/),
  });

  for (const kind of kinds.slice(1)) expect((await subscribe(kind)).status).toBeUndefined();
  expect(await subscribe(kinds[0])).toMatchObject({
    status: 'DENIED',
    message: expect.stringMatching(/at most 100/),
  });
  expect((await subscribe(kinds[1])).records('Subscription')).toMatchObject([{ status: 'ACTIVE' }]);
});

test('a moved service answers at its new path without a restart', async () => {
  await sync(server, layout('/moved'));
  expect((await nobody.poll('public', '', '/moved')).contents).toEqual(['tip']);
  expect((await fetch(`${server.url}/open`, { method: 'POST' })).status).toBe(404);
});

test('repeated wrong passwords are told to retry later', async () => {
  const attempt = (n: number) => clientOf(server, 'admin', `wrong ${n}`).poll('private', '', '/paged');
  let reply = await attempt(0);
  for (let n = 1; n < 50 && reply.status === 'UNAUTHORIZED'; n++) reply = await attempt(n);
  expect(reply).toMatchObject({
    status: 'RETRY',
    details: { ESTIMATED_WAIT: [expect.stringMatching(/^\d+$/)] },
  });
});
