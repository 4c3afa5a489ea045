import type { Side, Workload } from './workload.ts';

export interface Result {
  /** One for each round, in order. */
  figures: Partial<Record<Side, number[]>>;
  /** In bytes. */
  peaks: Partial<Record<Side, number>>;
}

function figure(value: number) {
  return value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}

/** The median, with the lowest and highest in brackets. */
function summary(figures: number[] | undefined) {
  if (!figures) return '';
  const sorted = figures.toSorted((a, b) => a - b);
  const last = sorted.length - 1;
  const median = (sorted[Math.floor(last / 2)] + sorted[Math.ceil(last / 2)]) / 2;
  return `${figure(median)} (${figure(sorted[0])} to ${figure(sorted[last])})`;
}

/** A Markdown table whose rows can be printed one at a time, as their figures arrive. */
export function createTable(workloads: Workload[], hasPeer: boolean) {
  const widest = (field: 'name' | 'description' | 'unit') =>
    Math.max(...workloads.map((one) => one[field].length));
  const rivals: Side[] = hasPeer ? ['floor', 'peer'] : ['floor'];
  const columns: [title: string, width: number][] = [
    ['Name', widest('name')],
    ['Workload', widest('description')],
    ['Unit', widest('unit')],
    ['Parapet', 28],
    ...rivals.flatMap((side): [string, number][] => [
      [side === 'floor' ? 'Floor' : 'Peer', 28],
      [`Parapet ÷ ${side}`, 22],
    ]),
    ['Peak MB; floor', 0],
  ];
  const widths = columns.map(([title, width]) => Math.max(title.length, width));
  const line = (cells: string[]) => `| ${cells.map((cell, at) => cell.padEnd(widths[at])).join(' | ')} |`;
  return {
    heading: [line(columns.map(([title]) => title)), line(widths.map((width) => '-'.repeat(width)))].join(
      '\n',
    ),
    row: ({ name, description, unit, remark }: Workload, { figures, peaks }: Result) =>
      line([
        name,
        remark ? `${description}. ${remark()}` : description,
        unit,
        summary(figures.parapet),
        ...rivals.flatMap((side) => [
          summary(figures[side]),
          // Round by round, so that a busy moment weighs on both sides.
          summary(figures[side]?.map((theirs, round) => figures.parapet[round] / theirs)),
        ]),
        [peaks.parapet, peaks.floor].flatMap((bytes) => (bytes ? [figure(bytes / 1e6)] : [])).join('; '),
      ]),
  };
}
