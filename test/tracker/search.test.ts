import { beforeAll, describe, expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../support/nmap.ts';
import { useServer } from '../support/server.ts';
import { expectRefusal, keyClient, newPentest, setUpOwner, uploadForm } from '../support/tracker.ts';
import { scanOf, workIn } from '../support/triage.ts';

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
  expect(await titles(given.owner, 'q=ault&page=2&page_size=3')).toEqual(all.slice(3));
  expect(await titles(given.owner, `q=vault&type=asset&pentest_id=${given.second.id}`)).toEqual([all[3]]);
  expect(await titles(given.owner, 'q=db8::&type=asset')).toEqual(['asset 2001:db8::7']);
  const { items, total } = await given.owner.get('/search?q=ault&page_size=3');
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

describe('among hosts', () => {
  let work: ReturnType<typeof workIn>;
  const found = (q, more = '') =>
    titles(given.owner, `q=${encodeURIComponent(q)}&pentest_id=${work.id}${more}`);
  const listed = async (list, q, field) =>
    (await work.list(`${list}?q=${encodeURIComponent(q)}`)).map((item) => item[field]);

  beforeAll(async () => {
    const { owner } = given;
    work = workIn(owner, await newPentest(owner));
    const addresses = ['110.8.0.1', '10.8.0.151', '10.8.0.10', '10.8.0.1', '2001:db8::9'];
    const ports = [nmapPort(22), nmapPort(443)];
    await work.ingest(nmapReport(...addresses.map((address) => nmapHost({ address, ports }))));
    await owner.post(`${work.path}/assets`, { kind: 'domain', value: 'bücher.test' });
    await owner.post(`${work.path}/assets`, { kind: 'url', value: 'https://bücher.test/shop' });
    const [gateway] = await work.list('assets?value=10.8.0.1');
    await owner.post(`/assets/${gateway.id}/aliases`, { value: 'gate.test' });
    await owner.post(`${work.path}/findings`, { title: 'Telnet', affected_asset: '10.8.0.1' });
    await owner.post(`${work.path}/findings`, { title: 'Listing', affected_asset: 'bücher.test' });
  });

  test('an exact match comes first, then prefixes, then the rest, on every page', async () => {
    const expected = [
      ...['10.8.0.1', '10.8.0.10', '10.8.0.151'].map((value) => `asset ${value}`),
      'finding Telnet',
      'asset 110.8.0.1',
    ];
    expect(await found('10.8.0.1', '&type=finding,asset')).toEqual(expected);
    expect(await found('10.8.0.1', '&type=finding,asset&page=2&page_size=2')).toEqual(expected.slice(2, 4));
  });

  test.each([
    ['Bücher.TEST', 'asset xn--bcher-kva.test'],
    ['bücher.test.', 'asset xn--bcher-kva.test'],
    ['bücher.test:8443', 'asset xn--bcher-kva.test'],
    ['http://admin@bücher.test/a?b=c', 'asset xn--bcher-kva.test'],
    ['HTTPS://bücher.test:443/shop', 'asset https://xn--bcher-kva.test/shop'],
    ['2001:0DB8:0000:0000:0000:0000:0000:0009', 'asset 2001:db8::9'],
    ['ssh://[2001:db8:0::9]:22', 'asset 2001:db8::9'],
    ['[2001:db8:0::9]:22', 'port [2001:db8::9]:22/tcp'],
    ['::ffff:10.8.0.1', 'asset 10.8.0.1'],
    ['10.8.0.1:443', 'port 10.8.0.1:443/tcp'],
    ['https://10.8.0.1/login', 'asset 10.8.0.1'],
    ['GATE.test.', 'alias gate.test'],
    ['telnet', 'finding Telnet'],
  ])('%s gives first %s', async (q, first) => {
    expect((await found(q))[0]).toBe(first);
  });

  test.each([
    [
      'assets',
      'https://Bücher.test/shop/1',
      'value',
      ['https://xn--bcher-kva.test/shop', 'xn--bcher-kva.test'],
    ],
    ['assets', '2001:db8:0:0:0:0:0:9', 'value', ['2001:db8::9']],
    ['assets', 'https://gate.test/', 'value', ['10.8.0.1']],
    ['assets', 'gate:way', 'value', []],
    ['ports', 'https://[2001:db8:0::9]:443/', 'port', [443]],
    ['ports', 'gate.test:22', 'host', ['10.8.0.1']],
    ['ports', '10.8.0.10:', 'port', [22, 443]],
    ['findings', 'BÜCHER.test', 'title', ['Listing']],
    ['findings', 'gate.test', 'title', ['Telnet']],
  ])('the %s take %s as q', async (list, q, field, expected) => {
    expect(await listed(list, q, field)).toEqual(expected);
  });

  test('the port filter takes ranges', async () => {
    const ports = async (filter) =>
      (await work.list(`ports?host=10.8.0.1&port=${filter}`)).map(({ port }) => port);
    expect([await ports('80-443'), await ports('22,444-65535'), await ports('23-442')]).toEqual([
      [443],
      [22],
      [],
    ]);
    await expectRefusal(
      given.owner.send('GET', `${work.path}/ports?port=443-80`),
      400,
      /range such as 80-443/,
    );
  });
});

test('text is found anywhere in a finding, until a person replaces it', async () => {
  const { owner } = given;
  const work = workIn(owner, await newPentest(owner));
  await work.ingest(scanOf(1, { output: 'Banner: Größe/7' }));
  const [finding] = await work.findings();
  const [place] = await work.places(finding);
  await work.edit(finding, { references: 'CVE-2021-44228', cwe: 'CWE-917' });
  await work.decide(place, { state: 'confirmed', note: 'Ask Marguerite' });
  await owner.post(
    `/findings/${finding.id}/attachments`,
    uploadForm('x', 'shell.txt', { caption: 'A root prompt' }),
  );
  await owner.post(`/findings/${finding.id}/comments`, { body: 'Looks wormable' });
  const snippets = async (q) =>
    (await owner.get(`/search?type=finding&q=${encodeURIComponent(q)}`)).items.map(({ snippet }) => snippet);

  const texts = [
    'CVE-2021-44228',
    'CWE-917',
    'Banner',
    'Größe/7',
    'Marguerite',
    'root prompt',
    'shell.txt',
    'wormable',
  ];
  for (const text of texts) {
    expect(await snippets(text.toLowerCase())).toEqual([expect.stringContaining(text)]);
    expect(await work.list(`findings?q=${encodeURIComponent(text)}`), text).toHaveLength(1);
  }
  await work.decide(place, { evidence: 'Redacted' });
  expect([(await snippets('banner')).length, (await snippets('redacted')).length]).toEqual([0, 1]);
});
