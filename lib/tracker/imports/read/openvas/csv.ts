import { quote } from '../../../../core/refusal.ts';
import type { ScannerReport, Warnings } from '../../scanner-report.ts';
import { type CsvRows, type HeaderTest, portIn } from '../csv.ts';
import type { ReportMemory } from '../memory.ts';
import { ResultCollector } from '../results/collector.ts';
import { checkedTime } from '../scan-time.ts';
import { addOpenvasResult } from './results.ts';

const TEXT_COLUMNS = {
  summary: 'Summary',
  insight: 'Vulnerability Insight',
  affected: 'Affected Software/OS',
  impact: 'Impact',
  solution: 'Solution',
};

export const isOpenvasHeader: HeaderTest = (has) => has('NVT OID') && has('IP', 'Hostname');

/** A spreadsheet may have saved it with a decimal comma, or taken it for a date. */
function readScore(written: string | undefined, line: number, warnings: Warnings): number {
  const score = Number(written?.replace(',', '.'));
  if (written && !(score <= 10))
    warnings.add(line, `the score ${quote(written)} cannot be read, so the column Severity decides`);
  return score;
}

/** Reads the report format "CSV Results". */
export async function readOpenvasCsv(rows: CsvRows, memory: ReportMemory): Promise<ScannerReport> {
  const collector = new ResultCollector(memory);
  const { warnings } = collector;
  for await (const { cell, line } of rows.read(warnings, 'NVT OID', (row) => row('NVT OID')?.match(/\d/))) {
    addOpenvasResult(collector, {
      line,
      rule: cell('NVT OID'),
      title: cell('NVT Name'),
      address: cell('IP', 'Hostname') ?? '',
      hostname: cell('Hostname'),
      port: portIn(cell('Port'), cell('Port Protocol'), line, warnings),
      seenAt: checkedTime(cell('Timestamp'), line, warnings),
      score: readScore(cell('CVSS'), line, warnings),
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
