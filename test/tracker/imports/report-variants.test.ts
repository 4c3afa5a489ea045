import { gzipSync, zipSync } from 'fflate';
import { beforeAll, describe, expect, test } from 'vitest';
import { readReport } from '../../../lib/tracker/imports/read/formats.ts';
import { useServer } from '../../support/server.ts';
import { type apiClient, setUpOwner } from '../../support/tracker.ts';
import { newWork } from '../../support/triage.ts';
import {
  burp,
  burpIssue,
  nessus,
  nessusItem,
  nucleiLine,
  openvas,
  openvasResult,
  zapAlert,
  zapJson,
} from './vulnerability-samples.ts';

const server = useServer();
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const read = async (content) => (await readReport(Buffer.from(content), undefined)).report;
const first = async (content) => (await read(content)).findings[0];
const plugin = (inner, id = '100') => nessus(nessusItem({ inner, plugin: id }));
const csv = (...rows) => ['Plugin ID,Risk,Host,Protocol,Port,Plugin Output', ...rows].join('\n');

async function placesAfter(...reports) {
  const work = await newWork(owner);
  for (const report of reports) await work.ingest(report);
  return work.waiting();
}

describe('nuclei', () => {
  const redirected = (to, fields = {}) =>
    nucleiLine({ host: 'a.example.com', port: '443', ip: '192.0.2.7', 'matched-at': to, ...fields });
  const request = 'GET / HTTP/1.1\r\nHost: a.example.com\r\n\r\n';

  test.each([
    ['the request shows a redirect', redirected('https://sso.example.org:8443/', { request }), ['A']],
    ['it stays in the domain', redirected('https://www.a.example.com/'), ['PTR', 'PTR']],
    ['it leaves the domain', redirected('https://sso.example.org/'), []],
  ])(
    "a match on another host keeps an excluded target's address out where %s",
    async (_name, report, types) => {
      const work = await newWork(owner);
      const mark = (scope, value) => owner.post(`${work.path}/assets/scope/bulk`, { values: [value], scope });
      await mark('in_scope', '192.0.2.7');
      await mark('out_of_scope', 'a.example.com');
      const address = async () => (await work.list('assets')).find(({ value }) => value === '192.0.2.7');
      expect((await address()).kept_out).toBeFalsy();
      await work.ingest(report);
      expect((await address()).kept_out).toBe(true);
      expect((await work.list('observations?kind=dns_record')).map(({ data }) => data.type)).toEqual(types);
      expect([...new Set((await work.list('ports')).map(({ port }) => port))]).toEqual(
        types.length ? [443] : [],
      );
    },
  );

  test.each([
    ['websocket', { 'matched-at': 'wss://ws.example.com:8443/sock' }, 'ws.example.com', 8443],
    ['javascript', { host: '2001:db8::2', port: '22', 'matched-at': '2001:db8::2:22' }, '2001:db8::2', 22],
    ['tcp', { host: '2001:db8::2:22', ip: '2001:db8::2', 'matched-at': '2001:db8::2:22' }, '2001:db8::2', 22],
    [
      'javascript',
      { host: '2001:db8::2:22', port: '22', 'matched-at': '2001:db8::2:22' },
      '2001:db8::2:22',
      22,
    ],
  ])('a %s result has its host and port: %j', async (type, fields, address, port) => {
    expect((await read(nucleiLine({ type, ...fields }))).hosts).toMatchObject([
      { address, ports: [{ port }] },
    ]);
  });

  test('a DNS result loses its final dot, unless it was stored with it', async () => {
    expect(await first(nucleiLine({ type: 'dns', 'matched-at': 'example.com.' }))).toMatchObject({
      location: 'example.com',
      former: { location: 'example.com.' },
    });
  });
});

describe('names in the output of a check', () => {
  const namesIn = async (report) =>
    (await read(report)).hosts.flatMap(({ details }) =>
      details.flatMap(({ kind, value, data }) => (kind === 'dns_record' ? value : (data.hostname ?? []))),
    );

  test.each([
    ['12053', '\n192.0.2.1 resolves as a.example.com.\n', ['a.example.com']],
    [
      '46180',
      'These point to it :\n  - a.example.com\n  - b.example.com',
      ['a.example.com', 'b.example.com'],
    ],
    [
      '45410',
      'Name known by Nessus is :\n\n  a.example.com\n\nIn the certificate :\n\n  cdn.example.org',
      ['a.example.com'],
    ],
    ['55472', '  Hostname : db01\n    db01 (WMI)', ['db01']],
    ['10150', ' DB01   = Computer name\n CORP   = Workgroup / Domain name', ['DB01']],
    ['100', '192.0.2.1 resolves as a.example.com.', []],
  ])('of Nessus plugin %s', async (id, output, names) => {
    expect(await namesIn(plugin(`<plugin_output>${output}</plugin_output>`, id))).toEqual(names);
    expect(await namesIn(csv(`${id},None,192.0.2.1,tcp,0,"${output}"`))).toEqual(names);
  });

  test.each([
    ['108449', 'For 192.0.2.1:\n\nHostname|Source\n192.0.2.1|IP-address\na.example.com|Reverse-DNS'],
    [
      '111010',
      'These additional and resolvable hostnames were detected:\n\na.example.com\n\nElsewhere:\n\nb.example.org',
    ],
  ])('of OpenVAS NVT %s', async (id, output) => {
    const report = `IP,NVT OID,CVSS,Specific Result\n192.0.2.1,1.3.6.1.4.1.25623.1.0.${id},0,"${output}"`;
    expect(await namesIn(report)).toEqual(['a.example.com']);
  });
});

