import { describe, expect, test } from 'vitest';
import { readReport } from '../../../lib/tracker/imports/read/formats.ts';
import {
  burp,
  burpIssue,
  fixture,
  nessus,
  nessusItem,
  nucleiLine,
  openvas,
  openvasResult,
  zapAlert,
  zapJson,
} from './vulnerability-samples.ts';

const read = async (content, format?) => (await readReport(Buffer.from(content), format)).report;
const first = async (content) => (await read(content)).findings[0];
const plugin = (inner) => nessus(nessusItem({ inner }));

describe('nmap', () => {
  const interrupted = String(fixture('nmap-taskprogress.xml'));
  const PROGRESS = /<taskprogress.*\n/;

  test.each(['portid="4', '<hos', '<por', 'state="open"/></po'])(
    'a progress line after %s costs only that host',
    async (cut) => {
      const [start, middle] = interrupted.replace(PROGRESS, '').split(/(?=<host>.*192\.0\.2\.61)/);
      const { hosts, warnings } = await read(
        start + middle.replace(cut, `${cut}${PROGRESS.exec(interrupted)}`),
      );
      expect(hosts.map(({ address }) => address)).toEqual(['192.0.2.60', '192.0.2.62']);
      expect(warnings).toEqual([expect.stringMatching(/^Skipped a damaged host.*line 4/)]);
    },
  );

  test('a host that is never closed does not take the next with it', async () => {
    const { hosts, warnings } = await read(interrupted.replace(/<port [^>]*<taskprogress.*\n.*/, ''));
    expect(hosts.map(({ address }) => address)).toEqual(['192.0.2.60', '192.0.2.62']);
    expect(warnings).toHaveLength(1);
  });
});

test("naabu's service fields are kept", async () => {
  const service = { name: 'imap', product: 'Dovecot', version: '2.3', extra_info: 'Debian', tunnel: 'ssl' };
  const lines = [{ port: 993, ...service }, { port: 22, name: 'ssh' }, { port: 0 }];
  const { hosts } = await read(lines.map((line) => JSON.stringify({ ip: '192.0.2.1', ...line })).join('\n'));
  expect(hosts.map(({ ports }) => ports)).toMatchObject([
    [{ service: 'ssl/imap', product: 'Dovecot', version: '2.3', extraInfo: 'Debian', serviceGuessed: false }],
    [{ service: 'ssh', serviceGuessed: true }],
    [],
  ]);
});

describe('OpenVAS', () => {
  const page = String(fixture('openvas-first-page-only.xml'));

  test('a first page warns with both numbers', async () => {
    expect((await read(page)).warnings).toEqual([expect.stringMatching(/has 9000 results, but holds 2\b/)]);
  });

  test('results that its filter left out are not missing', async () => {
    expect((await read(page.replace('<filtered>9000', '<filtered>2'))).warnings).toEqual([]);
  });

  test.each(['<compliance>yes</compliance>', '<delta>gone</delta>'])('%s is no finding', async (mark) => {
    expect((await read(openvas(openvasResult().replace('</result>', `${mark}</result>`)))).findings).toEqual(
      [],
    );
  });
});

test.each([
  ['HOST_END_TIMESTAMP', plugin('').replace('<tag', '<tag name="HOST_END_TIMESTAMP">1372149582</tag><tag')],
  ["Burp's zone", burp(burpIssue()).replace('<issues', '<issues exportTime="Tue Jun 25 01:39:42 PDT 2013"')],
  [
    "ZAP's time with a zone",
    JSON.stringify({ ...JSON.parse(zapJson(zapAlert())), created: '2013-06-25T08:39:42Z' }),
  ],
])('%s decides the time', async (_name, report) => {
  expect((await first(report)).seenAt).toBe('2013-06-25T08:39:42.000Z');
});

