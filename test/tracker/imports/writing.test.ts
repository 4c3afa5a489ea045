import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import {
  allItems,
  type apiClient,
  expectRefusal,
  newPentest,
  setUpOwner,
  uploadForm,
} from '../../support/tracker.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const NOTHING = { assets: 0, ports: 0, observations: 0, findings: 0 };
const jsonLines = (...records) => records.map((record) => JSON.stringify(record)).join('\n');

async function engagement() {
  const { path } = await newPentest(owner);
  const list = (name) => allItems(owner, `${path}/${name}`);
  return {
    path,
    list,
    add: (kind, value, fields = {}) => owner.post(`${path}/assets`, { kind, value, ...fields }),
    ports: async () => (await list('ports?state=open')).map(({ host, port }) => `${host} ${port}`),
    async observations(kind) {
      const holders = new Map((await list('assets')).map(({ id, value }) => [id, value]));
      return (await list(`observations?kind=${kind}`))
        .map((each) => `${holders.get(each.asset_id)}: ${each.value}`)
        .sort();
    },
    /** Imports twice, since the second time must create nothing. */
    async ingest(body) {
      const result = await owner.post(`${path}/ingest`, body);
      expect((await owner.post(`${path}/ingest`, body)).created).toEqual(NOTHING);
      return result;
    },
  };
}

describe('faults that other importers have had', () => {
  const host = (inner = '', address = '192.0.2.1') =>
    `<host><status state="up"/><address addr="${address}"/>${inner}</host>`;
  const run = (hosts) => `<nmaprun scanner="nmap">${hosts}</nmaprun>`;
  const masscan = '{"ip":"192.0.2.1","ports":[{"port":80,"proto":"tcp","status":"open"}]},';

  test.each([
    [
      'a closed port',
      run(host(`<ports>${nmapPort(22, 'closed')}${nmapPort(445)}</ports>`)),
      ['192.0.2.1'],
      [445],
    ],
    ['a MAC address', run(host('<address addr="00:00:5E:00:53:01" addrtype="mac"/>')), ['192.0.2.1'], []],
    ['an IPv6 host', run(host(`<ports>${nmapPort(443)}</ports>`, '2001:DB8:0::1')), ['2001:db8::1'], [443]],
    ['a ping sweep', run(host()), ['192.0.2.1'], []],
    ['a host that is down', run(host().replace('"up"', '"down"')), [], []],
    ["masscan's spare comma", `[\n${masscan}\n]`, ['192.0.2.1'], [80]],
    ["masscan's missing bracket", `[\n${masscan}`, ['192.0.2.1'], [80]],
    ["masscan's old end marker", `${masscan}\n{finished: 1}`, ['192.0.2.1'], [80]],
    ["masscan's ping reply", 'open icmp 0 192.0.2.1 1700000000', ['192.0.2.1'], []],
    [
      "naabu's port object",
      '{"ip":"192.0.2.1","port":{"Port":80,"Protocol":0,"TLS":false}}',
      ['192.0.2.1'],
      [80],
    ],
  ])('%s', async (_, report, addresses, open) => {
    const { ingest, list, ports } = await engagement();
    expect((await ingest(report)).warnings).toEqual([]);
    expect(await list('assets')).toMatchObject(
      addresses.map((value) => ({ value, kind: 'ip', reachability: 'up' })),
    );
    expect(await ports()).toEqual(open.map((port) => `${addresses[0]} ${port}`));
  });

  test('a killed scan warns, and closes no port', async () => {
    const { ingest, ports } = await engagement();
    await ingest(run(host(`<ports>${nmapPort(22)}</ports>`)));
    const result = await ingest(run(host()).replace('</nmaprun>', ''));
    expect(result).toMatchObject({ hosts: 1, warnings: [expect.stringContaining('cut short')] });
    expect(await ports()).toEqual(['192.0.2.1 22']);
  });

  test('each of 1,000 hosts has only its own details', async () => {
    const { ingest, observations } = await engagement();
    const addresses = Array.from({ length: 1000 }, (_, n) => `198.18.${n >> 8}.${n & 255}`);
    await ingest(
      run(addresses.map((address, n) => host(`<os><osmatch name="os-${n}"/></os>`, address)).join('')),
    );
    expect(await observations('technology')).toEqual(
      addresses.map((address, n) => `${address}: os-${n}`).sort(),
    );
  });
});