describe('a Nessus host that was scanned by name', () => {
  const [xml, byName] = [plugin(''), csv('100,Medium,www.example.com,tcp,80,')];
  const locationsAfter = async (...reports) =>
    (await placesAfter(...reports)).map(({ location }) => location);

  test('gets the address that a later row gives', async () => {
    const report = `${byName}\n12053,None,www.example.com,tcp,0,192.0.2.1 resolves as www.example.com.`;
    expect((await first(report)).location).toBe('192.0.2.1:80/tcp');
  });

  test('has one place from both exports', async () => {
    expect(await locationsAfter(xml, byName)).toEqual(['192.0.2.1:80/tcp']);
    expect(await locationsAfter(byName, xml)).toEqual(['www.example.com:80/tcp']);
  });

  test('is not guessed to be one of two addresses', async () => {
    expect(await locationsAfter(xml, xml.replace('192.0.2.1', '192.0.2.2'), byName)).toHaveLength(3);
  });
});

describe('invalid bytes', () => {
  const report = plugin('<plugin_output>Café</plugin_output>');

  test('in a CSV are refused, with the line and the remedy', async () => {
    await expect(read(Buffer.from(csv('1,Low,192.0.2.1,tcp,80,Café'), 'latin1'))).rejects.toThrow(
      /Line 2: .*CSV UTF-8/,
    );
  });

  test('elsewhere warn, but a replacement character that the tool wrote does not', async () => {
    expect((await read(Buffer.from(report, 'latin1'))).warnings).toEqual([
      expect.stringMatching(/^Line 3: .*not valid UTF-8; save it as UTF-8/),
    ]);
    expect((await read(report.replace('é', '\uFFFD'))).warnings).toEqual([]);
  });

  test('do not spoil the same evidence, nor hold back other evidence', async () => {
    const evidenceAfter = async (later) =>
      (await placesAfter(report, Buffer.from(later, 'latin1')))[0].evidence;
    expect(await evidenceAfter(report)).toContain('Café');
    expect(await evidenceAfter(report.replace('Café', 'Thé'))).toContain('Th\uFFFD');
  });
});

describe('wrapped prose', () => {
  test("in Burp's paragraphs is joined, but not its breaks and code", async () => {
    const html = '<![CDATA[<p>Wrapped at \n  Eighty<br>columns</p><pre>a\nb</pre>]]>';
    const inner = `<issueBackground>${html}</issueBackground><issueDetail>${html}</issueDetail>`;
    const { description, evidence } = await first(burp(burpIssue({ inner })));
    expect(description).toBe('Wrapped at Eighty\ncolumns\n\na\nb');
    expect(evidence).toContain(description);
  });

  test.each([
    '- Short keys can be found by anyone who has time for brute\nforce methods\nand so count as weak (CVE-2099-1)',
    '- CVE-2099-1: Factoring Attack Against Export Keys In A\nDowngraded Legacy\nHandshake (NAME)',
    'Turn off the listed key\nexchange(s)',
  ])('without a full stop is joined: %j', async (text) => {
    const report = openvas(openvasResult({ nvt: `<tags>summary=${text}</tags>` }));
    expect((await first(report)).description).toBe(text.replaceAll('\n', ' '));
  });
});

describe('Web App Scanning', () => {
  const result = (output, solution = '') =>
    first(
      `Plugin ID,Risk,Host,Protocol,Plugin Output,Solution\n7,high,example.com,https,"${output}","${solution}"`,
    );

  test.each([
    ["Found on URL 'https://example.com/a.jsp' in a form", 'https://example.com/a.jsp'],
    ['Page https://example.com/b has no header', 'https://example.com/b'],
    ['Details\n\nURL\n-----\nhttps://example.com/c?d=1', 'https://example.com/c?d=1'],
    ['It loads https://cdn.example.org/a.js', 'https://example.com/'],
    ['Pages seen:\nhttps://example.com/a', 'https://example.com/'],
  ])('places %j', async (output, location) => {
    expect((await result(output)).location).toBe(location);
  });

  test('keeps code, lists and emphasis', async () => {
    const solution =
      'Encode these:\n* `&` * `<`\nNever put it:\n1. In a script. 2. In CSS.\nEach differs.\n_Test it._';
    expect((await result('', solution)).remediation).toBe(
      'Encode these:\n\n- `&`\n- `<`\n\nNever put it:\n\n1. In a script.\n2. In CSS.\n\nEach differs.\n\n*Test it.*',
    );
  });

  test('makes images, links and HTML text', async () => {
    const solution = '![a](attachment:1) ![b](https://example.org/b) [c](https://example.org/c) <img src=x>';
    expect((await result('', solution)).remediation).toBe(
      'a b (`https://example.org/b`) c (`https://example.org/c`) \\<img src=x>',
    );
  });
});

