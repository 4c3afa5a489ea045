import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { expectValidOffice } from '../../support/office.ts';
import { scratchFolder, useServer } from '../../support/server.ts';
import { newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';
import { field, linkingTemplate, ownContents, styled, templateOf } from '../../tracker/reports/pdf-files.ts';
import { awkwardEngagement, paragraphOf, partsOf } from '../../tracker/reports/word-files.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
let starter: Record<string, string>;
let awkward: { path: string };

beforeAll(async () => {
  owner = await setUpOwner(server);
  starter = partsOf((await owner.send('GET', '/org/report-template/starter')).bytes);
  awkward = await awkwardEngagement(owner);
  for (const title of ['Größe über alles', `A long title ${'that goes on and on '.repeat(7)}to its end`])
    await owner.post(`${awkward.path}/findings`, {
      title,
      status: 'open',
      description: 'Text.\n\n'.repeat(70),
    });
});

async function download({ path }, format) {
  const reply = await owner.send('GET', `${path}/report.${format}`);
  expect(reply.status, reply.body?.error).toBe(200);
  return reply.bytes;
}

async function use({ path }, name, bytes) {
  const { id } = await owner.post('/org/report-templates', uploadForm(bytes, name));
  await owner.put(`${path}/report/template`, { template_id: id });
}

const pagesOf = (input) => execFileSync('pdftotext', ['-layout', '-', '-'], { input }).toString().split('\f');

/** As someone would who opens the file in LibreOffice. */
function opened(docx) {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'file.docx'), docx);
  const profile = `-env:UserInstallation=${pathToFileURL(cwd)}/profile`;
  execFileSync('soffice', [profile, '--headless', '--convert-to', 'pdf', 'file.docx'], {
    cwd,
    timeout: 200_000,
  });
  return readFileSync(join(cwd, 'file.pdf'));
}

/** Checks that each entry's page has that heading, and gives the entries. */
function trueEntries(pdf) {
  const pages = pagesOf(pdf);
  const flat = (text) => text.replace(/\s+/g, ' ').trim();
  const contents = pages.find((page) => page.includes('.....')).split(/^\s*Contents$/m)[1];
  return [...contents.matchAll(/(.+?) ?\.{3,} ?(\d*)$/gms)].map(([, title, page]) => {
    const starts = pages[page - 1]?.split('\n').map((_, at, lines) => `${flat(lines.slice(at).join(' '))} `);
    expect(
      starts?.some((text) => text.startsWith(`${flat(title)} `)),
      `${flat(title)} on "${page}"`,
    ).toBe(true);
    return flat(title);
  });
}

test('the standard report has true page numbers, as a PDF and as a Word file in LibreOffice', async () => {
  const entries = trueEntries(await download(awkward, 'pdf'));
  expect(entries.join('|')).toMatch(
    /Findings in detail\|.*R-001 Injection\|.*Größe über alles\|.*to its end/,
  );
  const docx = await download(awkward, 'docx');
  await expectValidOffice(docx);
  expect(trueEntries(opened(docx))).toEqual(entries);
});

test("a template's own table of contents is renewed, with the numbers of its headings", async () => {
  const numbering = `<w:numbering xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:abstractNum w:abstractNumId="7">${[
    '%1',
    '%1.%2',
  ]
    .map(
      (text, at) =>
        `<w:lvl w:ilvl="${at}"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:pStyle w:val="Heading${at + 1}"/><w:lvlText w:val="${text}"/></w:lvl>`,
    )
    .join('')}</w:abstractNum><w:num w:numId="7"><w:abstractNumId w:val="7"/></w:num></w:numbering>`;
  const styles = starter['word/styles.xml'].replace(
    /styleId="Heading([12])".*?<w:keepLines\/>/g,
    (start, level) => `${start}<w:numPr><w:ilvl w:val="${level - 1}"/><w:numId w:val="7"/></w:numPr>`,
  );
  const body =
    ownContents('TOC \\o "1-2" \\h \\z \\u') +
    styled('Heading1', 'About {{code}}', '<w:pageBreakBefore/>') +
    `<w:p>${field('NUMPAGES', '1')}<w:r><w:t xml:space="preserve"> pages</w:t></w:r></w:p>` +
    paragraphOf('{{findings_section}}');
  const template = templateOf(starter, body, { 'word/styles.xml': styles }, [
    ['numbering', 'numbering.xml', numbering],
  ]);
  await use(awkward, 'Numbered', template);
  const pdf = await download(awkward, 'pdf');
  expect(trueEntries(pdf).slice(0, 3)).toEqual(['1 About R', '2 Findings in detail', '2.1 High severity']);
  expect(pagesOf(pdf)[1]).toContain(`${pagesOf(pdf).length - 1} pages`);
  await expectValidOffice(await download(awkward, 'docx'));
});

test('nothing that a template or a finding links to is fetched or read', async () => {
  const asked = [];
  const listener = createServer((request, response) => {
    asked.push(request.url);
    response.writeHead(404).end();
  }).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  onTestFinished(() => listener.close());
  const web = `http://127.0.0.1:${listener.address().port}`;
  const folder = scratchFolder();
  const svg =
    '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="40"><text y="20">PRIVATE</text></svg>';
  writeFileSync(join(folder, 'own.svg'), svg);
  writeFileSync(join(folder, 'own.txt'), 'PRIVATE');
  const disk = pathToFileURL(folder).href;

  const pentest = await newPentest(owner);
  const description = `![a](${web}/shown.png) ![b](${disk}/own.svg) [c](${disk}/own.txt) [advisory](${web}/advisory)`;
  await owner.post(`${pentest.path}/findings`, { title: 'Linked', status: 'open', description });
  await use(pentest, 'Linking', linkingTemplate(starter, [web, disk]));
  const pdf = await download(pentest, 'pdf');
  await owner.get('/health');
  expect(asked).toEqual([]);
  expect(pagesOf(pdf).join()).toMatch(/Last shown.*Linked/s);
  expect(pagesOf(pdf).join()).not.toContain('PRIVATE');
  const links = execFileSync('pdfinfo', ['-url', '-'], { input: pdf }).toString();
  expect(links).toContain(`${web}/advisory`);
  expect(links).not.toContain('file:');
});
