import { expect, test } from 'vitest';
import * as nmap from '../../../lib/tracker/imports/read/nmap.ts';
import { startReading } from '../../../lib/tracker/imports/read/reading.ts';
import { MAX_WARNINGS } from '../../../lib/tracker/imports/scanner-report.ts';

const HEAD = '<?xml version="1.0"?>\n<!DOCTYPE nmaprun>\n<nmaprun scanner="nmap" start="1700000000">\n';
const run = (body) => `${HEAD}${body}</nmaprun>\n`;
const host = (body = '', { address = '192.0.2.1', status = 'state="up"', attributes = '' } = {}) =>
  `<host ${attributes}><status ${status}/><address addr="${address}" addrtype="ipv4"/>${body}</host>\n`;
const port = (number, state, body = '', protocol = 'tcp') =>
  `<port protocol="${protocol}" portid="${number}"><state state="${state}"/>${body}</port>`;
const readNmap = async (text) => nmap.readNmap(await startReading([text]));
const readHost = async (...parts) => (await readNmap(run(host(...parts)))).hosts[0];

test('reads ports in every state, with their services and scripts', async () => {
  const { ports } = await readHost(`<ports>
    ${port(22, 'closed')}
    ${port(53, 'open|filtered', '<service name="domain" method="table"/>', 'udp')}
    ${port(999, 'open', '<service name="unknown"/>')}
    ${port(
      443,
      'open',
      `<service name="http" tunnel="ssl" product="nginx" version="1.2" extrainfo="Ubuntu" method="probed"/>
       <script id="http-title" output="a&#xa;b&#0;"><elem key="title">a</elem></script>`,
    )}</ports>`);
  expect(ports).toEqual([
    { port: 22, protocol: 'tcp', state: 'closed', serviceGuessed: false, scripts: {} },
    {
      port: 53,
      protocol: 'udp',
      state: 'open|filtered',
      service: 'domain',
      serviceGuessed: true,
      scripts: {},
    },
    { port: 999, protocol: 'tcp', state: 'open', serviceGuessed: false, scripts: {} },
    {
      port: 443,
      protocol: 'tcp',
      state: 'open',
      service: 'https',
      serviceGuessed: false,
      product: 'nginx',
      version: '1.2',
      extraInfo: 'Ubuntu',
      scripts: { 'http-title': 'a\nb\uFFFD' },
    },
  ]);
});

test('each host has its own names and details, and the MAC is never its address', async () => {
  const detailed = `<host><status state="up"/>
    <address addr="00:00:5e:00:53:01" addrtype="mac" vendor="IANA"/><address addr="2001:DB8::1" addrtype="ipv6"/>
    <hostnames><hostname name="a.example" type="user"/><hostname name="a.example" type="user"/>
      <hostname name="ptr.example" type="PTR"/></hostnames>
    <os><osmatch name="BSD" accuracy="90"/><osmatch name="Linux" accuracy="100"/></os>
    <hostscript><script id="clock-skew" output="1s"/></hostscript></host>`;
  const { hosts } = await readNmap(run(detailed + host()));
  expect(hosts[0]).toMatchObject({ address: '2001:DB8::1', line: 4, targetNames: ['a.example'] });
  expect(hosts[0].details).toEqual([
    { kind: 'dns_record', value: 'ptr.example', data: { type: 'PTR' } },
    { kind: 'note', value: 'MAC 00:00:5E:00:53:01', data: { mac: '00:00:5E:00:53:01', vendor: 'IANA' } },
    { kind: 'technology', value: 'Linux', data: { type: 'os', accuracy: '100' } },
    { kind: 'note', value: 'clock-skew', data: { script: 'clock-skew', output: '1s' } },
  ]);
  expect(hosts[1]).toMatchObject({ reachable: true, targetNames: [], details: [] });
});

test('leaves out hints and hosts that are not up', async () => {
  const others = ['down', 'unknown'].map((state) => host('', { status: `state="${state}"` })).join('');
  const hint = '<hosthint><status state="up"/><address addr="192.0.2.9"/></hosthint>';
  expect(await readNmap(run(hint + others))).toEqual({
    hosts: [],
    probed: ['192.0.2.1'],
    probedAt: '2023-11-14T22:13:20.000Z',
    warnings: [],
  });
});

