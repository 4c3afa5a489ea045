import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { expectRefusal, setUpOwner, signIn, uploadForm } from '../../support/tracker.ts';
import {
  awkwardEngagement,
  captures,
  paragraphOf,
  partsOf,
  soundReportOf,
  wordsOf,
  zipOf,
} from './word-files.ts';

const TEMPLATE = '/org/report-template';
const BODY = 'word/document.xml';
const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
let pentest: { path: string; code: string };
let starter: Record<string, string>;

beforeAll(async () => {
  owner = await setUpOwner(server);
  pentest = await awkwardEngagement(owner);
  starter = partsOf((await owner.send('GET', `${TEMPLATE}/starter`)).bytes);
});

const upload = (bytes, name = 'house.docx') => owner.send('PUT', TEMPLATE, uploadForm(bytes, name));
const templateWith = (body, parts = {}) =>
  zipOf({ ...starter, [BODY]: starter[BODY].replace(/(?<=<w:body>).*(?=<w:sectPr>)/s, body), ...parts });

const soundReport = () => soundReportOf(owner, pentest);

test("the standard report has real formatting, and users' text stays text", async () => {
  const parts = await soundReport();
  const body = parts[BODY];
  expect(wordsOf(body)).toContain('R&amp;D &lt;{{code}}&gt; $&amp; portal');
  expect(wordsOf(body)).toContain('{{title}} &lt;/w:t&gt;');
  expect(wordsOf(body)).toContain('broken.png');
  expect(captures(body, /docPr id="(\d+)"/g)).toHaveLength(2);
  expect(body).toContain('<w:tblHeader/>');
  expect(captures(body, /w:anchor=".*?">(.*?)<\/w:hyperlink>/g).map(wordsOf)).toContainEqual(
    expect.stringMatching(/Injection$/),
  );
  const listOf = (word) =>
    /numId w:val="(\d+)"/.exec(body.split('<w:p>').find((xml) => xml.includes(`>${word}<`)))[1];
  expect(listOf('beta')).toBe(listOf('alpha'));
  expect(listOf('gamma')).not.toBe(listOf('alpha'));
  expect(parts['word/_rels/document.xml.rels']).toContain('"https://example.com/?a=1&amp;b=2" TargetMode');
  expect(wordsOf(parts['word/header.xml'])).toContain(pentest.code);
});

test('a template is filled across runs and in text boxes, with its own styles and headings', async () => {
  const box = `<w:p><w:r><w:pict><w:txbxContent>${paragraphOf('Box {{code}}')}</w:txbxContent></w:pict></w:r></w:p>`;
  const heading = paragraphOf('Our results').replace(
    '<w:p>',
    '<w:p><w:pPr><w:pStyle w:val="berschrift1"/></w:pPr>',
  );
  const bytes = templateWith(
    paragraphOf('By {', '{ Organi', 'zation }', '}: {{high_count}}.') +
      box +
      paragraphOf('{{contents}}') +
      heading +
      paragraphOf('{{find', 'ings}}'),
    { 'word/styles.xml': starter['word/styles.xml'].replaceAll('"Heading', '"berschrift') },
  );
  expect((await upload(bytes)).body.template).toMatchObject({ name: 'house.docx', size: bytes.length });
  const body = (await soundReport())[BODY];
  expect(wordsOf(body)).toContain(`By Red Team: 1.Box ${pentest.code}`);
  expect(wordsOf(body).match(/Our results/g)).toHaveLength(2);
  expect(body).toContain('"berschrift2"');
  expect((await owner.send('GET', `${TEMPLATE}/download`)).bytes).toEqual(Buffer.from(bytes));
});

test('a faulty template is refused with its cause, and the old one stays', async () => {
  await upload(zipOf(starter), 'good.docx');
  const findings = paragraphOf('{{findings}}');
  const header = starter['word/header.xml'].replace('{{kind}}', '{{findings}}');
  for (const [bytes, status, cause] of [
    [templateWith(paragraphOf('{{cli', 'net}}')), 400, /unknown.*\{\{clinet\}\}.*nearest is \{\{client\}\}/],
    [templateWith(paragraphOf('{{client} x')), 400, /unclosed.*\{\{client/],
    [templateWith(paragraphOf('See {{findings}}')), 400, /\{\{findings\}\}.*among other text/],
    [templateWith(`<w:tbl><w:tr><w:tc>${findings}</w:tc></w:tr></w:tbl>`), 400, /in a table/],
    [templateWith(findings, { 'word/header.xml': header }), 400, /\{\{findings\}\}.*in its header/],
    [templateWith(findings + findings), 400, /more than once/],
    [templateWith('<w:p>'), 400, /damaged in "word\/document.xml"/],
    [templateWith(findings, { 'word/vbaProject.bin': 'x' }), 400, /macros/],
    [templateWith(findings, { padding: '0'.repeat(51 * 1024 * 1024) }), 413, /unpacks to more than/],
    [zipOf(starter).subarray(0, 900), 400, /not a \.docx/],
    [zipOf({ 'notes.txt': 'x' }), 400, /not a \.docx/],
    ['{{client}}', 400, /not a \.docx/],
  ])
    await expectRefusal(upload(bytes), status, cause);
  expect((await owner.get(TEMPLATE)).template.name).toBe('good.docx');
});

test('deleting the template brings the standard report back', async () => {
  await upload(templateWith(paragraphOf('{{code}}')));
  expect(wordsOf((await soundReport())[BODY]).trim()).toBe(pentest.code);
  await owner.delete(TEMPLATE);
  await expectRefusal(owner.send('GET', `${TEMPLATE}/download`), 404, /no template/);
  expect(wordsOf((await soundReport())[BODY])).toContain('Injection');
});

test("a template is its organization's alone, and its file goes with the organization", async () => {
  const storedFiles = () =>
    readdirSync(join(server.dataDir, 'files'), { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    ).length;
  const before = storedFiles();
  const founder = await signIn(server, 'olive');
  const { id } = await founder.post('/orgs', { name: 'Elsewhere' });
  await founder.post('/session/org', { org_id: id });
  for (const name of ['first.docx', 'second.docx'])
    await founder.put(TEMPLATE, uploadForm(zipOf(starter), name));
  expect(storedFiles()).toBe(before + 1);
  expect((await owner.get(TEMPLATE)).template?.name).not.toBe('second.docx');
  await founder.delete(`/orgs/${id}`);
  expect(storedFiles()).toBe(before);
});
