import { starterTemplate } from '../../lib/tracker/reports/word/starter.ts';
import { nmapHost, nmapPort, nmapReport } from '../support/nmap.ts';
import { png } from '../support/png.ts';
import * as webp from '../support/webp.ts';
import { stix, UUID } from '../taxii/stix/entries.ts';
import { har, postman, shopYaml, swagger } from '../tracker/api-endpoints/documents.ts';
import * as samples from '../tracker/imports/vulnerability-samples.ts';
import { zipOf } from '../tracker/reports/word-files.ts';
import { mutateFile, mutateText } from './mutate.ts';

export const INSTANT = '2024-02-29T03:04:05.678Z';
export const VECTOR = 'CVSS:3.1/AV:N/AC:L/PR:L/UI:N/S:C/C:H/I:L/A:N/E:P/CR:H/MAV:A/MS:U';
export const RANGES = [
  '192.0.2.0/24',
  '192.0.2.5 - 192.0.2.9',
  '192.0.2.5-9',
  '2001:db8::/64',
  '::ffff:192.0.2.0/120',
];
export const ASSET_VALUES = [
  ...[
    '192.0.2.1',
    '[2001:db8::1]',
    '*.Example.com.',
    'bücher.example',
    'example.com:8443',
    'com.example.app',
  ],
  'https://user@www.example.com:8443/a/../b%20c?d=e#f',
];

export const XML = `<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE a [<!ELEMENT a ANY><!-- c -->]>
<a xmlns="urn:a" xmlns:p="urn:p" p:b='1 &amp; &#x41;'><?pi x?><!-- c --><b>text &lt;<![CDATA[<raw>]]></b>
<Content><p:c xml:lang="en">é<d/></p:c></Content></a>`;

export const MARKDOWN = `# Title\n\n*a* **b** ~~c~~ \`d\` [e](https://example.com/ "f") ![g](a.png) <h> &amp;\\
line\n\n3. one\n   - two\n     > three\n\n| a | b |\n| :- | -: |\n| c | d |\n\n\`\`\`js\ncode\n\`\`\`\n\n---\n[r]: /x`;

export const PATTERNS = [
  "[file:hashes.'SHA-256' = 'ab\\'c' AND file:size >= -1.5] FOLLOWEDBY [url:value MATCHES '^a'] WITHIN 5 SECONDS",
  `([a-b:c[*].d NOT IN (1, true, h'0f', b'YQ==') OR EXISTS a-b:e[0]]) REPEATS 2 TIMES START t'${INSTANT}' STOP t'${INSTANT}'`,
  "[ipv4-addr:value ISSUBSET '192.0.2.0/24'] OR [domain-name:value = 'example.com']",
];

export const STIX_OBJECTS = [
  stix('indicator', {
    ...{ created: INSTANT, modified: INSTANT, valid_from: INSTANT, confidence: 50, revoked: false },
    ...{
      name: 'é "a"',
      labels: ['a'],
      pattern_type: 'stix',
      pattern: PATTERNS[2],
      x_own: { a: [1.5e3, null] },
    },
    external_references: [{ source_name: 'a', external_id: 'a', hashes: { MD5: 'a'.repeat(32) } }],
    kill_chain_phases: [{ kill_chain_name: 'a', phase_name: 'a' }],
    object_marking_refs: [`marking-definition--${UUID}`],
  }),
  stix('file', {
    name: 'a',
    hashes: { 'SHA-256': 'a'.repeat(64) },
    extensions: { 'windows-pebinary-ext': { pe_type: 'exe' } },
  }),
  stix('relationship', {
    ...{ created: INSTANT, modified: INSTANT, relationship_type: 'uses' },
    ...{ source_ref: `tool--${UUID}`, target_ref: `file--${UUID}` },
  }),
  stix('domain-name', { value: 'example.com' }),
];
export const BUNDLE = { type: 'bundle', id: `bundle--${UUID}`, objects: STIX_OBJECTS };