test.each([
  [
    'Metasploit (Some module)',
    plugin(
      '<exploit_framework_metasploit>true</exploit_framework_metasploit><metasploit_name>Some module</metasploit_name>',
    ),
  ],
  ['Exploits are available', plugin('<exploit_available>true</exploit_available>')],
  ['Exploits are available', 'Plugin,IP Address,Severity,Exploit?\n1,192.0.2.1,Low,Yes'],
  ['password: hunter2', nucleiLine({ meta: { password: 'hunter2' } })],
  ['parameter: id', nucleiLine({ fuzzing_parameter: 'id' })],
  ['from: 192.0.2.9', nucleiLine({ interaction: { 'remote-address': '192.0.2.9' } })],
  [
    'originIp: 192.0.2.9',
    burp(burpIssue({ inner: '<collaboratorEvent><originIp>192.0.2.9</originIp></collaboratorEvent>' })),
  ],
  ['CVE-2099-1', zapJson(zapAlert({ tags: [{ tag: 'CVE-2099-1' }] }))],
  ['CVE-2099-2', 'IP,NVT OID,CVSS,CVEs\n192.0.2.1,1.2,5,"CVE-2099-1,CVE-2099-2"'],
])('what a tool found is kept: %s', async (words, report) => {
  const { description, evidence, references } = await first(report);
  expect([description, evidence, references].join()).toContain(words);
});

describe("Tenable's other products", () => {
  const site = { location: 'https://app.example.com/', cwe: 'CWE-79', severity: 'high' };
  const server = { rule: '7', title: 'Flaw', location: '192.0.2.1:443/tcp', cwe: 'CWE-79', severity: 'high' };
  test.each([
    [
      'Web App Scanning',
      `<NessusClientData_v2><Report><ReportHost name="https://app.example.com/"><HostProperties>
<tag name="host-fqdn">https://app.example.com/</tag></HostProperties>
${nessusItem({ severity: 3, inner: '<xref>CWE:79</xref>' })}</ReportHost></Report></NessusClientData_v2>`,
      site,
    ],
    ['its CSV', 'Plugin ID,Risk,Host,Protocol,Port,XREF\n7,high,app.example.com,https,,CWE:79', site],
    [
      'Security Center',
      'Plugin,Plugin Name,Severity,IP Address,Protocol,Port,Cross References\n7,Flaw,High,192.0.2.1,TCP,443,"CERT #1,CWE #79"',
      server,
    ],
    [
      'Vulnerability Management',
      'asset.display_ipv4_address,definition.id,definition.name,definition.cwe,port,protocol,severity,state\n' +
        '192.0.2.1,7,Flaw,79,443,TCP,High,ACTIVE\n192.0.2.2,7,Flaw,79,443,TCP,High,FIXED',
      server,
    ],
  ])('%s', async (_name, report, finding) => {
    const { findings, hosts } = await read(report);
    expect(findings).toMatchObject([finding]);
    expect(hosts).toMatchObject([
      { address: finding === site ? 'app.example.com' : '192.0.2.1', ports: [{ port: 443 }], details: [] },
    ]);
  });

  test('a compliance CSV gives what the XML does', async () => {
    const row = (host, outcome) =>
      `21156,${outcome},${host},0,Windows Compliance Checks,"""Minimum password length is 14"" : [${outcome}]

Why this setting matters.\n\nSolution:\nSet it to 14.\n\nSee Also: https://example.com/benchmark

Policy Value:\n14\n\nActual Value:\n6"`;
    const csv = [
      'Plugin ID,Risk,Host,Port,Name,Description',
      row('192.0.2.10', 'PASSED'),
      row('192.0.2.11', 'FAILED'),
    ];
    expect((await read(csv.join('\n'))).findings).toEqual(
      (await read(fixture('nessus-compliance.nessus'))).findings,
    );
  });
});