test('names go under the nearest domain, or else under a new registrable one', async () => {
  const { path, add, ingest, list, observations } = await engagement();
  const { id } = await add('domain', 'example.com', { scope: 'in_scope' });
  await owner.post(`/assets/${id}/aliases`, { value: 'example.net' });
  await add('domain', 'dev.example.com');
  await add('domain', '*.example.org', { scope: 'out_of_scope' });
  const names =
    'a.b.dev.example.com dev.example.com a.example.net a.example.org a.example.co.uk a.acme.github.io example.com';
  const result = await ingest({ content: names.replaceAll(' ', '\n'), format: 'subfinder' });

  expect(result).toMatchObject({ hosts: 7, warnings: ['Line 4: a.example.org is out of scope'] });
  expect(await observations('subdomain')).toEqual([
    '*.example.org: a.example.org',
    'acme.github.io: a.acme.github.io',
    'dev.example.com: a.b.dev.example.com',
    'example.co.uk: a.example.co.uk',
    'example.com: a.example.net',
    'example.com: dev.example.com',
  ]);
  expect((await list('assets?sort=id')).slice(3)).toMatchObject(
    ['example.co.uk', 'acme.github.io'].map((value) => ({
      value,
      scope: 'undecided',
      reachability: 'unknown',
    })),
  );
  await owner.post(`${path}/ingest`, jsonLines({ host: 'a.example.net', ip: '192.0.2.1', source: 'crtsh' }));
  expect(await list('observations?q=a.example.net')).toMatchObject([
    { data: { ip: '192.0.2.1', sources: ['crtsh'] } },
  ]);
});

test('an alias reaches its asset, and no marking changes', async () => {
  const { add, ingest, list, observations } = await engagement();
  const { id } = await add('domain', 'example.com', { scope: 'in_scope' });
  for (const value of ['192.0.2.1', '192.0.2.2']) await owner.post(`/assets/${id}/aliases`, { value });
  await add('ip', '192.0.2.3', { scope: 'out_of_scope' });
  const extra = '<os><osmatch name="Linux"/></os>';
  const hosts = [1, 2, 3, 3].map((n) => nmapHost({ address: `192.0.2.${n}`, ports: [nmapPort(n)], extra }));

  expect(await ingest(nmapReport(...hosts))).toMatchObject({
    created: { assets: 0 },
    updated: { assets: 2 },
    warnings: [expect.stringContaining('192.0.2.3 is out of scope')],
  });
  expect(await list('assets?sort=id')).toMatchObject([
    { value: 'example.com', scope: 'in_scope', reachability: 'up' },
    { value: '192.0.2.3', scope: 'out_of_scope', reachability: 'up' },
  ]);
  expect(await observations('technology')).toEqual(['192.0.2.3: Linux', 'example.com: Linux']);
  expect((await list(`assets/ports?asset_id=${id}`)).map(({ port }) => port)).toEqual([1, 2]);
});

test("naabu's ports are under the address and the name, or under the name alone", async () => {
  const { ingest, list, ports } = await engagement();
  await ingest(jsonLines({ host: 'a.example.com', ip: '192.0.2.1', port: 80 }));
  await ingest({ content: 'b.example.com:443', format: 'naabu' });
  expect(await ports()).toEqual(['192.0.2.1 80', 'a.example.com 80', 'b.example.com 443']);
  expect(await list('assets?sort=id')).toMatchObject([
    { value: '192.0.2.1' },
    { kind: 'domain', value: 'b.example.com' },
  ]);
});

