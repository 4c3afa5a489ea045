import type { Report } from '../../report.ts';
import { type CsvRows, type HeaderTest, wholeNumber } from '../csv.ts';
import { Collector } from '../results/collector.ts';
import { openPort } from '../results/places.ts';
import { scanTime } from '../scan-time.ts';
import { addOpenvasResult } from './results.ts';

const TEXT_COLUMNS = {
  summary: 'Summary',
  insight: 'Vulnerability Insight',
  affected: 'Affected Software/OS',
  impact: 'Impact',
  solution: 'Solution',
};

export const isOpenvasHeader: HeaderTest = (has) => has('NVT OID') && has('IP', 'Hostname');

/** Reads the report format "CSV Results". */
export async function readOpenvasCsv(rows: CsvRows): Promise<Report> {
  const collector = new Collector();
  for await (const { cell, line } of rows.read(collector.warnings, 'NVT OID', (row) =>
    row('NVT OID')?.match(/\d/),
  )) {
    addOpenvasResult(collector, {
      line,
      rule: cell('NVT OID'),
      title: cell('NVT Name'),
      address: cell('IP', 'Hostname') ?? '',
      hostname: cell('Hostname'),
      port: openPort(wholeNumber(cell('Port')), cell('Port Protocol') ?? 'tcp'),
      seenAt: scanTime(cell('Timestamp')),
      // A spreadsheet may have saved it with a decimal comma.
      score: Number(cell('CVSS')?.replace(',', '.')),
      label: cell('Severity'),
      output: cell('Specific Result'),
      product: /^Product: (.+)/.exec(cell('Product Detection Result') ?? '')?.[1],
      compliance: cell('Compliance'),
      text: (name) => cell(TEXT_COLUMNS[name]),
      references: ['CVEs', 'Other References', 'CERTs'].flatMap(
        (column) => cell(column)?.split(/, ?(?=[A-Z]|https?:)/) ?? [],
      ),
    });
  }
  return collector.report(rows.cutLines);
}