describe('CSV', () => {
  const csv = String(fixture('nessus.csv'));

  test.each([
    ['semicolons', csv.replaceAll(',', ';')],
    ['tabs and Windows line ends', csv.replaceAll(',', '\t').replaceAll('\n', '\r\n')],
    ['a title and empty rows', `Scan of March,,\n\n${csv.replace('\n', '\n\n,,,\n')}\n`],
    ['old Mac line ends', csv.replaceAll('\n', '\r').concat('\n')],
    ["a spreadsheet's numbers", csv.replace('900001', '900,001').replace('443', '443.0')],
    ['another case', csv.replace(/.*/, (header) => header.toUpperCase())],
  ])('with %s gives the same', async (_name, variant) => {
    expect(await read(variant)).toMatchObject({ findings: (await read(csv)).findings, warnings: [] });
  });

  test('a long file is read whole, and a warning has the line of its row', async () => {
    const rows = '1,192.0.2.1,Low,"a\r\n""b"""\r\n'.repeat(5000);
    const { findings, warnings } = await read(
      `Plugin ID,Host,Risk,Plugin Output\r\n${rows}Total\r\n2,h,Low,"cut`,
    );
    expect(findings).toHaveLength(5000);
    expect(warnings).toEqual([
      expect.stringMatching(/^Line 10003: the report is cut short/),
      'Line 10002: skipped a row that has no plugin ID',
    ]);
  });

  test('no readable row is refused', async () => {
    await expect(read(csv.replace('900001', ''))).rejects.toThrow(/No row.*Line 2.*plugin ID/);
  });

  test('a stray quote is refused with its line', async () => {
    await expect(read(`${csv}1,,,Low,5" disk\n2,,,Low,h\n`)).rejects.toThrow(
      /Invalid CSV at line 3: .*quote/,
    );
  });
});

describe('a write-up', () => {
  test.each([
    [
      'Burp',
      burp(burpIssue({ inner: '<issueBackground><![CDATA[caf&eacute;&rsquo;s &lt;]]></issueBackground>' })),
      '\\<',
    ],
    ['ZAP', zapJson(zapAlert({ desc: 'caf&eacute;&rsquo;s &lt;' })), '\\<'],
    ['Nessus', plugin('<description>caf&amp;eacute;&amp;rsquo;s &amp;lt;</description>'), '\\&lt;'],
  ])('of %s has letters for its entities', async (_tool, report, markup) => {
    expect((await first(report)).description).toBe(`café’s ${markup}`);
  });

  test.each([
    [
      'The remote host supports the use of ciphers that offer medium\nstrength encryption.\n\nNote this.',
      'The remote host supports the use of ciphers that offer medium strength encryption.\n\nNote this.',
    ],
    ['Attackers can exploit\n  this flaw\n  remotely.', 'Attackers can exploit this flaw remotely.'],
    [
      'It has these flaws :\n  - An overflow lets a remote attacker run code as\n    root. (CVE-2099-1)\n  - A leak.',
      'It has these flaws :\n- An overflow lets a remote attacker run code as root. (CVE-2099-1)\n- A leak.',
    ],
    ['Turn off:\naes128-cbc\naes256-cbc', 'Turn off:\naes128-cbc\naes256-cbc'],
    ['Phase: Design\nUse a library.', 'Phase: Design\nUse a library.'],
  ])('joins only the lines that were wrapped: %j', async (text, description) => {
    expect((await first(plugin(`<description>${text}</description>`))).description).toBe(description);
  });
});

test.each([
  [/is a PDF.*\.nessus/, '%PDF-1.7\n'],
  [/is a PNG image/, Buffer.from('89504e470d0a1a0a', 'hex')],
  [/is a JPEG image/, Buffer.from('ffd8ffe0', 'hex')],
  [/Save items.*Report selected issues/, '<?xml version="1.0"?><items burpVersion="2024.1"><item/></items>'],
  [/Burp's HTML report.*XML/, '<!DOCTYPE html><html><head><title>Burp Scanner Report</title>'],
  [/Burp's REST.*XML/, '{"task_id":"1","scan_metrics":{},"issue_events":[]}'],
  [/Dastardly/, '<testsuites name="Dastardly scan results"/>'],
  [/version 1/, '<NessusClientData/>'],
  [/nuclei's text output.*-jsonl/, '[tech-detect:nginx] [http] [info] https://example.com'],
  [/no known tool/, '{"host":"example.com","ip":"192.0.2.1","port":"443","vulnerabilities":[]}'],
  [/columns Plugin ID and Host/, 'IP,QID,Title,Severity\n192.0.2.1,1,Flaw,3'],
])('a file that is not read is named: %s', async (cause, content) => {
  const { message } = await read(content).catch((error) => error);
  expect(message).toMatch(cause);
  expect(message).not.toContain('subfinder');
});