test('httpx gives URLs and technologies, and erases nothing that a version probe found', async () => {
  const { ingest, list, observations } = await engagement();
  const apache = '<service name="http" tunnel="ssl" product="Apache httpd" version="2.4.1" method="probed"/>';
  await ingest(nmapReport(nmapHost({ ports: [nmapPort(443, 'open', apache)] })));
  const page = {
    url: 'https://me:secret@WWW.example.com:443',
    host: '192.0.2.1',
    webserver: 'Apache',
    tech: ['PHP'],
  };
  const at = (year, title) => ({
    ...page,
    status_code: 200,
    title,
    timestamp: `${year}-01-01T00:00:00+01:00`,
  });
  await ingest(jsonLines(at(2025, 'New\0'), { url: 'http://down.example.com', failed: true }));
  await ingest(jsonLines(at(2024, 'Old')));

  expect(await observations('url,technology,dns_record')).toEqual([
    '192.0.2.1: www.example.com',
    'www.example.com: PHP',
    'www.example.com: https://www.example.com/',
  ]);
  expect(await list('observations?kind=url')).toMatchObject([
    { data: { title: 'New\uFFFD', status_code: 200 }, first_seen: '2023-12-31T23:00:00.000000Z' },
  ]);
  expect(await list('ports')).toMatchObject([
    { host: '192.0.2.1', service: 'https', product: 'Apache httpd', version: '2.4.1' },
    { host: 'www.example.com', service: 'https', product: 'Apache' },
  ]);
});

test('an import that fails while it is being written stores nothing', async () => {
  const { path, list } = await engagement();
  await server.sql('alter table tracker_ports add check (port <> 666)');
  const reply = await owner.send(
    'POST',
    `${path}/ingest`,
    jsonLines({ host: 'example.com', ip: '192.0.2.1', port: 666 }),
  );
  expect(reply.status).toBe(500);
  for (const name of ['assets', 'observations', 'ports', 'imports']) expect(await list(name)).toEqual([]);
});

describe('originals', () => {
  const xml = nmapReport(nmapHost({ ports: [nmapPort(22)] }));

  test('are listed with their importer, and download as they were sent', async () => {
    const { path, ingest, list } = await engagement();
    const packed = gzipSync(xml);
    await ingest(uploadForm(packed, 'scan.xml.gz'));
    await ingest('open tcp 80 192.0.2.1 1700000000');
    const [masscan, nmap] = await list('imports');
    expect(nmap).toMatchObject({
      format: 'nmap',
      name: 'scan.xml.gz',
      size: packed.length,
      created_by: 'olive',
    });
    expect(await list('imports?format=MASSCAN')).toEqual([masscan]);
    const download = await owner.send('GET', `${path}/imports/${nmap.id}/download`);
    expect(download.bytes).toEqual(packed);
    expect(download.headers.get('Content-Disposition')).toBe('attachment; filename="scan.xml.gz"');

    expect(await list('nmap')).toEqual([nmap]);
    expect(await owner.get(`/nmap/${nmap.id}`)).toEqual({ ...nmap, raw_output: xml });
    await expectRefusal(owner.send('GET', `/nmap/${masscan.id}`), 404, /Nmap scan/);
  });

  test('of nmap are imported if they are XML, and otherwise only kept', async () => {
    const { path, list, ports } = await engagement();
    const text = '# Nmap 7.93 scan initiated\nNmap scan report for 192.0.2.9\n80/tcp open  http\n';
    const kept = await owner.send('POST', `${path}/nmap`, Buffer.from(`\ufeff${text}`, 'utf16le'));
    expect(kept).toMatchObject({
      status: 201,
      body: { imported: false, warnings: [expect.stringContaining('-oX')] },
    });
    expect((await owner.get(`/nmap/${kept.body.id}`)).raw_output).toBe(text);
    expect(await owner.post(`${path}/nmap`, { content: xml })).toMatchObject({
      imported: true,
      created: { ports: 1 },
    });
    expect(await ports()).toEqual(['192.0.2.1 22']);

    for (const [body, cause] of [
      ['', /empty/],
      ['<html/>', /not nmap XML/],
      [{ output: text }, /content/],
      ['open tcp 80 192.0.2.1 1700000000', /masscan.*ingest/],
    ])
      await expectRefusal(owner.send('POST', `${path}/nmap`, body), 400, cause);
    expect(await list('nmap')).toHaveLength(2);
  });
});
