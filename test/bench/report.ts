import type { Workload } from './workload.ts';

function figure(value: number) {
  return value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}

/** A Markdown table whose rows can be printed one at a time, as their figures arrive. */
export function createTable(workloads: Workload[]) {
  const widest = (field: 'name' | 'description' | 'unit') =>
    Math.max(field.length, ...workloads.map((workload) => workload[field].length));
  const widths = [widest('name'), widest('description'), 9, 22, widest('unit')];
  const line = (cells: string[]) => `| ${cells.map((cell, at) => cell.padEnd(widths[at])).join(' | ')} |`;
  return {
    heading: [
      line(['Name', 'Workload', 'Median', 'Spread', 'Unit']),
      line(widths.map((width) => '-'.repeat(width))),
    ].join('\n'),
    row({ name, description, unit }: Workload, figures: number[]) {
      const sorted = figures.toSorted((a, b) => a - b);
      const last = sorted.length - 1;
      const median = (sorted[Math.floor(last / 2)] + sorted[Math.ceil(last / 2)]) / 2;
      return line([
        name,
        description,
        figure(median),
        `${figure(sorted[0])} to ${figure(sorted[last])}`,
        unit,
      ]);
    },
  };
}