export const SYNC_FILE = `x-open: &open { authentication_required: no }
services:
  - { id: discovery, type: DISCOVERY, properties: { path: /discovery, advertised_services: [poll] } }
  - { id: inbox, type: inbox, address: /inbox, <<: *open, destination_collections: [feed] }
  - { id: poll, type: POLL, properties: { path: /poll, max_result_count: 2, description: "a" } }
  - { id: manage, type: collection_management, address: /manage, subscription_message: 'a' }
collections:
  - name: feed
    type: DATA_FEED
    description: |
      Text
    service_ids: [inbox, poll, manage]
    accept_all_content: yes
    supported_content: [{ binding: 'urn:a', subtypes: [b] }]
accounts:
  - { username: admin, is_admin: true, permissions: { feed: modify } }
collections_not_in_config: ignore
`;

const URL = 'https://www.example.com:8443/a?b=c';
const HTML = `<p>a &amp; <a href="${URL}">b</a></p><ul><li>c&#10;</li></ul>`;
const elements = (fields) =>
  Object.entries(fields)
    .map(([name, text]) => `<${name}>${text}</${name}>`)
    .join('');
const alert = samples.zapAlert({
  ...{ desc: HTML, solution: HTML, reference: HTML, cweid: '79', confidence: '2' },
  instances: [{ uri: URL, method: 'GET', param: 'b', attack: 'c', evidence: 'd' }],
});

export const REPORTS = {
  nmap: [
    nmapReport(
      nmapHost({
        extra: `<address addr="00:00:5E:00:53:01" addrtype="mac" vendor="a"/>
<hostnames><hostname name="www.example.com" type="PTR"/></hostnames><os><osmatch name="Linux" accuracy="98"/></os>
<hostscript><script id="a" output="b"/></hostscript>`,
        ports: [
          '<extraports state="closed" count="2"><extrareasons reason="reset" proto="tcp" ports="1-2"/></extraports>',
          nmapPort(
            443,
            'open',
            '<service name="http" product="a" version="1" tunnel="ssl" method="probed" conf="10"><cpe>cpe:/a:b</cpe></service><script id="http-title" output="a"><elem key="title">a</elem></script>',
          ),
        ],
      }),
    ).replace('<host ', '<scaninfo type="syn" protocol="tcp" services="1-2,443"/><host '),
  ],
  masscan: [
    [
      {
        ip: '192.0.2.1',
        timestamp: '1700000000',
        ports: [{ port: 80, proto: 'tcp', status: 'open', service: { name: 'http', banner: 'a' } }],
      },
    ],
    { ip: '192.0.2.1', port: 80, proto: 'tcp', rec_type: 'status', data: { status: 'open' } },
    '#masscan\nopen tcp 80 192.0.2.1 1700000000\nbanner tcp 80 192.0.2.1 1700000000 http a\\x0a\n# end\n',
    nmapReport(nmapHost({ ports: [nmapPort(80)] })).replace('"nmap"', '"masscan"'),
  ],
  naabu: [
    { host: 'example.com', ip: '192.0.2.1', port: 80, protocol: 'tcp', tls: false, timestamp: INSTANT },
    { ip: '192.0.2.1', port: { Port: 80, Protocol: 0, TLS: false } },
    '192.0.2.1:80\n[2001:db8::1]:443\nexample.com:22\n',
  ],
  subfinder: [
    { host: 'a.example.com', input: 'example.com', source: 'crtsh', ip: '192.0.2.1' },
    'a.example.com\nb.example.com\n',
  ],
  httpx: [
    {
      ...{
        url: URL,
        input: 'www.example.com',
        host: '192.0.2.1',
        port: '8443',
        scheme: 'https',
        status_code: 200,
      },
      ...{
        title: 'a',
        webserver: 'b',
        tech: ['c:1'],
        a: ['192.0.2.1'],
        cname: ['d.example.com'],
        timestamp: INSTANT,
      },
    },
  ],
  nuclei: [
    JSON.parse(
      samples.nucleiLine(
        {
          host: URL,
          ip: '192.0.2.1',
          timestamp: INSTANT,
          request: 'a',
          response: 'b',
          'extracted-results': ['c'],
          'matcher-name': 'd',
        },
        {
          description: 'a',
          reference: [URL],
          tags: ['b'],
          classification: {
            'cve-id': ['CVE-2020-1234'],
            'cwe-id': ['cwe-79'],
            'cvss-metrics': VECTOR,
            'cvss-score': 5,
          },
        },
      ),
    ),
  ],
  nessus: [
    samples.fixture('nessus.csv').toString(),
    samples.fixture('nessus-compliance.nessus').toString(),
    samples.nessus(
      samples.nessusItem({
        inner: elements({
          description: 'a',
          solution: 'b',
          plugin_output: 'c',
          see_also: URL,
          cve: 'CVE-2020-1234',
          cwe: 79,
          cvss3_vector: VECTOR,
          cvss3_base_score: 5.5,
        }),
      }),
    ),
  ],
  burp: [
    samples.burp(
      samples.burpIssue({
        inner: elements({
          ...{ confidence: 'Firm', location: '/a [b]', issueBackground: `<![CDATA[${HTML}]]>` },
          requestresponse: '<request base64="true">R0VUIC8=</request><response base64="false">a</response>',
        }),
      }),
    ),
  ],
  zap: [JSON.parse(samples.zapJson(alert)), samples.zapXml(alert)],
  openvas: [
    samples.fixture('openvas.csv').toString(),
    samples.openvas(
      samples.openvasResult({
        nvt: `<tags>summary=a|solution=b</tags><refs><ref type="cve" id="CVE-2020-1234"/></refs><severities><severity type="cvss_base_v3"><value>${VECTOR}</value></severity></severities>`,
      }),
    ),
  ],
};

