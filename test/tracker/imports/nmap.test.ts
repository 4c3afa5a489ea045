import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { beforeAll, describe, expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import { type apiClient, expectRefusal, newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';

const LIMIT = 1_000_000;
const server = useServer({ settings: { max_import_bytes: LIMIT } });
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const ssh = (version) => `<service name="ssh" product="OpenSSH" version="${version}" method="probed"/>`;
const guessed = '<service name="ssh" method="table"/>';
const report = nmapReport(
  nmapHost({
    address: '192.0.2.10',
    extra:
      '<hostnames><hostname name="WWW.Example.com" type="user"/><hostname name="rev.example.net" type="PTR"/></hostnames>',
    ports: [nmapPort(22, 'open', `${ssh('9.2')}<script id="banner" output="Grüße &lt;b&gt;"/>`)],
  }),
  nmapHost({ address: '192.0.2.9', ports: [nmapPort(53, 'open', '', 'udp'), nmapPort(80, 'closed')] }),
  nmapHost({ address: '2001:DB8:0:0::1', ports: [nmapPort(443)] }),
  nmapHost({ address: '192.0.2.11', state: 'down' }),
  nmapHost({ address: '192.0.2.12', reason: 'user-set' }),
);
const open = ['192.0.2.9:53/udp', '192.0.2.10:22/tcp', '2001:db8::1:443/tcp', 'www.example.com:22/tcp'];

async function imported(...bodies) {
  const { path } = await newPentest(owner);
  const results = [];
  for (const body of bodies) results.push(await owner.post(`${path}/ingest`, body));
  return { path, results, ports: (await owner.get(`${path}/ports`)).items };
}
const listed = async (path, query) =>
  (await owner.get(`${path}/ports?${query}`)).items.map(
    ({ host, port, protocol }) => `${host}:${port}/${protocol}`,
  );
const storedFiles = () =>
  readdirSync(join(server.dataDir, 'files'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));

test('hosts that answered become assets, and their ports can be searched', async () => {
  const { path, results, ports } = await imported(report, report);
  const nothing = { assets: 0, ports: 0, observations: 0 };
  expect(results[0]).toMatchObject({
    format: 'nmap',
    hosts: 4,
    created: { assets: 3, ports: 5, observations: 2 },
  });
  expect(results[1]).toMatchObject({ created: nothing, updated: nothing });

  const assets = (await owner.get(`${path}/assets`)).items;
  expect(assets.map(({ value }) => value)).toEqual(['192.0.2.9', '192.0.2.10', '2001:db8::1']);
  expect(await owner.get(`/assets/${assets[0].id}`)).toMatchObject({
    kind: 'ip',
    reachability: 'up',
    scope: 'undecided',
  });
  expect(ports[2]).toMatchObject({
    service: 'ssh',
    version: '9.2',
    scripts: { banner: 'Grüße <b>' },
    last_seen: '2023-11-14T22:13:20.000000Z',
  });

  expect(await listed(path, 'state=open')).toEqual(open);
  expect(await listed(path, 'q=openssh+9&host=www.EXAMPLE.com.')).toEqual(['www.example.com:22/tcp']);
  expect(await listed(path, 'host=2001:db8:0::0001')).toEqual(['2001:db8::1:443/tcp']);
  expect(await listed(path, 'port=53,80&protocol=UDP')).toEqual(['192.0.2.9:53/udp']);
  expect(await listed(path, 'service=SSH&sort=-host')).toEqual([
    'www.example.com:22/tcp',
    '192.0.2.10:22/tcp',
  ]);
  await expectRefusal(owner.send('GET', `${path}/ports?port=70000`), 400, /port.*65535/);
  await expectRefusal(owner.send('GET', `${path}/ports?host=192.0.2.010`), 400, /host.*ambiguous/);
});

test.each([
  ['multipart', uploadForm(report, 'scan.xml', { format: 'NMAP' })],
  ['JSON', { content: report, format: 'nmap' }],
  ['a BOM and CRLF', `\ufeff${report.replaceAll('\n', '\r\n')}`],
  ['gzip', gzipSync(report)],
  ['comment lines first', `# by olive\n${report}`],
  ['blank lines first', `\n\n${report}`],
  ['UTF-16', Buffer.from(`\ufeff${report}`, 'utf16le')],
])('the same report as %s gives the same ports', async (_, body) => {
  const { path, ports } = await imported(body);
  expect(await listed(path, 'state=open')).toEqual(open);
  expect(ports[2].scripts).toEqual({ banner: 'Grüße <b>' });
});

test('a file cut inside a script gives its complete hosts and a warning', async () => {
  const cut = nmapReport(nmapHost({ ports: [nmapPort(22)] })).replace(
    /<runstats>.*/s,
    '<host><ports><port><script id="x">cut',
  );
  const { results, ports } = await imported(cut);
  expect(ports).toHaveLength(1);
  expect(results[0].warnings).toHaveLength(1);
});

describe('a poorer or older report erases nothing', () => {
  const at = (time, state, service) =>
    nmapReport(nmapHost({ time: 1700000000 + time, ports: [nmapPort(22, state, service)] }));
  test.each([
    [
      'a later plain scan',
      [at(0, 'open', ssh('9.2')), at(9, 'open', guessed)],
      { product: 'OpenSSH', version: '9.2' },
    ],
    ['an upgrade', [at(0, 'open', ssh('9.2')), at(9, 'open', ssh('9.6'))], { version: '9.6' }],
    [
      'a closed port',
      [at(0, 'open', ssh('9.2')), at(9, 'closed', guessed)],
      { state: 'closed', product: 'OpenSSH' },
    ],
    ['a vague state', [at(0, 'open', guessed), at(9, 'open|filtered', guessed)], { state: 'open' }],
    [
      'a silent probe',
      [at(0, 'open', ssh('9.2')), at(9, 'open', '<service name="tcpwrapped" method="probed"/>')],
      { service: 'ssh', version: '9.2' },
    ],
    [
      'another service',
      [at(0, 'open', ssh('9.2')), at(9, 'open', '<service name="http" method="probed"/>')],
      { service: 'http', product: null },
    ],
    [
      'three reports',
      [at(0, 'open', ssh('9.2')), at(9, 'open', guessed), at(5, 'open', ssh('9.6'))],
      { version: '9.6' },
    ],
  ])('%s, in either order', async (_, reports, expected) => {
    for (const order of [reports, reports.toReversed()]) {
      const { ports } = await imported(...order);
      expect(ports).toMatchObject([
        { ...expected, first_seen: '2023-11-14T22:13:20.000000Z', last_seen: '2023-11-14T22:13:29.000000Z' },
      ]);
    }
  });
});

test('a report larger than one batch, imported twice at once, is stored once', async () => {
  const ports = Array.from({ length: 10 }, (_, n) => nmapPort(n + 1));
  const big = nmapReport(
    ...Array.from({ length: 500 }, (_, n) => nmapHost({ address: `198.18.${n >> 8}.${n & 255}`, ports })),
  );
  const { path } = await newPentest(owner);
  const results = await Promise.all([1, 2].map(() => owner.post(`${path}/ingest`, big)));
  expect(results.map(({ created }) => created.ports).sort()).toEqual([0, 5000]);
  expect((await owner.get(`${path}/ports`)).total).toBe(5000);
});

test('the original is kept once, and goes with its engagement', async () => {
  const original = nmapReport(nmapHost({ address: '192.0.2.77' }));
  const { path } = await imported(original, original);
  expect(storedFiles().filter((content) => content === original)).toHaveLength(1);
  await owner.patch(path, { status: 'archived' });
  await owner.delete(path);
  expect(storedFiles()).not.toContain(original);
});

const oversized = report + ' '.repeat(LIMIT);
test.each([
  ['text output', '# Nmap 7.93 scan initiated\nNmap scan report for 192.0.2.1\n', 400, /not recognised.*-oX/],
  ['grepable output', 'Host: 192.0.2.1 ()\tPorts: 22/open/tcp//ssh///\n', 400, /not recognised.*-oX/],
  ['another file', '<html><body/></html>', 400, /not recognised.*nmap/],
  ['a cut zip file', 'PK\x03\x04...', 400, /zip file is damaged/],
  ['a bzip2 file', 'BZh9...', 400, /compressed; unpack/],
  ['a cut gzip file', gzipSync(report).subarray(0, 200), 400, /gzip file is damaged or cut short/],
  ['too much, once unpacked', gzipSync(oversized), 413, /unpacked.*max_import_bytes/],
  [
    'too much, once unzipped',
    Buffer.from(zipSync({ a: Buffer.from(oversized) })),
    413,
    /unpacked.*max_import_bytes/,
  ],
  ['an empty file', '', 400, /empty/],
  ['broken XML', report.replaceAll('</ports></host>', '</host></ports>'), 400, /line \d+/],
  ['an entity', report.replace('<!DOCTYPE nmaprun>', '<!DOCTYPE nmaprun [<!ENTITY x "y">]>'), 400, /entit/i],
  ['an unknown format', { content: report, format: 'word' }, 400, /format.*nmap/],
  ['a form without a file', new FormData(), 400, /"file"|multipart/],
  ['too much', oversized, 413, /max_import_bytes/],
  ['too much, without a length', new Blob([oversized]).stream(), 413, /max_import_bytes/],
  ['too much, as multipart', uploadForm(oversized, 'big.xml'), 413, /max_import_bytes/],
])('%s is refused and stores nothing', async (_, body, status, cause) => {
  const { path } = await newPentest(owner);
  const files = storedFiles().length;
  await expectRefusal(owner.send('POST', `${path}/ingest`, body), status, cause);
  expect((await owner.get(`${path}/assets`)).total).toBe(0);
  expect(storedFiles()).toHaveLength(files);
});
