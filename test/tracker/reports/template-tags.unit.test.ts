import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loops, positionScope } from '../../../lib/tracker/reports/tags/lookup.ts';
import { refuseStrayBraces } from '../../../lib/tracker/reports/word/stray-braces.ts';
import { readTemplate } from '../../../lib/tracker/reports/word/template.ts';
import { readOwnWords } from '../../../lib/tracker/reports/words/own-words.ts';
import { standardWords } from '../../../lib/tracker/reports/words/standard.ts';
import { partsWith, starterParts, tableOf } from './template-parts.ts';
import { paragraphOf } from './word-files.ts';

const read = (parts) =>
  readTemplate(new Map(Object.entries(parts).map(([path, xml]) => [path, Buffer.from(xml)])));
const wordsFrom = (...lines) => read(partsWith('{{#words}}', ...lines, '{{/words}}')).words;
const inFindings = (...pieces) => ['{{#findings}}', ...pieces, '{{/findings}}'];
const boxed = (text) =>
  `<w:p><w:r><w:pict><w:txbxContent>${paragraphOf(text)}</w:txbxContent></w:pict></w:r></w:p>`;

test.each([
  [
    ['Before', 'For {{clinet}}, today', 'After'],
    /\{\{clinet\}\} in its body, at "Before ¶ For \{\{clinet\}\}, today ¶ After"; the nearest is \{\{client\}\}/,
  ],
  [inFindings('{{remedation}}'), /nearest is \{\{remediation\}\}/],
  [['{{#findngs}}{{/findngs}}'], /nearest is \{\{#findings\}\}/],
  [['{{impact}}'], /belongs inside \{\{#findings\}\}/],
  [['{{number}}'], /belongs inside a loop/],
  [['{{constructor}}'], /unknown tag/],
  [['{{words.finding.impakt}}'], /nearest is \{\{words\.finding\.impact\}\}/],
  [inFindings('{{#high}}{{/high}}'), /write \{\{#severity = high\}\}/],
  [inFindings('{{#severity = hihg}}{{/severity}}'), /nearest to "hihg" is high/],
  [inFindings('{{#severity = majeure}}{{/}}'), /; in any report language, the values are info, low/],
  [['{{#each findings}}{{/each}}'], /write \{\{#findings\}\}, and end it with \{\{\/findings\}\}/],
  [['{{#unless client}}{{/unless}}'], /write \{\{\^client\}\}/],
  [['{{#client}}a{{else}}b{{/client}}'], /start its opposite/],
  [['{{{client}}}'], /a third brace/],
  [inFindings('{{#impact = x}}{{/impact}}'), /only a value can be compared/],
  [['{{#findings}}', '{{title}}'], /\{\{#findings\}\} without an end/],
  [['{{/findings}}'], /without a start/],
  [inFindings('{{#impact}}'), /\{\{\/findings\}\} out of turn.*\{\{\/impact\}\} must come first/],
  [inFindings(...inFindings('x')), /inside itself/],
  [['{{#client}}'.repeat(11) + '{{/}}'.repeat(11)], /at most 10 loops and conditions/],
  [['{{code}}'.repeat(2001)], /more than 2000 tags/],
  [['{{#findings}}', tableOf([4000], ['{{/findings}}'])], /different tables/],
  [[tableOf([900, 900, 900], ['{{#client}}a', '{{/client}}{{#code}}', '{{/code}}'])], /row of its own/],
  [['{{hosts}}'], /the list \{\{hosts\}\} as a value/],
  [inFindings('{{severity_colour}}'), /outside a table/],
  [inFindings('{{method}}'), /inside a loop/],
  [inFindings(boxed('{{impact}}')), /outside text boxes/],
  [
    inFindings('<w:p><w:r><w:footnoteReference w:id="2"/></w:r></w:p>'),
    /footnote or endnote inside the loop/,
  ],
  [['{{report_date | DD.MM.YYYY}}'], /wrong format.*a date is made of/],
  [['{{client | upper}}'], /only a date takes one/],
  [['{{#words}}', 'figure.name = Bild {{n}}', '{{/words}}'], /single braces/],
])('a faulty tag is named with its cause: %j', (pieces, cause) => {
  expect(() => read(partsWith(...pieces))).toThrow(cause);
});

test.each([
  [['severity.hihg = Hoch'], /"severity.hihg = Hoch".*nearest is severity\.high/],
  [['color.high = FF0000'], /nearest is colour\.high/],
  [['Hoch'], /write key = text/],
  [['cover.page = a', 'Cover.page = b'], /sets cover\.page already/],
  [['chart.new = a | b', 'language = Deutsch!'], /language code/],
  [['language = zz'], /language code/],
  [['colour.low = blue'], /write a colour/],
  [['date_format = TT.MM.JJJJ'], /a date is made of/],
  [['figure.name = Bild {nr}'], /no value "\{nr\}", only \{n\}/],
  [['chart.new = a | b | c', 'language = de'], /only these forms: one \| other/],
  [[`cover.page = ${'x'.repeat(2001)}`], /at most 2000 characters/],
])('a faulty word is named with its cause: %j', (lines, cause) => {
  expect(() => wordsFrom(...lines)).toThrow(cause);
});

test('words follow their language in plurals, numbers and dates', () => {
  const polish = wordsFrom(
    '# A remark',
    '',
    'Language = pl',
    'chart.findings = {n} luka | {n} luki | {n} luk',
  );
  expect([1, 3, 5, 22].map((n) => polish.say('chart.findings', { n }))).toEqual([
    '1 luka',
    '3 luki',
    '5 luk',
    '22 luki',
  ]);
  expect(polish.score(7.5)).toBe('7,5');
  expect(['', 'd MMMM', 'MMMM yyyy'].map((format) => polish.date('2026-03-03', format))).toEqual([
    '3 marca 2026',
    '3 marca',
    'marzec 2026',
  ]);
  expect(wordsFrom('language = es', 'date_format = d ‘de’ MMMM').date('2026-03-03')).toBe('3 de marzo');
  expect(wordsFrom('language = ar').say('chart.findings', { n: 1 })).toMatch(/ finding$/);
  expect(wordsFrom('colour.low = #ffff00').colours('low')).toEqual({ fill: 'FFFF00', ink: '000000' });
});

test('the first of a month has its own word beside a month’s name', () => {
  const french = wordsFrom('language = fr', 'first_of_month = 1er');
  expect(['', 'd MMM', 'd/M', 'dd MMMM'].map((format) => french.date('2026-08-01', format))).toEqual([
    '1er août 2026',
    '1er août',
    '1/8',
    '01 août',
  ]);
  expect(french.date('2026-01-21')).toBe('21 janvier 2026');
});

test('a tag that lacks a brace is refused at upload, and other braces are text', () => {
  const upload = (text) => () => refuseStrayBraces(read(partsWith(text)));
  for (const typed of ['{client}}', '{ {client} }', '{report_date | yyyy}}'])
    expect(upload(`For ${typed}.`)).toThrow(`the broken tag ${typed} in its body, at "For ${typed}."`);
  expect(upload('{{client}} {{ code }} GET /users/{id} {"a":{"b":true}}')).not.toThrow();
  expect(() => refuseStrayBraces(read(starterParts))).not.toThrow();
});

test('lines of words may end in line breaks', () => {
  const block =
    '<w:p><w:r><w:t>{{#words}}</w:t><w:br/><w:t>cover.page = A &amp; B</w:t><w:br/><w:t>language = de{{/words}}</w:t></w:r></w:p>';
  const { words } = read(partsWith(block));
  expect([words.say('cover.page'), words.language]).toEqual(['A & B', 'de']);
});

test('the starter lists every word as it is', () => {
  expect(readOwnWords(read(starterParts).usage.wordLines)).toEqual(standardWords);
});

test('the manual has every tag', () => {
  const manual = readFileSync(new URL('../../../docs/reference/templates.md', import.meta.url), 'utf8');
  const names = [...loops.keys(), positionScope].flatMap((scope) => Object.keys(scope.names));
  const missing = names.filter(
    (name) => !new RegExp(`[\`{#]${name.replace(/_section$/, '')}[\`}]`).test(manual),
  );
  expect(missing).toEqual([]);
});
