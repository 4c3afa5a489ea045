import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { beforeAll, describe, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { allItems, type apiClient, expectRefusal, newPentest, setUpOwner } from '../../support/tracker.ts';
import { partsOf, wordsOf } from '../reports/word-files.ts';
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

async function engagement() {
  const { path, code } = await newPentest(owner);
  const findings = () => allItems(owner, `${path}/findings?sort=ref`);
  const ingest = async (text) => ({
    ...(await owner.post(`${path}/ingest`, text)),
    findings: await findings(),
  });
  return { path, code, findings, ingest };
}
const ingestOnce = async (text) => (await engagement()).ingest(text);
const placesOf = ({ id }) => allItems(owner, `/findings/${id}/occurrences`);
const item = (port, severity = 2) =>
  nessusItem({
    port,
    severity,
    inner: `<description>Text</description><plugin_output>on ${port}</plugin_output>`,
  });

test('a rule becomes one draft with the highest severity, beside its host and ports', async () => {
  const { path, code, ingest } = await engagement();
  await owner.post(`${path}/findings`, { title: 'Plugin 100' });
  const { created, findings } = await ingest(
    nessus(item(80), item(8080, 3), nessusItem({ port: 0, plugin: '7' })),
  );
  expect(created).toMatchObject({ assets: 1, findings: 2 });
  expect(findings.slice(1)).toMatchObject([
    {
      ref: `${code}-002`,
      title: 'Plugin 100',
      severity: 'high',
      status: 'draft',
      source: 'nessus',
      created_by: 'olive',
      affected_asset: '192.0.2.1',
      locations: ['192.0.2.1:8080/tcp', '192.0.2.1:80/tcp'],
      description: 'Text',
      reproduction: null,
    },
    { ref: `${code}-003`, locations: ['192.0.2.1'] },
  ]);
  expect(await placesOf(findings[1])).toMatchObject(
    [8080, 80].map((port) => ({
      location: `192.0.2.1:${port}/tcp`,
      state: 'proposed',
      source: 'nessus',
      evidence: expect.stringContaining(`on ${port}\n`),
    })),
  );
  for (const host of ['192.0.2.1', 'www.example.com']) {
    expect((await owner.get(`${path}/ports?host=${host}`)).items).toMatchObject(
      [80, 8080].map((port) => ({
        port,
        state: 'open',
        service: 'http',
        last_seen: expect.stringMatching(/^2013-06-25T10:39:42/),
      })),
    );
  }
});

test.each([
  ['nuclei', nucleiLine({ 'matched-at': 'https://WWW.example.com/' }), 443],
  ['nessus', nessus(item(80)).replace(/<tag name="host-ip">.*?<\/tag>/, ''), 80],
  ['burp', burp(burpIssue({ site: 'https://www.example.com' })).replace('192.0.2.1', ''), 443],
  ['zap', zapJson(zapAlert()).replaceAll('192.0.2.1', 'www.example.com'), 8080],
  ['openvas', openvas(openvasResult({ host: 'WWW.example.com' })), 80],
])('a host that %s knows only by name gets its ports and a scope warning', async (_, text, port) => {
  const { path, ingest } = await engagement();
  await owner.post(`${path}/assets/scope`, { value: '*.example.com', scope: 'out_of_scope' });
  expect(await ingest(text)).toMatchObject({
    hosts: 1,
    created: { assets: 1, ports: 1 },
    warnings: [expect.stringMatching(/^Line \d+: www.example.com is out of scope$/)],
  });
  expect((await owner.get(`${path}/ports`)).items).toMatchObject([{ host: 'www.example.com', port }]);
  expect(Object.values((await ingest(text)).created).filter(Boolean)).toEqual([]);
});

test('two tools with one rule id stay apart', async () => {
  const { ingest } = await engagement();
  await ingest(nessus(item(80)));
  const { findings } = await ingest(nucleiLine({ 'template-id': '100' }));
  expect(findings.map(({ source }) => source)).toEqual(['nessus', 'nuclei']);
});

test.each([nucleiLine(), `[${nucleiLine()}]`])('nuclei without a host: %s', async (text) => {
  const { path, ingest } = await engagement();
  expect((await ingest(text)).findings).toMatchObject([
    { title: 'T', severity: 'low', affected_asset: 'example.com', locations: ['https://example.com/'] },
  ]);
  expect((await owner.get(`${path}/findings?asset=example.com`)).total).toBe(1);
});

test('Burp evidence may be binary, or not base64', async () => {
  const issues = [
    '<response base64="true">hQA=</response>',
    '<request base64="false"><![CDATA[GET / HTTP/1.1]]></request>',
  ];
  const { findings, warnings } = await ingestOnce(
    burp(
      ...issues.map((inner, index) =>
        burpIssue({ type: `${index}`, inner: `<requestresponse>${inner}</requestresponse>` }),
      ),
    ),
  );
  expect(warnings).toEqual([]);
  const [[binary], [plain]] = await Promise.all(findings.map(placesOf));
  expect(binary.evidence).toContain('Response:\n\n```\n\\x85\\x00\n```');
  expect(plain.evidence).toContain('Request:\n\n```\nGET / HTTP/1.1\n```');
});

test('one flaw on two ports keeps both, and a second import adds nothing', async () => {
  const { ingest } = await engagement();
  const report = openvas(openvasResult(), openvasResult({ port: '8080/tcp' }));
  const { findings } = await ingest(report);
  expect(findings).toMatchObject([{ locations: ['192.0.2.1:80/tcp', '192.0.2.1:8080/tcp'] }]);
  expect(await ingest(report)).toMatchObject({
    created: { findings: 0 },
    updated: { findings: 0 },
    findings,
  });
});

describe('CVSS', () => {
  const WORST = 'AV:N/AC:L/PR:N/UI:N/S:C/C:H/I:H/A:H';
  const HARMLESS = 'AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:N';
  const withVector = (vector) => nessusItem({ inner: `<cvss3_vector>${vector}</cvss3_vector>` });

  test.each([
    [HARMLESS, `CVSS:3.1/${HARMLESS}`, 0],
    [`CVSS:3.0/${WORST}`, `CVSS:3.0/${WORST}`, 10],
    [`CVSS:3.1/${WORST}/E:U`, `CVSS:3.1/${WORST}/E:U`, 9.1],
  ])("%s is scored, and the tool's severity stands", async (vector, stored, score) => {
    expect(await ingestOnce(nessus(withVector(vector)))).toMatchObject({
      warnings: [],
      findings: [{ cvss_vector: stored, cvss_score: score, severity: 'medium' }],
    });
  });

  test('a bad vector leaves the finding unscored, with one warning', async () => {
    expect(await ingestOnce(nessus(withVector('AV:N'), withVector('AV:N')))).toMatchObject({
      warnings: [expect.stringMatching(/^Line 3: "100" is left unscored, .*lacks AC/)],
      findings: [{ cvss_vector: null, cvss_score: null, severity: 'medium' }],
    });
  });

  const FOUR = 'CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:N/VA:N/SC:N/SI:N/SA:H';
  const THREE = 'CVSS:3.0/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:N/A:N';
  const TWO = 'AV:N/AC:L/Au:N/C:P/I:N/A:N';
  const tags = (tag, vector, score) =>
    `<${tag}_vector>${vector}</${tag}_vector><${tag}_base_score>${score}</${tag}_base_score>`;
  const [v4, v3, v2] = [tags('cvss4', FOUR, 9.2), tags('cvss3', THREE, 7.5), tags('cvss', `CVSS2#${TWO}`, 5)];
  const rated = (severity, ...parts) => nessus(nessusItem({ severity, inner: parts.join('') }));
  const csv = (columns, cells) => `Plugin ID,Risk,Host,${columns}\n100,Medium,192.0.2.1,${cells}`;
  const classified = (classification) => nucleiLine({}, { severity: 'critical', classification });
  const nvt = `<severities><severity><value>${THREE}</value></severity></severities><tags>cvss_base_vector=${TWO}</tags>`;
  const openvasCsv = 'IP,NVT OID,CVSS\n192.0.2.1,1.2,7.5';

  test.each([
    ['the newest', rated(4, v2, v3, v4), [FOUR, 9.2, '4.0', 'critical']],
    ['the newest, if none agrees', rated(1, v2, v3, v4), [FOUR, 9.2, '4.0', 'low']],
    ['3.x, if it alone agrees', rated(3, v3, v4), [THREE, 7.5, '3.0', 'high'], /"100", an older version/],
    ['3.x before a CVSS 2 that agrees', rated(2, v2, v3), [THREE, 7.5, '3.0', 'medium']],
    ['CVSS 2 alone', rated(2, v2), [`CVSS:2.0/${TWO}`, 5, '2.0', 'medium']],
    [
      'the score of a bad vector',
      rated(4, tags('cvss4', 'AV:N', 9.2)),
      ['CVSS:4.0', 9.2, '4.0', 'critical'],
      /not a CVSS 4.0 vector: it lacks AC/,
    ],
    ["a CSV's score", csv('CVSS v2.0 Base Score', '"5,0"'), ['CVSS:2.0', 5, '2.0', 'medium']],
    ["a CSV's newest score", csv('CVSS,CVSS v4.0 Base Score', '5,6.9'), ['CVSS:4.0', 6.9, '4.0', 'medium']],
    [
      "a CSV's vector",
      csv('CVSS V4 Vector', `${FOUR.slice(9)}/AU:Y`),
      [`${FOUR}/AU:Y`, 9.2, '4.0', 'medium'],
    ],
    ['no bad score', csv('CVSS', '05. Mai'), [null, null, null, 'medium'], /"05. Mai" is not a CVSS score/],
    [
      "nuclei's vector",
      classified({ 'cvss-metrics': FOUR, 'cvss-score': 9 }),
      [FOUR, 9.2, '4.0', 'critical'],
    ],
    ["nuclei's score", classified({ 'cvss-score': 9.1 }), [null, 9.1, null, 'critical']],
    ["OpenVAS's newest", openvas(openvasResult({ score: '7.5', nvt })), [THREE, 7.5, '3.0', 'high']],
    ["OpenVAS's score", openvasCsv, [null, 7.5, null, 'high']],
  ])(
    'an import keeps %s',
    async (_, report, [cvss_vector, cvss_score, cvss_version, severity], ...warnings) => {
      expect(await ingestOnce(report)).toMatchObject({
        warnings: warnings.map((warning) => expect.stringMatching(warning)),
        findings: [{ cvss_vector, cvss_score, cvss_version, severity }],
      });
    },
  );

  test.each([
    ['a version', csv('CVSS', '7.5'), '7.5 (CVSS:2.0)'],
    ['no version', openvasCsv, '7.5'],
  ])('a score alone with %s outlasts an edit and returns from history', async (_, report, printed) => {
    const { path, ingest } = await engagement();
    const [{ id, cvss_vector, cvss_score, severity }] = (await ingest(report)).findings;
    const [finding, stored] = [`/findings/${id}`, { cvss_vector, cvss_score, severity }];
    expect(await owner.patch(finding, { cvss_vector, status: 'open' })).toMatchObject(stored);
    expect(`${(await owner.send('GET', `${path}/report.html`)).bytes}`).toContain(`>${printed}<`);
    expect(await owner.post(`${finding}/library`, {})).toMatchObject({
      cvss_vector: null,
      cvss_score: null,
      severity,
    });
    await expectRefusal(owner.send('PATCH', finding, { cvss_vector: 'CVSS:4.0' }), 400, /has no metrics/);

    expect(await owner.patch(finding, { cvss_vector: FOUR })).toMatchObject({
      cvss_score: 9.2,
      severity: 'critical',
    });
    const [last] = (await owner.get(`${finding}/revisions`)).items;
    expect(await owner.post(`${finding}/revisions/${last.id}/restore`)).toMatchObject(stored);
  });

  test('a later import gives a draft its vector, and undoing it takes that back', async () => {
    const { path, ingest, findings } = await engagement();
    await ingest(csv('CVSS', '5'));
    const later = await ingest(rated(2, v2));
    expect(later.findings).toMatchObject([{ cvss_vector: `CVSS:2.0/${TWO}` }]);
    await owner.delete(`${path}/imports/${later.import_id}`);
    expect(await findings()).toMatchObject([{ cvss_vector: 'CVSS:2.0', cvss_score: 5 }]);
  });

  test('a report names the version of each score, and the library drops the environment of 4.0', async () => {
    const { path, ingest } = await engagement();
    await owner.patch(`/findings/${(await ingest(rated(2, v2))).findings[0].id}`, { status: 'open' });
    const { id } = await owner.post(`${path}/findings`, { title: 'T', cvss_vector: `${FOUR}/MSI:S/AU:Y` });
    const download = async (name) => (await owner.send('GET', `${path}/${name}`)).bytes;
    const word = wordsOf(partsOf(await download('report.docx'))['word/document.xml']);
    for (const text of [`${await download('report.html')}`, word])
      for (const part of ['5.0 (v2.0)', '(v4.0)', 'the CVSS 4.0/2.0 score', 'CVSS 2.0 has no such ratings'])
        expect(text).toContain(part);
    expect(await owner.post(`/findings/${id}/library`, {})).toMatchObject({
      cvss_vector: `${FOUR}/AU:Y`,
      cvss_score: 9.2,
      cvss_version: '4.0',
    });
  });

  test('without a label, the temporal score sets the severity', async () => {
    const classification = { 'cvss-metrics': 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H/E:U/RL:O' };
    const { findings } = await ingestOnce(nucleiLine({}, { severity: 'unknown', classification }));
    expect(findings).toMatchObject([{ cvss_score: 8.5, severity: 'high' }]);
  });
});

describe('a later import', () => {
  test('adds locations and evidence to an untouched draft, and only raises its severity', async () => {
    const { ingest } = await engagement();
    await ingest(nessus(item(80)));
    await ingest(nessus(item(81, 3)));
    await ingest(nessus(item(82, 4)));
    const result = await ingest(nessus(item(80), item(83, 1)));
    expect(result).toMatchObject({
      occurrences: { created: 1, seen_again: 1 },
      created: { findings: 0 },
      updated: { findings: 1 },
      findings: [
        {
          severity: 'critical',
          locations: [80, 81, 82, 83].map((port) => `192.0.2.1:${port}/tcp`),
        },
      ],
    });
    expect((await placesOf(result.findings[0])).map(({ evidence }) => evidence)).toEqual(
      [80, 81, 82, 83].map((port) => `Output:\n\n\`\`\`\non ${port}\n\`\`\``),
    );
  });

  test.each([
    { title: 'Renamed', severity: 'low', description: null, reproduction: 'Mine', affected_asset: null },
    { cvss_vector: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:L/I:N/A:N', severity: 'medium' },
  ])('keeps the edit %j', async (edit) => {
    const { ingest } = await engagement();
    const [{ id }] = (await ingest(nessus(item(80), item(81)))).findings;
    await owner.patch(`/findings/${id}`, { ...edit, locations: ['192.0.2.1:81/tcp', 'by hand'] });
    expect((await ingest(nessus(item(80), item(81), item(82, 4)))).findings).toMatchObject([
      { ...edit, id, locations: ['192.0.2.1:81/tcp', 'by hand', '192.0.2.1:82/tcp'] },
    ]);
  });

  test('keeps a dismissal, and only the new place waits', async () => {
    const { code, ingest } = await engagement();
    const [{ id }] = (await ingest(nessus(item(80), item(81)))).findings;
    const edit = { status: 'false_positive', severity: 'medium', reproduction: null };
    await owner.patch(`/findings/${id}`, { ...edit, locations: ['192.0.2.1:81/tcp', 'by hand'] });
    expect(await ingest(nessus(item(80), item(81), item(82, 4)))).toMatchObject({
      warnings: [`${code}-001 was dismissed, and has 1 new place that waits for triage`],
      findings: [{ ...edit, id, locations: [] }],
    });
    expect(
      Object.fromEntries((await placesOf({ id })).map(({ location, state }) => [location, state])),
    ).toEqual({
      '192.0.2.1:80/tcp': 'false_positive',
      '192.0.2.1:81/tcp': 'false_positive',
      'by hand': 'false_positive',
      '192.0.2.1:82/tcp': 'proposed',
    });
  });

  test('warns of a fixed finding, and gives only a new place of a deleted one a new ref', async () => {
    const { code, ingest } = await engagement();
    const [{ id }] = (await ingest(nucleiLine())).findings;
    await owner.patch(`/findings/${id}`, { status: 'fixed' });
    expect(await ingest(nucleiLine())).toMatchObject({
      warnings: [`${code}-001 is marked fixed, but this report lists it`],
      findings: [{ status: 'fixed' }],
    });
    // The same file again is no new scan, but another is.
    expect((await ingest(nucleiLine({ response: 'again' }))).findings).toMatchObject([{ status: 'open' }]);
    await owner.delete(`/findings/${id}`);
    expect((await ingest(nucleiLine())).findings).toEqual([]);
    expect((await ingest(nucleiLine({ 'matched-at': 'https://example.com/b' }))).findings).toMatchObject([
      { ref: `${code}-002`, status: 'draft', locations: ['https://example.com/b'] },
    ]);
  });
});

test('odd and oversized text is stored in a form that can be saved again', async () => {
  const odd = `\0\ud800\u0003"{\\${randomBytes(20_000).toString('hex')}`;
  const lines = Array.from({ length: 30 }, (_, index) =>
    nucleiLine(
      {
        'template-id': odd,
        'matched-at': `https://example.com/${index}${odd}`,
        response: index + odd,
        ip: odd,
      },
      { name: odd, description: `${index}${'*'.repeat(30_000)}`, reference: odd },
    ),
  );
  const [finding] = (await ingestOnce(lines.join('\n'))).findings;
  const { title, locations, description, references } = finding;
  expect(locations).toHaveLength(30);
  const fields = { title, locations, description, references };
  expect(await owner.patch(`/findings/${finding.id}`, fields)).toMatchObject(fields);
  const places = await placesOf(finding);
  expect(places).toHaveLength(30);
  for (const { id, evidence } of places) {
    expect(evidence).toMatch(/cut short; the imported file has the rest\)\n```$/);
    expect(await owner.patch(`/findings/${finding.id}/occurrences/${id}`, { evidence })).toMatchObject({
      evidence,
    });
  }
});

test('evidence that many results gather at one place is cut, and says so', async () => {
  const lines = Array.from({ length: 30 }, (_, index) => nucleiLine({ response: `${index}`.repeat(4000) }));
  const [finding] = (await ingestOnce(lines.join('\n'))).findings;
  const [{ evidence }] = await placesOf(finding);
  expect(evidence).toMatch(/cut short; the imported file has the rest\)$/);
  expect(evidence.length).toBeLessThan(60_000);
});

test('a report that breaks after a good record stores nothing', async () => {
  const { path, findings } = await engagement();
  await expectRefusal(
    owner.send('POST', `${path}/ingest`, burp(burpIssue(), '<issue></oops>')),
    400,
    /line 3/,
  );
  expect(await findings()).toEqual([]);
});

test('importing opens no connection to what a report names', async () => {
  let connections = 0;
  const listener = createServer((socket) => {
    connections++;
    socket.destroy();
  }).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address();
  const url = `http://127.0.0.1:${port}`;
  const { path, ingest, findings } = await engagement();
  try {
    await ingest(
      nucleiLine({ 'matched-at': url, ip: '127.0.0.1', 'template-url': url }, { reference: [url] }),
    );
    await ingest(
      nessus(nessusItem({ port, inner: `<see_also>${url}</see_also>` })).replace('192.0.2.1', '127.0.0.1'),
    );
    await ingest(burp(burpIssue({ site: url })).replace('192.0.2.1', '127.0.0.1'));
    await ingest(
      zapJson(zapAlert({ desc: `<img src="${url}">`, instances: [{ uri: url }] })).replace(
        'http://192.0.2.1:8080',
        url,
      ),
    );
    await ingest(openvas(openvasResult({ host: '127.0.0.1', port: `${port}/tcp` })));
    expect(await findings()).toHaveLength(5);
    for (const doctype of [`SYSTEM "${url}/a.dtd"`, `[<!ENTITY a SYSTEM "${url}">]`])
      expect(
        (await owner.send('POST', `${path}/ingest`, `<!DOCTYPE report ${doctype}>${openvas()}`)).status,
      ).toBeLessThan(500);
    expect(connections).toBe(0);
  } finally {
    listener.close();
  }
});
