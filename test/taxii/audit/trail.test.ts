import { beforeAll, expect, test } from 'vitest';
import { adminCli } from '../../cli/taxii/taxii-cli.ts';
import { basic, clientOf, INSTANT, idsOf, stix, tools, useExchange } from '../client.ts';
import { sync, clientOf as taxii1Client } from '../v1/client.ts';
import { block, COUNT_ONLY, message, tag } from '../v1/messages.ts';

const RED = 'marking-definition--5e57c739-391a-4eb3-b6be-7d15ca92d5ed';

const { server, admin, anonymous, create, newCollection, newAccount } = useExchange();

async function audit(query: string) {
  const { status, body } = await admin.get(`/management/audit${query}`);
  expect(status, body.error).toBe(200);
  return body;
}

async function member(username: string, permissions: object) {
  const { id } = await create('accounts', { username, password: 'secret', permissions });
  return { id, ...clientOf(server, basic(username, 'secret')) };
}

beforeAll(() =>
  sync(
    server,
    `
services:
  - { id: inbox, type: inbox, address: /inbox }
  - { id: poll, type: poll, address: /poll }
  - { id: paged, type: poll, address: /paged, max_result_size: 2 }
  - { id: manage, type: collection_management, address: /manage }
collections:
  - { name: mail, service_ids: [inbox, poll, paged, manage], accept_all_content: yes }
  - { name: bulk, service_ids: [inbox, poll], accept_all_content: yes }
accounts:
  - { username: ann, password: secret, permissions: { mail: modify, bulk: modify } }`,
  ),
);

test('posts and deletes are recorded, and outlive their account and collection', async () => {
  const { id, path } = await newCollection({ title: 'Phishing' });
  const bob = await member('bob', { [id]: ['read', 'write'] });
  const objects = tools(25);
  await bob.add(path, objects.slice(0, 2));
  const status = (await bob.add(path, [...objects, { id: 'broken' }])).body;
  expect((await bob.add(path, [{ id: 'broken' }])).status).toBe(422);
  await bob.delete(`${path}/objects/${objects[0].id}/`);
  expect((await bob.delete(`${path}/objects/${objects[0].id}/`)).status).toBe(404);
  await admin.delete('/management/accounts/bob');
  await admin.delete(`/management/collections/${id}`);

  const { entries } = await audit(`?account=bob&collection=${id.toUpperCase()}`);
  expect(entries).toMatchObject([
    { action: 'objects.delete', details: { deleted: 1, objects: { deleted: [objects[0].id] } } },
    { action: 'objects.post', details: { status_id: null, new: 0, refused: 1 } },
    {},
    { details: { new: 2, unchanged: 0, refused: 0 } },
  ]);
  expect(entries[2]).toEqual({
    id: expect.any(Number),
    at: expect.stringMatching(INSTANT),
    account_id: bob.id,
    username: 'bob',
    key_name: null,
    address: '127.0.0.1',
    protocol: 'taxii2',
    action: 'objects.post',
    collection_id: id,
    collection_title: 'Phishing',
    details: {
      status_id: status.id,
      new: 23,
      unchanged: 2,
      refused: 1,
      objects: { new: idsOf(objects.slice(2, 22)), refused: ['broken'] },
    },
  });
});

test('every way of reading counts as a poll, and the counts survive a stop', async () => {
  const { id, path } = await newCollection({ is_public: true });
  const cy = await member('cy', { [id]: ['read'] });
  const objects = [...tools(4), stix('tool', { name: 'Other' })];
  await admin.add(path, objects);
  const one = `${path}/objects/${objects[0].id}/`;
  await cy.walk(`${path}/objects/?limit=2`);
  expect((await audit('?account=cy')).polls).toMatchObject([
    { last_taken: 1, total_requests: 3, total_taken: 5 },
  ]);

  await Promise.all([one, one, one, `${one}versions/`, `${path}/manifest/`].map((each) => cy.get(each)));
  await cy.get(`${path}/objects/?match[name]=Example`);
  await anonymous.get(`${path}/objects/`);
  await server.restart();
  const { polls } = await audit(`/polls?collection=${id}`);
  expect(polls).toMatchObject([
    { account_id: null, username: 'anonymous', last_taken: 5, total_requests: 1 },
    { account_id: cy.id, protocol: 'taxii2', last_taken: 4, total_requests: 9, total_taken: 12 },
  ]);
  expect(polls[1].last_polled_at).toMatch(INSTANT);
  expect(await audit('?account=cy')).toMatchObject({ entries: [] });
});

