import { beforeAll, expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../support/nmap.ts';
import { useServer } from '../support/server.ts';
import { expectRefusal, keyClient, newPentest, setUpOwner } from '../support/tracker.ts';

const server = useServer();
const given = {};
const titles = async (client, query) =>
  (await client.get(`/search?${query}`)).items.map(({ type, title }) => `${type} ${title}`);

beforeAll(async () => {
  const owner = await setUpOwner(server);
  const [first, second] = [
    await newPentest(owner, { name: 'Vault audit', code: 'ONE' }),
    await newPentest(owner, { name: 'Other' }),
  ];
  const vault = '<service name="http" product="Vault" version="1.2" method="probed"/>';
  await owner.post(
    `${first.path}/ingest`,
    nmapReport(nmapHost({ address: '2001:db8::7', ports: [nmapPort(8200, 'open', vault)] })),
  );
  const asset = await owner.post(`${first.path}/assets`, {
    kind: 'domain',
    value: 'vault.example.com',
    notes: 'ZÜRICH, 100% up',
  });
  await owner.post(`${first.path}/findings`, {
    title: 'Open store',
    description: `${'Lead in. '.repeat(50)}The VAULT\nis open.`,
  });
  await owner.post(`${second.path}/assets`, { kind: 'domain', value: 'my_vault.example.org' });
  Object.assign(given, { owner, first, second, asset });
});

test('finds parts of text in any case, by type, across pages', async () => {
  const all = [
    'pentest Vault audit',
    'finding Open store',
    'asset vault.example.com',
    'asset my_vault.example.org',
    'port [2001:db8::7]:8200/tcp',
  ];
  expect(await titles(given.owner, 'q=aULt')).toEqual(all);
  expect(await titles(given.owner, 'q=vault&page=2&page_size=3')).toEqual(all.slice(3));
  expect(await titles(given.owner, `q=vault&type=asset&pentest_id=${given.second.id}`)).toEqual([all[3]]);
  expect(await titles(given.owner, 'q=db8::&type=asset')).toEqual(['asset 2001:db8::7']);
  const { items, total } = await given.owner.get('/search?q=vault&page_size=3');
  expect(total).toBe(5);
  expect(items[1].snippet).toMatch(/^.{55,65}VAULT is open\./);
  expect(items[2]).toMatchObject({
    id: given.asset.id,
    asset_id: given.asset.id,
    pentest_id: given.first.id,
  });
});

test.each([
  ['_', ['asset my_vault.example.org']],
  ['%', ['asset vault.example.com']],
  ['zürich', ['asset vault.example.com']],
  ['\\', []],
])('%s is plain text', async (q, expected) => {
  expect(await titles(given.owner, `q=${encodeURIComponent(q)}`)).toEqual(expected);
});

test('a key for one engagement finds nothing of another', async () => {
  const agent = await keyClient(server, given.owner, { pentest_id: given.second.id });
  expect(await titles(agent, 'q=vault')).toEqual(['asset my_vault.example.org']);
  await expectRefusal(agent.send('GET', `/search?q=vault&pentest_id=${given.first.id}`), 404, /not found/);
  await expectRefusal(agent.send('GET', '/search'), 400, /q is required/);
});