test("the summary that OpenVAS's CVE scanner quotes is unescaped", async () => {
  const text = 'In &amp;lt;Files&amp;gt;';
  expect(
    await first(`IP,NVT OID,CVSS,Summary,Specific Result\n192.0.2.1,CVE-2099-1,5,${text},${text}`),
  ).toMatchObject({
    description: 'In \\<Files>',
    evidence: expect.stringContaining('In <Files>'),
  });
});

test("Windows's own files in a zip are passed over, and a tar archive is named", async () => {
  const work = await newWork(owner);
  const [report, other] = [Buffer.from(plugin('')), Buffer.from('x')];
  const zip = zipSync({ 's\\a.nessus': report, 's\\Thumbs.db': other, 's\\desktop.ini': other });
  expect(await work.ingest(Buffer.from(zip))).toMatchObject({ format: 'nessus' });
  const tar = Buffer.alloc(1024);
  tar.write('a.nessus');
  tar.write('ustar', 257);
  await expect(work.ingest(Buffer.from(gzipSync(tar)))).rejects.toThrow(/tar archive; unpack it/);
});

describe('a time', () => {
  const at = (time) =>
    read(`IP,NVT OID,CVSS,Timestamp\n192.0.2.1,1.1,5,"${time}"\n192.0.2.2,1.1,5,"${time}"`);

  test.each([
    'Mi., 13 März 2024 10:00:00',
    'mer., 13 mars 2024 10:00:00',
    'ср, 13 мар. 2024 10:00:00',
    '水, 13 3月 2024 10:00:00',
    'Mi Mrz 13 11:00:00 MEZ 2024',
    'Wed Mar 13 15:30:00 GMT+05:30 2024',
    'Mar 13, 2024 3:00:00 AM MST',
    '13.03.2024 10:00',
    '13/03/2024 10:00',
    '3/13/2024 10:00 AM',
    '2024-03-13 10:00',
  ])('is read: %s', async (time) => {
    const { findings, warnings } = await at(time);
    expect([findings[0].seenAt, warnings]).toEqual(['2024-03-13T10:00:00.000Z', []]);
  });

  test.each([
    ['04/03/2024 10:00', undefined, /cannot be read/],
    ['31.02.2024 10:00', undefined, /cannot be read/],
    ['1980-01-01T00:00:00Z', undefined, /wrong clock/],
    ['Wed Mar 13 10:00:00 XYZT 2024', '2024-03-13T10:00:00.000Z', /"XYZT" is not known/],
  ])('warns once: %s', async (time, seenAt, warning) => {
    const { findings, warnings } = await at(time);
    expect([findings[0].seenAt, warnings]).toEqual([seenAt, [expect.stringMatching(warning)]]);
  });

  test.each([
    JSON.stringify({ ...JSON.parse(zapJson(zapAlert())), '@generated': 'soon' }),
    burp(burpIssue()).replace('<issues', '<issues exportTime="soon"'),
    plugin('').replace('Tue Jun 25 10:39:42 2013', 'soon'),
    nucleiLine({ timestamp: 'soon' }),
  ])('that is none warns in report %#', async (report) => {
    expect((await read(report)).warnings).toEqual([expect.stringMatching(/the time "soon" cannot be read/)]);
  });
});

test.each([
  plugin('<cisa-known-exploited>2021/11/17</cisa-known-exploited>'),
  'Plugin ID,Risk,Host,XREF\n1,Low,192.0.2.1,CISA-KNOWN-EXPLOITED:2021/11/17',
])("a place in CISA's catalog is kept from export %#", async (report) => {
  expect((await first(report)).description).toContain('Known Exploited Vulnerabilities');
});

test.each([
  [csv('1,3.,192.0.2.1,tcp,443.,'), '192.0.2.1:443/tcp', []],
  [csv('1,High,192.0.2.1,,53/udp,'), '192.0.2.1:53/udp', []],
  [csv('1,High,192.0.2.1,icmp,0,'), '192.0.2.1', []],
  [csv('1,High,192.0.2.1,tcp,44x,'), '192.0.2.1', [/Line 2: the port "44x\/tcp"/]],
  ['IP,NVT OID,CVSS,Severity\n192.0.2.1,1.1,07. Mai,High', '192.0.2.1', [/the score "07. Mai"/]],
  [
    'Plugin ID,Risk,Host,CVSS3 Vector\n1,Hoch,192.0.2.1,AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:N/A:N',
    '192.0.2.1',
    [/the severity "Hoch"/],
  ],
])('a port or severity in a CSV is read, or warns: %j', async (report, location, warnings) => {
  expect(await read(report)).toMatchObject({
    findings: [{ location, severity: 'high' }],
    warnings: warnings.map((warning) => expect.stringMatching(warning)),
  });
});