test('TAXII 1 pushes, subscriptions, polls and deletions are recorded', async () => {
  const ann = taxii1Client(server, 'ann');
  await ann.push(
    ['mail', 'bulk'],
    ['a', 'b', 'c'].map((content) => block(content)),
  );
  const manage = (action: string, child = '') =>
    ann.send(
      '/manage',
      message('Subscription_Management_Request', { action, collection_name: 'mail' }, child),
    );
  const [{ Subscription_ID }] = (await manage('SUBSCRIBE')).records('Subscription');
  await manage('STATUS');
  await manage('PAUSE', tag('Subscription_ID', Subscription_ID));
  await ann.poll('mail', COUNT_ONLY);
  await ann.part('mail', (await ann.poll('mail', '', '/paged')).attributes.result_id, 2);
  await admin.send('POST', '/management/content/delete', { collections: ['mail'] });

  expect(await audit('?collection=mail')).toMatchObject({
    entries: [
      { action: 'content.delete', username: 'admin', details: { result: { deleted: 3 } } },
      { action: 'subscription.change', details: { subscription_id: Subscription_ID, status: 'PAUSED' } },
      { action: 'subscription.change', details: { status: 'ACTIVE' } },
      { action: 'inbox.push', protocol: 'taxii1', username: 'ann', details: { blocks: 3, service: 'inbox' } },
    ],
    polls: [{ username: 'ann', protocol: 'taxii1', last_taken: 1, total_requests: 3, total_taken: 3 }],
  });

  await ann.fill('bulk', Array(5000).fill('x'));
  await ann.poll('bulk');
  expect((await audit('/polls?collection=bulk')).polls).toMatchObject([
    { last_taken: 5003, total_requests: 1, total_taken: 5003 },
  ]);
});

test('sign-ins are recorded, failures are summed, and an unknown name is not stored', async () => {
  const dee = await member('dee', {});
  const signIn = (username: string, password: string) =>
    anonymous.send('POST', '/management/auth', { username, password });
  const { token } = (await signIn('dee', 'secret')).body;
  await dee.get('/taxii2/');
  await clientOf(server, `Bearer ${token}`).get('/taxii2/');
  await signIn('dee', 'wrong');
  await audit('');
  for (const _ of [1, 2, 3]) await clientOf(server, basic('dee', 'wrong')).get('/taxii2/');
  await signIn('typed-my-password-here', 'x');
  await Promise.all(
    Array.from({ length: 50 }, (_, at) => clientOf(server, `Bearer stale${at}`).get('/taxii2/')),
  );

  expect((await audit('?account=dee')).entries).toMatchObject([
    { action: 'sign_in.failed', account_id: dee.id, protocol: 'taxii2', details: { attempts: 3 } },
    { action: 'sign_in.failed', protocol: 'management', details: { attempts: 1 } },
    { action: 'sign_in', account_id: dee.id, address: '127.0.0.1' },
  ]);
  expect((await audit('?account=anonymous&action=sign_in.failed')).entries).toMatchObject([
    { account_id: null, details: { attempts: 50 } },
    { account_id: null, details: { attempts: 1 } },
  ]);
  const { credentials } = await audit('/credentials?account=dee');
  expect(credentials.map(({ credential }) => credential).sort()).toEqual(['password', 'token']);
  expect(JSON.stringify(await audit(''))).not.toMatch(new RegExp(`typed-my|stale|${token}`));
});