export const API_DOCUMENTS = [
  shopYaml,
  swagger,
  postman,
  har({
    ...{ url: URL, method: 'POST', headers: [{ name: 'Authorization', value: 'Bearer a' }] },
    queryString: [{ name: 'b', value: 'c' }],
    postData: { mimeType: 'application/json', text: '{"a":1}', params: [{ name: 'a', value: 'b' }] },
  }),
];

export const PICTURES = [
  ...Object.values(webp).filter(Buffer.isBuffer),
  png(2, 2),
  Buffer.from('ffd8ffe000044a46ffc0000b080002000201011100ffda0008010100003f0000ffd9', 'hex'),
  Buffer.from('4749463839610100010000002c00000000010001000002024401003b', 'hex'),
];

const TEMPLATE = Object.fromEntries(
  [...starterTemplate()].map(([path, bytes]) => [path, Buffer.from(bytes).toString()]),
);

/** The standard Word template, with one part changed or renamed, or with its zip damaged. */
export function mutatedTemplate(random) {
  const path = random.pick(Object.keys(TEMPLATE));
  const { [path]: part, ...others } = TEMPLATE;
  if (random.oneIn(4)) return mutateFile(random, zipOf(TEMPLATE));
  if (random.oneIn(8)) return zipOf({ ...others, [`a${mutateText(random, path).slice(0, 300)}`]: part });
  return zipOf({ ...others, [path]: mutateText(random, part) });
}

export const FORM = [
  'name="file"; filename="a.txt"\r\nContent-Type: text/plain\r\n\r\ntext',
  'name="name"\r\n\r\nb.txt',
]
  .map((part) => `--edge\r\nContent-Disposition: form-data; ${part}\r\n`)
  .join('')
  .concat('--edge--\r\n');
export const FORM_TYPE = { 'Content-Type': 'multipart/form-data; boundary=edge' };