test.each([
  ['', false],
  [port(80, 'filtered') + port(53, 'open|filtered'), false],
  ['<extraports state="filtered" count="9"/>', false],
  ['<extraports state="closed" count="9"/>', true],
  [port(80, 'open'), true],
  [port(80, 'unfiltered'), true],
])('with -Pn and the ports %j, reachable is %s', async (ports, reachable) => {
  const status = 'state="up" reason="user-set"';
  expect(await readHost(`<ports>${ports}</ports>`, { status })).toMatchObject({ reachable });
});

test.each([
  ['starttime="1700000060" endtime="1700000120"', '2023-11-14T22:15:20.000Z'],
  ['starttime="1700000060" endtime="0"', '2023-11-14T22:14:20.000Z'],
  ['starttime="soon" endtime="99999999999999999"', '2023-11-14T22:13:20.000Z'],
])('takes the time from %s, or else from the run', async (attributes, seenAt) => {
  expect(await readHost('', { attributes })).toMatchObject({ seenAt });
});

test('warns of each skipped record, a time-out and a failed run', async () => {
  const ports = [
    port(65536, 'open'),
    port('8e1', 'open'),
    port(1, 'open', '', 'x'),
    port(2, ''),
    port(3, 'open'),
  ];
  const { hosts, warnings } = await readNmap(
    run(`${host(`<ports>${ports.join('\n')}</ports>`, { attributes: 'timedout="true"' })}<host/>
      <runstats><finished exit="error" errormsg="no route"/></runstats>`),
  );
  expect(hosts).toMatchObject([{ timedOut: true, ports: [{ port: 3 }] }]);
  expect(warnings).toEqual([
    'Line 4: the scan of "192.0.2.1" timed out, so its ports may be missing',
    'Line 4: skipped a port of "192.0.2.1": "65536" is not a number from 0 to 65535',
    'Line 5: skipped a port of "192.0.2.1": "8e1" is not a number from 0 to 65535',
    'Line 6: skipped a port of "192.0.2.1": its protocol "x" is none of tcp, udp, sctp, ip',
    'Line 7: skipped a port of "192.0.2.1": it has no state',
    'Line 9: skipped a host that has no IP address',
    'Line 10: nmap ended with an error: "no route"',
  ]);
});

test('a cut inside a script gives the complete hosts and a warning', async () => {
  const { hosts, warnings } = await readNmap(`${HEAD}${host()}<host><hostscript><script id="x">cut`);
  expect(hosts).toHaveLength(1);
  expect(warnings).toEqual([expect.stringMatching(/^Line 5: the report is cut short/)]);
});

test('many warnings are counted, and do not hide a cut', async () => {
  const { warnings } = await readNmap(HEAD + '<host/>'.repeat(MAX_WARNINGS + 5));
  expect(warnings[0]).toContain('cut short');
  expect(warnings.slice(MAX_WARNINGS + 1)).toEqual(['Warnings not listed: 5']);
});

test.each([
  ['finished', run(host()), 0],
  ['interrupted', HEAD + host(), 1],
])('reads a run appended to one that was %s', async (_, first, cuts) => {
  const second = run(host('', { address: '192.0.2.2' })).replace('1700000000', '1800');
  for (const appended of [second, `\uFEFF${second}`, second.slice(second.indexOf('<nmaprun'))]) {
    const { hosts, warnings } = await readNmap(first + appended);
    expect(hosts).toMatchObject([
      { address: '192.0.2.1', seenAt: '2023-11-14T22:13:20.000Z' },
      { address: '192.0.2.2', seenAt: undefined },
    ]);
    expect(warnings).toHaveLength(cuts);
  }
});

test.each(['', '# Nmap 7.93 scan initiated\nHost: 192.0.2.1 ()\tStatus: Up', '<html/>'])(
  'refuses %j and says to use -oX',
  async (text) => {
    await expect(readNmap(text)).rejects.toMatchObject({
      code: 'invalid',
      message: expect.stringContaining('-oX'),
    });
  },
);