test('what is done with a key, or with a token got for one, names the key', async () => {
  const { id, path } = await newCollection();
  await member('kim', { [id]: ['read', 'write'] });
  const { key } = await create('accounts/kim/keys', { name: 'siem' });
  const { token } = (await anonymous.send('POST', '/management/auth', { username: 'kim', password: key }))
    .body;
  await clientOf(server, `Bearer ${token}`).add(path, tools(1));
  await clientOf(server, basic('kim', key)).get(`${path}/objects/`);

  expect(await audit('?account=kim')).toMatchObject({
    entries: [
      { action: 'objects.post', key_name: 'siem' },
      { action: 'sign_in', key_name: 'siem' },
    ],
    polls: [{ key_name: 'siem' }],
  });
  expect((await audit('/credentials?account=kim')).credentials).toMatchObject([
    { credential: 'key', key_name: 'siem' },
  ]);
});

test('an administrator with a TLP limit learns no hidden id, from an entry or from its status', async () => {
  const { id, path } = await newCollection();
  const limited = await newAccount({}, { is_admin: true, max_tlp: 'green' });
  const secret = stix('tool', { object_marking_refs: [RED] });
  const status = (await admin.add(path, [secret, { ...secret, name: 'Clash' }])).body;
  await admin.delete(`${path}/objects/${secret.id}/`);

  const { body, text } = await limited.get(`/management/audit?collection=${id}&limit=2`);
  expect(body.entries).toMatchObject([{ action: 'objects.delete' }, { details: { status_id: status.id } }]);
  expect(text).not.toContain(secret.id);
  expect((await limited.get(`/taxii2/default/status/${status.id}/`)).status).toBe(404);
});

test('pages join up, times filter, and bad queries and callers are refused', async () => {
  const { id, path } = await newCollection();
  for (const object of tools(4)) await admin.add(path, [object]);
  const { entries, next } = await audit(`?collection=${id}`);
  expect([entries.length, next]).toEqual([5, null]);
  const first = await audit(`?collection=${id}&limit=3`);
  const second = await audit(`?collection=${id}&limit=3&cursor=${first.next}`);
  expect([...first.entries, ...second.entries]).toEqual(entries);
  expect((await audit(`?collection=${id}&since=${entries[3].at}&until=${entries[1].at}`)).entries).toEqual(
    entries.slice(2, 4),
  );

  for (const query of ['cursor=x', 'limit=1001', 'action=post', 'since=soon', 'account=%00', 'user=bob']) {
    const { status, body } = await admin.get(`/management/audit?${query}`);
    expect([status, body.error]).toEqual([400, expect.stringContaining(query.split('=')[0])]);
  }
  const ordinary = await newAccount();
  for (const route of ['', '/polls', '/credentials']) {
    expect((await anonymous.get(`/management/audit${route}`)).status).toBe(401);
    expect((await ordinary.get(`/management/audit${route}`)).status).toBe(403);
  }
});

test('the CLI lists entries, polls and credentials', async () => {
  const { path } = await newCollection({ title: 'Listed', alias: 'listed' });
  await admin.add(path, tools(2));
  await admin.get(`${path}/objects/`);
  const cli = adminCli(server);
  expect(await cli.ok('audit', 'list', '-c', 'listed', '--since', '1h')).toMatch(
    /^\S+Z\tadmin\t\t127.0.0.1\tobjects.post\tListed\t2 new, 0 unchanged, 0 refused\n.*\tcollection.create\t.*alias: listed\n$/,
  );
  expect(await cli.ok('audit', 'polls', '-c', 'listed')).toMatch(/^\S+Z\tadmin\ttaxii2\tListed\t2\t1\t2\n$/);
  expect(await cli.json('audit', 'credentials', '--account', 'admin')).toMatchObject([
    { credential: 'password' },
  ]);
});

test('a second filter finds entries far down a long trail', async () => {
  await server.sql(`
    insert into parapet_audit (at, username, protocol, action, collection_id, details)
    select now() - n / 3 * interval '1 ms', 'busy', 'taxii2', 'sign_in.failed', 'c' || n % 2500, json_build_object('n', n)::text
    from generate_series(1, 9000) n`);
  const numbersOf = ({ entries }) => entries.map(({ details }) => details.n);
  const first = await audit('?account=busy&collection=c0&limit=2');
  const second = await audit(`?account=busy&collection=c0&cursor=${encodeURIComponent(first.next)}`);
  expect([numbersOf(first), numbersOf(second), second.next]).toEqual([[2500, 5000], [7500], null]);
});
