import { starterTemplate } from '../../../lib/tracker/reports/word/starter.ts';
import { paragraphOf, wordsOf, zipOf } from './word-files.ts';

export const BODY = 'word/document.xml';

export const starterParts = Object.fromEntries(
  [...starterTemplate()].map(([path, bytes]) => [path, Buffer.from(bytes).toString()]),
);

/** A piece that is no XML is a paragraph's text. */
const xmlOf = (...pieces) =>
  pieces.map((piece) => (piece.startsWith('<') ? piece : paragraphOf(piece))).join('');

export const partsWith = (...pieces) => ({
  ...starterParts,
  [BODY]: starterParts[BODY].replace(/(?<=<w:body>).*(?=<w:sectPr>)/s, () => xmlOf(...pieces)),
});
export const templateOf = (...pieces) => zipOf(partsWith(...pieces));

export const withProperties = (properties, ...runs) =>
  paragraphOf(...runs).replace('<w:p>', `<w:p><w:pPr>${properties}</w:pPr>`);
export const styled = (style, text) => withProperties(`<w:pStyle w:val="${style}"/>`, text);

/** Each row is a list of cells, and each cell one piece or several. */
export function tableOf(widths, ...rows) {
  const cell = (pieces, at) =>
    `<w:tc><w:tcPr><w:tcW w:w="${widths[at]}" w:type="dxa"/><w:vAlign w:val="top"/></w:tcPr>${xmlOf(...[pieces].flat())}</w:tc>`;
  const grid = widths.map((width) => `<w:gridCol w:w="${width}"/>`).join('');
  const content = rows.map((row) => `<w:tr>${row.map(cell).join('')}</w:tr>`).join('');
  return `<w:tbl><w:tblPr><w:tblStyle w:val="ReportTable"/><w:tblLayout w:type="fixed"/></w:tblPr><w:tblGrid>${grid}</w:tblGrid>${content}</w:tbl>`;
}

/** The text of each paragraph. */
export const linesOf = (xml) =>
  xml
    .split('</w:p>')
    .slice(0, -1)
    .map(wordsOf)
    .map((line) => line.trim());

/** The template of docs/reference/templates.md. It needs the custom fields `likelihood` and `contact`. */
export const GERMAN = [
  styled('Title', '{{kind}}: {{title}}'),
  'Für {{client}}{{#fields.contact}}, z. Hd. {{fields.contact}}{{/fields.contact}}. Stand: {{report_date}}',
  '{{contents}}',
  styled('Heading1', 'Übersicht'),
  tableOf(
    [1800, 5800, 1800],
    ['Nr.', 'Schwachstelle', 'Risiko'],
    ['{{#findings}}{{ref}}', '{{title}}', '{{severity_colour}}{{severity}}{{/findings}}'],
  ),
  styled('Heading1', 'Schwachstellen'),
  '{{#findings}}',
  styled('Heading2', '{{ref}} {{title}}'),
  tableOf(
    [2400, 7000],
    ['Risiko', '{{severity_colour}}{{severity}}{{#cvss_score}} ({{cvss_score}}){{/cvss_score}}'],
    ['{{#fields.likelihood}}Wahrscheinlichkeit', '{{fields.likelihood}}{{/fields.likelihood}}'],
    ['Betroffen', ['{{#occurrences}}', '{{location}}: {{status}}', '{{/occurrences}}']],
    ['Beschreibung', '{{description}}'],
    ['{{#evidence}}Nachweis', '{{evidence}}{{/evidence}}'],
    ['Empfehlung', '{{remediation}}'],
  ),
  '{{/findings}}',
  '{{#words}}',
  'language = de',
  'date_format = dd.MM.yyyy',
  'cover.test = Prüfbericht',
  'severity.critical = Kritisch',
  'severity.high = Hoch',
  'colour.high = FFC000',
  'status.open = Offen',
  'figure.name = Abbildung {n}',
  'chart.findings = {n} Schwachstelle | {n} Schwachstellen',
  '{{/words}}',
];
