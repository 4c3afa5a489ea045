import { describe, expect, test } from 'vitest';
import { readReport } from '../../../lib/tracker/imports/read/formats.ts';
import { MAX_RECORDS } from '../../../lib/tracker/imports/scanner-report.ts';

const read = (content, format?) => readReport(Buffer.from(content), format);
const lines = (...records) =>
  records.map((each) => (each.constructor === Object ? JSON.stringify(each) : each)).join('\n');
const portsIn = ({ hosts }) =>
  hosts.flatMap(({ address, ports }) =>
    ports.map(({ port, protocol, state }) => `${address} ${port}/${protocol} ${state}`),
  );

const MASSCAN = '{"ip":"192.0.2.1","ports":[{"port":80,"proto":"tcp","status":"open"}]},';
const NAABU = { ip: '192.0.2.1', port: 80, protocol: 'tcp', tls: false };
const masscanXml = (port) => `<?xml version="1.0"?>
<nmaprun scanner="masscan" version="1.0-BETA">
<host endtime="1700000000"><address addr="192.0.2.1" addrtype="ipv4"/><ports>${port}</ports></host>
`;
const OPEN_80 = '<port protocol="tcp" portid="80"><state state="open"/></port>';

describe.each([
  ['masscan', 'JSON with a spare comma', lines('[', MASSCAN, ']')],
  ['masscan', 'JSON without its end', lines('[', MASSCAN)],
  ['masscan', 'JSON with the old end marker', lines(MASSCAN, '{finished: 1}')],
  [
    'masscan',
    'JSON with unquoted keys',
    '{ ip: "192.0.2.1", ports: [ {port: 80, proto: "tcp", status: "open"} ] },',
  ],
  ['masscan', 'indented JSON', JSON.stringify([JSON.parse(MASSCAN.slice(0, -1))], null, 2)],
  [
    'masscan',
    'ndjson',
    lines({ ip: '192.0.2.1', port: 80, proto: 'tcp', rec_type: 'status', data: { status: 'open' } }),
  ],
  ['masscan', 'a list', lines('#masscan', 'open tcp 80 192.0.2.1 1700000000', '# end')],
  ['masscan', 'printed lines', lines('Discovered open port 80/tcp on 192.0.2.1'.padEnd(79))],
  [
    'masscan',
    'a copy of the terminal',
    lines('Scanning 1 hosts [1 port/host]', 'Discovered open port 80/tcp on 192.0.2.1', 'rate:  0.00-kpps'),
  ],
  ['masscan', 'XML', `${masscanXml(OPEN_80)}</nmaprun>`],
  ['naabu', 'JSON', lines(NAABU)],
  ['naabu', 'JSON without a protocol', lines({ ip: '192.0.2.1', port: 80 })],
  ['naabu', 'JSON with a host alone', lines({ host: '192.0.2.1', port: 80 })],
  [
    'naabu',
    'JSON with a port object',
    lines({ ip: '192.0.2.1', port: { Port: 80, Protocol: 0, TLS: false } }),
  ],
  ['httpx', 'JSON', lines({ url: 'http://192.0.2.1', status_code: 200 })],
])('%s as %s', (format, _, clean) => {
  test('gives its port however the file was saved', async () => {
    for (const saved of [
      clean,
      `\ufeff${clean.replaceAll('\n', '\r\n')}\r\n`,
      Buffer.from(`\ufeff${clean}\r\n`, 'utf16le'),
      `\n# by olive\n\n${clean.replaceAll('\n', '\n\n')}\n\n`,
    ]) {
      const result = await read(saved);
      expect([result.format, portsIn(result.report), result.report.warnings]).toEqual([
        format,
        ['192.0.2.1 80/tcp open'],
        [],
      ]);
    }
  });
});

test('naabu text has names, and IPv6 addresses with or without brackets', async () => {
  const { report } = await read(
    lines('WWW.example.com:443', '[2001:DB8::1]:22', '2001:db8::2:22', 'cdn.example.com:80 [cloudflare]'),
    'naabu',
  );
  expect(report.hosts.map(({ address, byName, ports }) => [address, byName, ports[0].port])).toEqual([
    ['www.example.com', true, 443],
    ['2001:db8::1', false, 22],
    ['2001:db8::2', false, 22],
    ['cdn.example.com', true, 80],
  ]);
});

