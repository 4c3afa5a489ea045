import type { Severity } from '../findings/severity.ts';
import type { Fact, ReportBlock, TableCell, TableColumn } from './document.ts';

/** Worst first. */
export const severityLabels: Record<Severity, string> = {
  critical: 'Critical',
  high: 'High',
  medium: 'Medium',
  low: 'Low',
  info: 'Info',
};
export const worstFirst = Object.keys(severityLabels) as Severity[];

export function formatCount(count: number | string): string {
  return BigInt(count).toLocaleString('en-GB');
}

export function counted(count: number | string, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

export function knownFacts(facts: [label: string, value: string | null | undefined][]): Fact[] {
  return facts.flatMap(([label, value]) => (value?.trim() ? { label, value } : []));
}

export function paragraph(text: string): ReportBlock {
  return { type: 'paragraph', text };
}

/** Nothing, if there is nothing to put under the heading. */
export function headed(text: string, blocks: ReportBlock[], level = 2): ReportBlock[] {
  return blocks.length > 0 ? [{ type: 'heading', level, text }, ...blocks] : [];
}

/** Nothing without rows. With fewer rows than `total`, it says so. */
export function table(
  columns: TableColumn[],
  rows: (TableCell | string | null)[][],
  total = rows.length,
): ReportBlock[] {
  if (rows.length === 0) return [];
  const cells = rows.map((row) =>
    row.map((cell) => (cell && typeof cell === 'object' ? cell : { text: cell ?? '' })),
  );
  const blocks: ReportBlock[] = [{ type: 'table', columns, rows: cells }];
  if (total > rows.length) {
    const text = `This table shows the first ${formatCount(rows.length)} of ${formatCount(total)} rows.`;
    blocks.push({ type: 'placeholder', text });
  }
  return blocks;
}

export function severityCell(severity: Severity): TableCell {
  return { text: severityLabels[severity], severity };
}
