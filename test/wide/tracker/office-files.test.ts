import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import { expectValidOffice, officeErrors } from '../../support/office.ts';
import { scratchFolder, useServer } from '../../support/server.ts';
import { setUpOwner, uploadForm } from '../../support/tracker.ts';
import { LOSSY_WEBP } from '../../support/webp.ts';
import { nucleiLine } from '../../tracker/imports/vulnerability-samples.ts';
import { BODY, GERMAN, templateOf } from '../../tracker/reports/template-parts.ts';
import { awkwardEngagement, partsOf, wordsOf, zipOf } from '../../tracker/reports/word-files.ts';

const FORMULA = '=6*7';
const COMPUTED = 'sdval="42"';
const SHEET = 'xl/worksheets/sheet1.xml';

/** What each file must show once LibreOffice has opened it. */
const SHOWN = {
  'starter.docx': /\{\{title\}\}/,
  'standard.docx': /Penetration test report.*Bare finding/s,
  'retest.docx': /Retest report.*Partly fixed/s,
  'custom.docx': /Prüfbericht.*Injection/s,
  'findings.xlsx': /Assignee.*Größe 注入/s,
  'remediation.xlsx': /Due date.*Größe 注入/s,
  'empty-remediation.xlsx': /Due date/,
  'findings.csv': / Ref Title .*Assignee.*Größe 注入/s,
  'remediation.csv': / Ref Finding .*Due date.*Größe 注入/s,
};

const server = useServer();
const files: Record<string, Uint8Array> = {};

function edited(bytes: Uint8Array, part: string, from: string | RegExp, to: string): Uint8Array {
  const parts = partsOf(bytes);
  expect(parts[part]).toMatch(from);
  return zipOf({ ...parts, [part]: parts[part].replace(from, () => to) });
}

beforeAll(async () => {
  const owner = await setUpOwner(server);
  async function keep(name: string, path: string): Promise<void> {
    const { status, bytes } = await owner.send('GET', path);
    expect(status, path).toBe(200);
    files[name] = bytes;
  }
  await owner.post('/org/fields', { applies_to: 'finding', label: 'Likelihood', type: 'text' });
  await owner.post('/org/fields', { applies_to: 'engagement', label: 'Contact', type: 'text' });
  const { path } = await awkwardEngagement(owner);
  await owner.patch(path, {
    client: 'Acme',
    description: 'The **portal**',
    executive_summary: '# Risk\n\n> High',
  });
  await owner.post(`${path}/assets`, { kind: 'domain', value: 'app.example.com', scope: 'in_scope' });
  await owner.post(`${path}/ingest`, nucleiLine({ response: 'Seen by the scanner' }));
  const [draft] = (await owner.get(`${path}/findings?status=draft`)).items;
  await owner.patch(`/findings/${draft.id}`, { status: 'open', fields: { likelihood: FORMULA } });
  await owner.post(`/findings/${draft.id}/attachments`, uploadForm(LOSSY_WEBP, 'shot.webp'));
  await owner.post(`/findings/${draft.id}/attachments`, uploadForm('GET /\n\tindented', 'request.txt'));
  await owner.post(`${path}/findings`, {
    title: FORMULA,
    status: 'open',
    cvss_vector: 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H',
    description: `Größe 注入;${FORMULA};\n${FORMULA};`,
    locations: Array.from({ length: 120 }, (_, at) => `192.0.2.${at + 1}:443`),
  });
  await keep('starter.docx', '/org/report-template/starter');
  await keep('standard.docx', `${path}/report.docx`);
  for (const name of ['findings.xlsx', 'findings.csv', 'remediation.xlsx', 'remediation.csv'])
    await keep(name, `${path}/${name}`);

  const retest = `/pentests/${(await owner.post(`${path}/retest`, {})).id}`;
  const copy = (await owner.get(`${retest}/findings`)).items.find(({ title }) => title === FORMULA);
  const [place] = (await owner.get(`/findings/${copy.id}/occurrences`)).items;
  await owner.patch(`/findings/${copy.id}/occurrences/${place.id}`, {
    retest_result: 'fixed',
    note: 'Patched',
  });
  await keep('retest.docx', `${retest}/report.docx`);

  await owner.put('/org/report-template', uploadForm(templateOf(...GERMAN), 'custom.docx'));
  await keep('custom.docx', `${path}/report.docx`);
  await keep(
    'empty-remediation.xlsx',
    `/pentests/${(await owner.post('/pentests', { name: 'Empty' })).id}/remediation.xlsx`,
  );
}, 120_000);

const officeNames = Object.keys(SHOWN).filter((name) => !name.endsWith('.csv'));

test.each(officeNames)('%s is valid', (name) => expectValidOffice(files[name], name), 120_000);

test('the validator names what is wrong with a file', async () => {
  const misplaced = edited(files['starter.docx'], BODY, '<w:body>', '<w:body><w:p><w:r/><w:pPr/></w:p>');
  expect(await officeErrors(misplaced)).toEqual([
    expect.stringMatching(/document\.xml.*unexpected child.*pPr/),
  ]);
  const mistyped = edited(files['empty-remediation.xlsx'], SHEET, 't="inlineStr"', 't="text"');
  await expect(expectValidOffice(mistyped)).rejects.toThrow(/not valid/);
}, 120_000);

const folder = scratchFolder();

/** Each file as a web page. Writer and Calc both write those, so one start converts them all. */
function opened(names: string[], ...options: string[]): string[] {
  for (const name of names) writeFileSync(join(folder, name), files[name]);
  const profile = `-env:UserInstallation=${pathToFileURL(folder)}/profile`;
  execFileSync('soffice', [profile, '--headless', ...options, '--convert-to', 'html', ...names], {
    cwd: folder,
    timeout: 150_000,
  });
  return names.map((name) => readFileSync(join(folder, name.replace(/\w+$/, 'html')), 'utf8'));
}

function expectShown(name: string, page: string): void {
  expect(wordsOf(page).replace(/\s+/g, ' '), name).toMatch(SHOWN[name]);
  expect(page, name).not.toContain(COMPUTED);
}

test('LibreOffice opens each Word and Excel file, and computes no formula', () => {
  for (const [at, page] of opened(officeNames).entries()) expectShown(officeNames[at], page);
}, 180_000);

test('LibreOffice reads each CSV, and computes a formula only in one that is not ours', () => {
  files['unguarded.csv'] = Buffer.from(`a;${FORMULA}\r\n`);
  // What its import dialog offers for these files: commas, semicolons or tabs, double quotes and UTF-8.
  const [findings, remediation, unguarded] = opened(
    ['findings.csv', 'remediation.csv', 'unguarded.csv'],
    '--infilter=CSV:44/59/9,34,76',
  );
  expectShown('findings.csv', findings);
  expectShown('remediation.csv', remediation);
  expect(unguarded).toContain(COMPUTED);
}, 180_000);
