import { BOLD, colour, KEEP_NEXT, MUTED, paragraph, run } from './markup.ts';

const WIDTHS = [2258, 7153];

/** A paragraph that only opens or closes something, and so is never printed. */
export function marker(tags: string): string {
  return paragraph('Normal', run(tags, colour('1F5AA6')));
}

function row(label: string, value: string, looks = [colour(MUTED), '']): string {
  const cells = [label, value].map((text, at) => {
    const content = paragraph('ReportCell', run(text, looks[at]), KEEP_NEXT);
    return `<w:tc><w:tcPr><w:tcW w:w="${WIDTHS[at]}" w:type="dxa"/></w:tcPr>${content}</w:tc>`;
  });
  return `<w:tr><w:trPr><w:cantSplit/></w:trPr>${cells.join('')}</w:tr>`;
}

function fact(name: string, word = name, value = `{{${name}}}`): string {
  return row(`{{#${name}}}{{words.finding.${word}}}`, `${value}{{/${name}}}`);
}

function factsTable(): string {
  return [
    '<w:tbl><w:tblPr><w:tblStyle w:val="ReportTable"/><w:tblW w:w="9412" w:type="dxa"/>',
    '<w:tblInd w:w="0" w:type="dxa"/><w:tblLayout w:type="fixed"/></w:tblPr>',
    `<w:tblGrid>${WIDTHS.map((width) => `<w:gridCol w:w="${width}"/>`).join('')}</w:tblGrid>`,
    row('{{severity_colour}}{{words.finding.severity}}', '{{severity_colour}}{{severity}}', [BOLD, BOLD]),
    row('{{^retest_result}}{{words.finding.status}}', '{{status}}{{/retest_result}}'),
    row(
      '{{#retest_result}}{{#status = accepted_risk}}{{words.finding.status}}',
      '{{status}}{{/status}}{{/retest_result}}',
    ),
    fact('retest_result'),
    fact('cvss_score', 'cvss', '{{cvss_score}}{{#cvss_vector}} ({{cvss_vector}}){{/cvss_vector}}'),
    fact('cwe'),
    fact('affected_asset'),
    fact('only_location', 'location'),
    row('{{#short_fields}}{{label}}', '{{value}}{{/short_fields}}'),
    '</w:tbl>',
    paragraph('ReportGap', ''),
  ].join('');
}

function part(name: string): string {
  return [
    marker(`{{#${name}}}`),
    paragraph('Heading4', run(`{{words.finding.${name}}}`)),
    paragraph('BodyText', run(`{{${name}}}`)),
    marker(`{{/${name}}}`),
  ].join('');
}

/** What `{{findings_section}}` prints, spelled out so that a firm can change it. */
export function findingsLayout(): string {
  return [
    marker('{{#total_count}}'),
    paragraph('Heading1', run('{{words.section.findings}}'), '<w:pageBreakBefore/>'),
    marker('{{#severities}}{{#count}}'),
    paragraph('Heading2', run('{{heading}}')),
    marker('{{#findings}}'),
    paragraph('Heading3', run('{{ref}} {{title}}')),
    factsTable(),
    ...['description', 'locations', 'impact', 'reproduction', 'evidence', 'remediation', 'references'].map(
      part,
    ),
    paragraph('BodyText', run('{{long_fields}}')),
    marker('{{/findings}}'),
    marker('{{/count}}{{/severities}}'),
    marker('{{/total_count}}'),
  ].join('');
}
