import { beforeAll, expect, test } from 'vitest';
import { RELATIONS } from '../../../lib/tracker/reports/word/markup.ts';
import { png } from '../../support/png.ts';
import { useServer } from '../../support/server.ts';
import { expectRefusal, newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';
import {
  BODY,
  GERMAN,
  linesOf,
  partsWith,
  styled,
  tableOf,
  templateOf,
  withProperties,
} from './template-parts.ts';
import { captures, paragraphOf, soundReportOf, wordsOf, zipOf } from './word-files.ts';

const TEMPLATE = '/org/report-template';
const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
let pentest: { path: string; code: string };
let retest: { path: string };

beforeAll(async () => {
  owner = await setUpOwner(server);
  for (const field of [
    {
      applies_to: 'finding',
      label: 'Likelihood',
      type: 'choice',
      choices: ['Rare', 'Yes, often'],
      in_report: true,
    },
    { applies_to: 'finding', label: 'Background', type: 'markdown', in_report: true },
    { applies_to: 'finding', label: 'Due', type: 'date', in_report: false },
    { applies_to: 'engagement', label: 'Contact', type: 'text' },
    { applies_to: 'engagement', label: 'Site', choices: ["L'Haÿ les Roses"] },
  ])
    await owner.post('/org/fields', field);
  pentest = await newPentest(owner, {
    name: 'Portal & <shop>',
    code: 'P',
    client: 'Acme',
    starts_on: '2026-03-03',
    fields: { contact: 'Frau Weiß', site: "L'Haÿ les Roses" },
  });
  await owner.post(`${pentest.path}/assets`, { kind: 'domain', value: 'app.example.com', scope: 'in_scope' });
  await owner.post(
    `${pentest.path}/ingest`,
    '<nmaprun><host><status state="up"/><address addr="192.0.2.1" addrtype="ipv4"/><ports><port protocol="tcp" portid="22"><state state="open"/><service name="ssh"/></port></ports></host></nmaprun>',
  );
  await owner.post(`${pentest.path}/ip-ranges`, { cidr: '192.0.2.0/24', scope: 'in_scope' });
  const add = (fields) => owner.post(`${pentest.path}/findings`, { status: 'open', ...fields });
  const { id } = await add({
    title: 'Injection',
    cvss_vector: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H',
    cwe: 'CWE-89',
    description: 'It is **bad** {{code}} {{/findings}} w:id="900"\n\n# More\n\n1. one\n2. two',
    remediation: 'Bind parameters',
    locations: ['/a', '/b'],
    fields: { likelihood: 'Yes, often', background: 'Since *2020*', due: '2026-04-05' },
  });
  const shots = [];
  for (const name of ['steps.png', 'fix.png', 'loose.png'])
    shots.push(await owner.post(`/findings/${id}/attachments`, uploadForm(png(2000, 50), name)));
  await owner.patch(`/findings/${id}`, {
    reproduction: `![Steps](attachment:${shots[0].id})`,
    remediation: `Bind parameters\n\n![Fix](attachment:${shots[1].id})`,
  });
  await add({
    title: 'Weak TLS',
    severity: 'high',
    affected_asset: 'vpn',
    locations: ['vpn:443'],
    impact: 'Snooping',
  });
  await add({ title: 'Banner', severity: 'info', status: 'accepted_risk' });
  await add({ title: 'Unfinished', status: 'draft' });
  retest = { path: `/pentests/${(await owner.post(`${pentest.path}/retest`, {})).id}` };
  const [copy] = (await owner.get(`${retest.path}/findings?q=Injection`)).items;
  const [place] = (await owner.get(`/findings/${copy.id}/occurrences`)).items;
  await owner.patch(`/findings/${copy.id}/occurrences/${place.id}`, {
    retest_result: 'fixed',
    note: 'Patched',
  });
});

const upload = (bytes) => owner.send('PUT', TEMPLATE, uploadForm(bytes, 'house.docx'));

async function fill(bytes, engagement = pentest) {
  const { status, body } = await upload(bytes);
  expect(status, body?.error).toBe(200);
  return soundReportOf(owner, engagement);
}
const bodyOf = async (...pieces) => (await fill(templateOf(...pieces)))[BODY];
const printed = async (...pieces) => linesOf(await bodyOf(...pieces));
const rowsOf = (xml) => captures(xml, /<w:tr>(.*?)<\/w:tr>/g).map((row) => linesOf(row).join('|'));

test("the starter's loop prints what the standard findings section does", async () => {
  const around = (xml) =>
    linesOf(xml)
      .join('\n')
      .match(/\nFindings in detail\n(?!.*Findings in detail).*?(?=\nAppendix|$)/s)[0];
  for (const engagement of [pentest, retest]) {
    await owner.send('DELETE', TEMPLATE);
    const starter = (await soundReportOf(owner, engagement))[BODY];
    const standard = (await fill(templateOf('x', '{{findings_section}}'), engagement))[BODY];
    expect(around(starter)).toBe(around(standard));
    expect(around(starter)).toMatch(/Likelihood\nYes, often.*Background\nSince 2020/s);
    expect(wordsOf(starter)).not.toMatch(/2026-04-05|5 April|Unfinished|cover\.page/);
    expect(captures(starter, /w:anchor="(_Finding\d+)"/g)).toHaveLength(6);
  }
});

test('a German template has a table for each finding, and its words reach the HTML report', async () => {
  const parts = await fill(templateOf(...GERMAN));
  const body = parts[BODY];
  expect(linesOf(body).slice(0, 2)).toEqual([
    'Prüfbericht: Portal &amp; &lt;shop&gt;',
    expect.stringMatching(/^Für Acme, z\. Hd\. Frau Weiß\. Stand: \d\d\.\d\d\.\d{4}$/),
  ]);
  expect(rowsOf(body).slice(1, 12)).toEqual([
    'P-001|Injection|Kritisch',
    'P-002|Weak TLS|Hoch',
    'P-003|Banner|Info',
    'Risiko|Kritisch (9,8)',
    'Wahrscheinlichkeit|Yes, often',
    'Betroffen|/a: Offen|/b: Offen',
    'Beschreibung|It is bad {{code}} {{/findings}} w:id="900"|More|one|two',
    // The steps are not printed, so their picture is evidence.
    'Nachweis||Abbildung 2. steps.png||Abbildung 3. loose.png',
    'Empfehlung|Bind parameters||Abbildung 1. Fix',
    'Risiko|Hoch',
    'Betroffen|vpn:443: Offen',
  ]);
  expect(body).toMatch(
    /w:fill="FFC000"\/><w:vAlign(?:(?!<w:tc>).)*<w:color w:val="000000"\/>(?:(?!<w:tc>).)*Hoch/,
  );
  for (const width of captures(body, /wp:extent cx="(\d+)"/g))
    expect(width / 635).toBeCloseTo(7000 - 216 - 30, 0);
  expect(parts['word/styles.xml']).toContain('<w:lang w:val="de"/>');
  expect(captures(body, /w:anchor="_Toc\d+">(.*?)<\/w:t>/g).map(wordsOf)).toEqual([
    'Übersicht',
    'Schwachstellen',
    'P-001 Injection',
    'P-002 Weak TLS',
    'P-003 Banner',
  ]);
  const [link] = captures(body, /w:anchor="(_Finding\d+)"/g);
  expect(linesOf(body.slice(body.indexOf(`w:name="${link}"`)))[0]).toContain('P-001 Injection');
  expect((await owner.get(TEMPLATE)).template).toMatchObject({
    placeholders: expect.arrayContaining(['findings', 'fields.likelihood', 'fields.contact']),
    warnings: [],
  });
  expect((await owner.send('GET', `${pentest.path}/report.html`)).bytes.toString()).toContain(
    '3 Schwachstellen',
  );
});

test('loops and conditions work inside a paragraph, however Word splits their tags', async () => {
  const tracked = `<w:p><w:r><w:t>{{#cli</w:t></w:r><w:proofErr w:type="spellStart"/><w:ins w:id="5" w:author="a"><w:r><w:t>ent}}yes</w:t></w:r></w:ins><w:r><w:t>{{/}}</w:t></w:r></w:p>`;
  expect(
    await printed(
      paragraphOf(
        'All: {',
        '{#find',
        'ings}}{{number}}. {{ ti',
        'tle }}{{^last}}, {{/last}}{{/findings}',
        '}.',
      ),
      '{{#findings}}{{#severity = Critical, high}}{{ref}} of {{engagement.title}};{{/severity}}{{/findings}}',
      '{{#findings}}{{#fields.likelihood = yes, often}}{{fields.due | d.M.yy}} {{fields.contact}}{{/}}{{/}}',
      '{{#findings}}{{^status = open}}{{status}}{{/status}}{{/findings}}',
      '{{#version}}Version {{version}}{{/version}}',
      '{{^out_of_scope}}Nothing is excluded{{/out_of_scope}}{{#is_retest}} again{{/is_retest}}',
      '{{#scope}}{{value}} ({{kind}}) {{/scope}}{{scope_count}}',
      '{{#hosts}}{{value}} {{ports}}: {{#ports}}{{service}}{{/ports}}{{/hosts}}',
      '{{#severities}}{{#count}}{{count}} {{severity}} {{/count}}{{/severities}}{{start_date | MMMM yyyy}}',
      '{{team}}/{{#team}}{{username}}{{/team}}',
      tracked,
    ),
  ).toEqual([
    'All: 1. Injection, 2. Weak TLS, 3. Banner.',
    'P-001 of Portal &amp; &lt;shop&gt;;P-002 of Portal &amp; &lt;shop&gt;;',
    '5.4.26 Frau Weiß',
    'Accepted risk',
    'Nothing is excluded',
    '192.0.2.0/24 (Address range) app.example.com (Domain) 2',
    '192.0.2.1 22/tcp: ssh',
    '1 Critical 1 High 1 Info March 2026',
    expect.stringMatching(/^(\w+)\/\1$/),
    'yes',
  ]);
});

test('Markdown splits its paragraph and takes its style, and a page section outlives its tag', async () => {
  const body = await bodyOf(
    'Start {{#findings}}{{#impact}}{{title}}',
    styled('Quote', 'Impact: {{impact}} End'),
    '{{/impact}}{{#fields.background}}',
    '{{fields.background}}',
    withProperties('<w:sectPr><w:pgSz w:w="9000"/></w:sectPr>', '{{/fields.background}}{{/findings}}'),
  );
  expect(linesOf(body)).toEqual(['Start', 'Since 2020', 'Weak TLS', 'Impact:', 'Snooping', 'End', '']);
  expect(captures(body, /(w:val="Quote")/g)).toHaveLength(3);
  expect(captures(body, /(w:w="9000")/g)).toHaveLength(1);
  expect(body).toMatch(/<w:i\/><\/w:rPr><w:t [^>]*>2020/);
});

test('rows repeat, a table without rows goes, and repeated tables stay apart', async () => {
  const template = templateOf(
    '{{#findings}}',
    tableOf(
      [3000, 3000],
      ['{{ref}}', '{{retest_result}}'],
      ['{{#occurrences}}', ''],
      ['{{location}}', '{{retest_result}} of {{finding.retest_result}} {{note}}'],
      ['{{/occurrences}}', ''],
    ),
    '{{/findings}}',
    tableOf([3000, 3000], ['{{#out_of_scope}}{{value}}', '{{/out_of_scope}}']),
  );
  const body = (await fill(template, retest))[BODY];
  expect(rowsOf(body).slice(0, 4)).toEqual([
    'P-001|Partly fixed',
    '/b|Not retested of Partly fixed',
    '/a|Fixed of Partly fixed Patched',
    'P-002|Not retested',
  ]);
  expect(body.split('<w:tbl>')).toHaveLength(4);
  expect(body).not.toMatch(/<\/w:tbl><w:(tbl|sectPr)>/);
});

test("a loop's own bookmarks, pictures and numbered lists are new in each pass", async () => {
  const item = (id, text) =>
    withProperties(`<w:numPr><w:ilvl w:val="0"/><w:numId w:val="${id}"/></w:numPr>`, text);
  const lists = [7, 8].map((id) => `<w:num w:numId="${id}"><w:abstractNumId w:val="6"/></w:num>`).join('');
  const parts = partsWith(
    '<w:bookmarkStart w:id="901" w:name="across"/>',
    '{{#findings}}',
    '<w:p><w:bookmarkEnd w:id="901"/><w:bookmarkStart w:id="900" w:name="top"/><w:bookmarkEnd w:id="900"/><w:r><w:drawing><wp:docPr xmlns:wp="x" id="902"/></w:drawing></w:r></w:p>',
    item(7, '{{title}}'),
    '{{description}}',
    item(8, '{{#occurrences}}{{location}}{{/occurrences}}'),
    '<w:p><w:hyperlink w:anchor="top"><w:r><w:t>Up</w:t></w:r></w:hyperlink></w:p>',
    '{{/findings}}',
  );
  parts['word/numbering.xml'] = parts[BODY].replace(
    /<w:document(.*?)>.*/s,
    `<w:numbering$1><w:abstractNum w:abstractNumId="6"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/></w:lvl></w:abstractNum>${lists}</w:numbering>`,
  );
  const relations = 'word/_rels/document.xml.rels';
  parts[relations] = parts[relations].replace(
    '</Rel',
    '<Relationship Id="n" Type="x/numbering" Target="numbering.xml"/>$&',
  );
  const { [BODY]: body, 'word/numbering.xml': numbering } = await fill(zipOf(parts));
  const listOf = (text) =>
    /numId w:val="(\d+)"/.exec(body.split('<w:p>').find((xml) => xml.includes(`>${text}<`)))[1];
  expect(['Injection', 'Banner', '/a', '/b'].map(listOf)).toEqual(['7', '7', '8', '8']);
  expect(numbering).toMatch(new RegExp(`w:numId="${listOf('vpn:443')}">.{0,70}<w:startOverride w:val="1"/>`));
  expect(new Set(captures(body, /w:anchor="(top.*?)"/g)).size).toBe(3);
  expect(wordsOf(body)).toContain('w:id="900"');
});

test("the overview links to a finding's fullest write-up, and not to one that is left out", async () => {
  const body = await bodyOf(
    '{{findings_overview}}',
    '{{#findings}}{{^severity = info}}',
    styled('Heading2', 'Brief {{ref}}'),
    '{{/severity}}{{/findings}}{{#findings}}{{#severity = critical}}',
    'Full {{ref}}',
    '{{description}}',
    '{{remediation}}',
    '{{/severity}}{{/findings}}',
  );
  const targets = [...new Set(captures(body, /w:anchor="(_Finding\d+)"/g))].map((name) =>
    wordsOf(body.split('<w:p>').find((xml) => xml.includes(`w:name="${name}"`))),
  );
  expect(targets).toEqual(['Full P-001', 'Brief P-002']);
});

test('a block keeps the break, the text box and the end of a section that share its paragraph', async () => {
  const box = `<w:r><w:pict><w:txbxContent>${paragraphOf('Box {{code}}')}</w:txbxContent></w:pict></w:r>`;
  const body = await bodyOf(
    paragraphOf('{{findings_overview}}').replace('<w:p>', '<w:p><w:r><w:br w:type="page"/></w:r>'),
    paragraphOf('{{retest}}').replace('</w:p>', `${box}</w:p>`),
    withProperties('<w:sectPr/>', '{{scope}}'),
    tableOf([900], ['a']),
    tableOf([900], ['{{code}}']),
  );
  expect(body).toMatch(
    /<w:br w:type="page"\/>.*Injection.*Box .*app\.example\.com.*<w:sectPr\/>.*<\/w:tbl>\s<w:tbl>/s,
  );
});

test('a control that is bound to a property is filled, and so is the property', async () => {
  const control = `<w:p><w:sdt><w:sdtPr><w:id w:val="7"/><w:showingPlcHdr/><w:dataBinding w:xpath="/title" w:storeItemID="{1}"/><w:text/></w:sdtPr><w:sdtContent><w:r><w:t>{{title}}</w:t></w:r></w:sdtContent></w:sdt></w:p>`;
  const parts = await fill(
    zipOf({
      ...partsWith(control),
      'docProps/core.xml': '<core><title>{{title}}</title><subject>{{other}} &amp; more</subject></core>',
      'customXml/item1.xml': '<cover><abstract>{{#client}}For {{client}}{{/client}}</abstract></cover>',
    }),
  );
  expect(parts[BODY]).toMatch(/<w:sdtPr><w:id w:val="7"\/><\/w:sdtPr>.*Portal &amp; &lt;shop&gt;/);
  expect(parts['docProps/core.xml']).toContain(
    '<title>Portal &amp; &lt;shop&gt;</title><subject>{{other}} &amp; more<',
  );
  expect(parts['customXml/item1.xml']).toContain('<abstract>For Acme</abstract>');
});

test('a template that prints no findings is warned of', async () => {
  for (const [text, warning] of [
    ['{{client}} {{total_count}}', /prints no findings\./],
    ['{{#findings}}{{client}}{{/findings}}{{^findings}}None{{/findings}}', /prints no findings\./],
    ['{{findings_overview}}', /only their overview/],
  ])
    expect((await upload(templateOf(text))).body.template.warnings).toEqual([expect.stringMatching(warning)]);
});

test('custom fields are checked at upload', async () => {
  for (const [text, cause] of [
    [
      '{{fields.contcat}}',
      /unknown custom field \{\{fields\.contcat\}\}.*nearest is \{\{fields\.contact\}\}/,
    ],
    ['{{fields.likelihood}}', /belongs inside \{\{#findings\}\}/],
    ['{{#findings}}{{#fields.likelihood = Never}}{{/}}{{/}}', /the choices are Rare, Yes, often/],
    ['{{fields.contact | yyyy}}', /only a date takes one/],
  ])
    await expectRefusal(upload(templateOf(text)), 400, cause);
});

test('a list that a limit cut says so, and loops that multiply too far are refused', async () => {
  const large = await newPentest(owner);
  await owner.post(`${large.path}/findings`, {
    title: 'Everywhere',
    status: 'open',
    locations: Array.from({ length: 1000 }, (_, n) => `/${n}`),
  });
  await server.sql(`
    insert into tracker_assets (pentest_id, kind, value, scope, effective_scope)
    select ${large.id}, 'api', 'api-' || n, 'in_scope', 'in_scope' from generate_series(1, 2001) n`);
  const cut = await fill(templateOf(tableOf([900, 900], ['{{#scope}}{{value}}', '{{/scope}}'])), large);
  expect(wordsOf(cut[BODY].split('</w:tbl>')[1])).toBe('This table shows the first 2,000 of 2,001 rows.');

  for (const [inner, cause] of [
    ['', /over 2000000 tags and passes/],
    ['x'.repeat(20_000), /over 200000000 characters/],
  ]) {
    await upload(templateOf(`{{#findings}}{{#occurrences}}{{#scope}}${inner}{{/}}{{/}}{{/}}`));
    await expectRefusal(owner.send('GET', `${large.path}/report.docx`), 413, cause);
  }
});

test('what autocorrect and pasting put into a tag does not matter', async () => {
  expect(
    await printed(
      '{{cli\u00ADent\u200B}}',
      '{{#findings}}{{#severity\u00A0= «\u00A0high\u00A0»}}{{ref}}{{/}}{{/}}',
      '{{#fields.site = L’Haÿ\u00A0les Roses}}Here{{/}}',
    ),
  ).toEqual(['Acme', 'P-002', 'Here']);
  expect((await upload(templateOf('{client}}'))).body.error).toMatch(/broken tag \{client\}\}/);
});

test('a list takes the style of its tag, unless that is the body’s', async () => {
  const styleIn = async (style) => {
    const body = await bodyOf('{{#findings}}', styled(style, '{{description}}'), '{{/findings}}');
    return captures(body, /w:val="(\w+)"\/><w:numPr>/g);
  };
  expect(await styleIn('ReportCell')).toEqual(['ReportCell', 'ReportCell']);
  expect(await styleIn('BodyText')).toEqual(['ListParagraph', 'ListParagraph']);
});

test('tracked changes are accepted, and comments and deleted pictures stay out of the report', async () => {
  const by = 'w:id="1" w:author="Reviewer"';
  const text = (words) => `<w:r><w:t>${words}</w:t></w:r>`;
  const struck = (words) => `<w:del ${by}><w:r><w:delText>${words}</w:delText></w:r></w:del>`;
  const joined = `<w:pPr><w:rPr><w:del ${by}/></w:rPr></w:pPr>`;
  const lostRow = (table) => table.replace('<w:tr>', `<w:tr><w:trPr><w:del ${by}/></w:trPr>`);
  const picture = (id) => `<w:r><w:pict><imagedata r:id="${id}"/></w:pict></w:r>`;
  const parts = partsWith(
    `<w:p>${joined}${text('For {{cl')}${struck('Globex')}<w:ins ${by}>${text('ient}}')}</w:ins></w:p>`,
    `<w:p>${joined}${struck('Globex {{nonsense}}')}</w:p>`,
    `<w:p><w:pPr><w:pPrChange ${by}><w:pPr/></w:pPrChange></w:pPr>${text(', joined')}</w:p>`,
    `<w:p><w:moveFrom ${by}>${text('{{/client}}')}</w:moveFrom><w:moveTo ${by}>${text('Moved')}</w:moveTo></w:p>`,
    lostRow(tableOf([900], ['Globex'], ['Row'])),
    `<w:p><w:commentRangeStart w:id="0"/>${text('Noted')}<w:commentRangeEnd w:id="0"/><w:r><w:commentReference w:id="0"/></w:r></w:p>`,
    lostRow(tableOf([900], ['Globex'])),
    `<w:p><w:del ${by}>${picture('old')}${picture('twice')}</w:del>${picture('kept')}</w:p>`,
  );
  const relations = [
    ['remarks', 'comments', 'comments.xml'],
    ['old', 'image', 'media/globex.png'],
    ['twice', 'image', 'media/logo.png'],
    ['kept', 'image', '../word/media/logo.png'],
  ].map(([id, kind, target]) => `<Relationship Id="${id}" Type="${RELATIONS}/${kind}" Target="${target}"/>`);
  const types = ['comments.xml', 'media/globex.png', 'media/logo.png'].map(
    (name) => `<Override PartName="/word/${name}" ContentType="a/b"/>`,
  );
  const insert = (path, xml) => ({ [path]: parts[path].replace(/<\/[\w:]+>\s*$/, `${xml}$&`) });
  const report = await fill(
    zipOf({
      ...parts,
      ...insert('word/_rels/document.xml.rels', relations.join('')),
      ...insert('word/settings.xml', '<w:trackRevisions/>'),
      ...insert('[Content_Types].xml', types.join('')),
      'word/comments.xml': '<comments>Globex paid less</comments>',
      'word/media/globex.png': 'Globex',
      'word/media/logo.png': 'Ours',
    }),
  );
  expect(linesOf(report[BODY])).toEqual(['For Acme, joined', 'Moved', 'Row', 'Noted', '']);
  expect(report[BODY].match(/<w:tbl>/g)).toHaveLength(1);
  expect(JSON.stringify(report)).not.toMatch(/globex|Reviewer|comment|trackRevisions/i);
  expect(report['word/media/logo.png']).toBe('Ours');
});
