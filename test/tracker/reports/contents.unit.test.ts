import { unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { parseXml } from '../../../lib/formats/xml/document.ts';
import { selfContained } from '../../../lib/tracker/reports/pdf/self-contained.ts';
import { pack, unpackTemplate } from '../../../lib/tracker/reports/word/archive.ts';
import { Canvas } from '../../../lib/tracker/reports/word/canvas.ts';
import { withContents } from '../../../lib/tracker/reports/word/contents.ts';
import { WordPackage } from '../../../lib/tracker/reports/word/package.ts';
import { starterTemplate } from '../../../lib/tracker/reports/word/starter.ts';
import { Words } from '../../../lib/tracker/reports/words/words.ts';
import { field, linkingTemplate, mark, opening, ownContents, styled, templateOf, text } from './pdf-files.ts';
import { partsOf, wordsOf } from './word-files.ts';

const BODY = 'word/document.xml';
const starter = partsOf(await pack(starterTemplate()));
const HEADINGS =
  styled('Heading1', 'One &amp; all') +
  styled('Heading2', 'Two') +
  styled('Heading3', 'Three') +
  styled('Heading1', ' ') +
  styled('Quote', 'Quoted') +
  styled('BodyText', 'Raised', '<w:outlineLvl w:val="1"/>');
const shown = (xml) => wordsOf(xml.replace(/<w:instrText.*?<\/w:instrText>/g, ''));

function filled(body) {
  const file = new WordPackage(new Map(Object.entries(unzipSync(templateOf(starter, body + HEADINGS)))));
  const source = file.read(BODY);
  const xml = withContents(new Canvas(file, [source], new Words()), source);
  parseXml(xml);
  const entries = [...xml.matchAll(/<w:hyperlink w:anchor="(\w+)">(.*?)<\/w:hyperlink>/g)].map(
    ([, name, link]) => {
      expect(xml.split(`w:name="${name}"`)).toHaveLength(2);
      return shown(link) + (link.includes(`PAGEREF ${name} `) ? '' : ' (no page)');
    },
  );
  expect(xml.split('"begin"').length).toBe(xml.split('"end"').length);
  return { xml, entries, settings: file.read('word/settings.xml') };
}

test.each([
  ['TOC \\o "1-2" \\h \\z', ['One &amp; all', 'Two']],
  ['TOC', ['One &amp; all', 'Two', 'Three']],
  ['TOC \\o "2-3" \\u', ['Two', 'Three', 'Raised']],
  ['TOC \\f \\o "1-2" \\n 1-1', ['One &amp; all (no page)', 'Two']],
  ['TOC \\h \\t "Heading 2;1;Quote;2"', ['Two', 'Quoted']],
])('%s lists what Word would', (instruction, expected) => {
  const { xml, entries, settings } = filled(ownContents(instruction));
  expect(entries).toEqual(expected);
  expect(xml).not.toContain('Stale');
  expect(xml).toContain(` ${instruction} `);
  expect(settings).toContain('<w:updateFields w:val="true"/><w:compat>');
});

test('what shares a paragraph with a table of contents is kept', () => {
  const toc = opening('TOC \\o "1-1"');
  const inHeading = `<w:p>${text('Before')}${toc}</w:p><w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>${mark('end')}${text('Next')}</w:p>`;
  expect(shown(filled(inHeading).xml)).toMatch(/^BeforeNextOne &amp; allNextOne/);
  const endsSection = `<w:p><w:pPr><w:sectPr><w:cols w:num="2"/></w:sectPr></w:pPr>${toc}${mark('end')}</w:p>`;
  expect(filled(endsSection).xml.match(/w:num="2"|<\/w:hyperlink>/g)).toEqual([
    '</w:hyperlink>',
    'w:num="2"',
  ]);
  const simple = `<w:p><w:fldSimple w:instr=" TOC \\o &quot;1-1&quot; ">${text('Stale')}</w:fldSimple></w:p>`;
  expect(filled(simple).entries).toEqual(['One &amp; all']);
  const joined = `<w:p>${toc}</w:p><w:p>${mark('end')}${opening('TOC \\c "Figure"')}${text('Figure 1')}${mark('end')}</w:p>`;
  expect(shown(filled(joined).xml)).toMatch(/^One &amp; allFigure 1One/);
});

test('without a table of contents, Word is asked nothing', () => {
  expect(filled('').settings).not.toContain('updateFields');
});

const unlinked = async (docx) => partsOf(await pack(selfContained(await unpackTemplate(docx))));

test('the copy for LibreOffice names no address, and keeps what its fields last showed', async () => {
  const parts = await unlinked(linkingTemplate(starter, ['file:///srv/linked', '//localhost/linked']));
  expect(Object.keys(parts).filter((path) => !(path in starter))).toEqual(['word/_rels/settings.xml.rels']);
  expect(JSON.stringify(parts)).not.toContain('/linked');
  expect(wordsOf(parts[BODY]).match(/Last shown/g)).toHaveLength(12);
  for (const xml of Object.values(parts)) parseXml(xml);
});

test('a field cannot hide what it loads, and page numbers stay fields', async () => {
  const hidden = [
    `${mark('begin')}<w:r><w:instrText>&#73;NCLUDE</w:instrText><w:instrText><![CDATA[TEXT linked]]></w:instrText></w:r>${mark('end')}`,
    `${mark('begin')}${text('INCLUDETEXT linked')}${field('PAGE', 'linked')}${mark('separate')}${field('NUMPAGES', '1')}${mark('end')}`,
    opening('DDEAUTO linked').replaceAll('w:', 'x:').replaceAll('<x:r>', '<x:r xmlns:x="urn:x">'),
  ];
  const parts = await unlinked(templateOf(starter, `<w:p>${hidden.join('')}</w:p>`));
  expect(wordsOf(parts[BODY])).toBe('NUMPAGES1');
  expect(wordsOf(parts['word/footer.xml'])).toContain(' PAGE ');
});