test.each([
  ['a list', 'banner tcp 22 192.0.2.1 1700000000 ssh a: b\\x0d\\x00'],
  [
    'old JSON',
    '{ip: "192.0.2.1", ports: [{port: 22, proto: "tcp", service: {name: "ssh", banner: "a: b\\x0d\\x00"}}]}',
  ],
  [
    'ndjson',
    lines({
      ip: '192.0.2.1',
      port: 22,
      rec_type: 'banner',
      data: { service_name: 'ssh', banner: 'a: b\r\0' },
    }),
  ],
  [
    'XML',
    `${masscanXml('<port protocol="tcp" portid="22"><service name="ssh" banner="a: b\\x0d\\x00"/></port>')}</nmaprun>`,
  ],
])('a masscan banner in %s names the service', async (_, content) => {
  const { report } = await read(content);
  expect(report.hosts[0].ports).toMatchObject([
    { state: 'open', service: 'ssh', scripts: { ssh: 'a: b\r\uFFFD' } },
  ]);
});

test('masscan XML that was cut short gives its complete hosts', async () => {
  const { report } = await read(`${masscanXml(OPEN_80)}<host><addr`);
  expect(portsIn(report)).toEqual(['192.0.2.1 80/tcp open']);
  expect(report.warnings).toEqual([expect.stringMatching(/^Line 4: .*cut short/)]);
});

test('a bad record costs only itself, and its warning has its line', async () => {
  const { report } = await read(
    lines(
      '[INF] Running CONNECT scan',
      NAABU,
      '{"ip":"192.0.2.2","por',
      '# a comment',
      { ...NAABU, port: 70000 },
      `{"deep":${'['.repeat(100)}${']'.repeat(100)}}`,
      '{"ip":"192.0.2.3","port":',
      { ...NAABU, ip: '192.0.2.010' },
      { ...NAABU, port: 53, protocol: ' UDP ' },
    ),
  );
  expect(portsIn(report)).toEqual(['192.0.2.1 80/tcp open', '192.0.2.1 53/udp open']);
  expect(report.warnings).toEqual(
    [
      /^Line 1: /,
      /^Line 3: .*cut short/,
      /^Line 5: .*70000/,
      /^Line 6: .*nested/,
      /^Line 7: /,
      /^Line 8: .*ambiguous/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test('more records than the limit are refused', async () => {
  await expect(read('a\n'.repeat(MAX_RECORDS + 1), 'subfinder')).rejects.toMatchObject({ status: 413 });
});

test('subfinder lines may carry an address and sources', async () => {
  const { report } = await read(
    lines('a.example.com,192.0.2.1,crtsh', 'A.example.com.,[x,y]', 'co.uk', 'a b'),
    'subfinder',
  );
  expect(report.subdomains).toEqual([
    { name: 'a.example.com', line: 1, address: '192.0.2.1', sources: ['crtsh', 'x', 'y'] },
  ]);
  expect(report.warnings).toEqual([expect.stringMatching(/^Line 3: /), expect.stringMatching(/^Line 4: /)]);
});

test.each([
  ['www.example.com', undefined, /not recognised.*format: subfinder/],
  ['{"name":"x"}', undefined, /not recognised/],
  ['# only a comment\n', undefined, /empty.*state its format/],
  ['', 'nessus', /empty$/],
  ['www.example.com', 'naabu', /Nothing.*naabu.*Line 1/],
  ['www.example.com:443', 'subfinder', /Nothing.*subfinder.*Line 1/],
  [lines(NAABU), 'httpx', /Nothing.*httpx.*"url"/],
  ['<html/>', 'masscan', /not masscan XML/],
  [lines({ ...NAABU, ip: '999.0.0.1' }), undefined, /Nothing.*999/],
])('%j as %s is refused', async (content, format, cause) => {
  await expect(read(content, format)).rejects.toMatchObject({
    status: 400,
    message: expect.stringMatching(cause),
  });
});
