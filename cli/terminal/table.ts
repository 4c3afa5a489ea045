import { escapeForTerminal, widthOf } from './text.ts';

/** By heading. */
export type Columns<Row> = Record<string, (row: Row) => string | number | boolean | null | undefined>;

export function cellsOf<Row>(row: Row, columns: Columns<Row>): string[] {
  return Object.values(columns).map((read) => {
    const value = read(row) ?? '';
    return typeof value === 'boolean' ? (value ? 'yes' : 'no') : escapeForTerminal(String(value));
  });
}

/** Pads the cells so that the columns line up. Nothing is cut, since ids get copied from here. */
export function align(rows: string[][]): string[] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, widthOf(cell));
  return rows.map((row) =>
    row
      .map((cell, at) => cell + ' '.repeat((widths[at] ?? 0) - widthOf(cell)))
      .join('  ')
      .trimEnd(),
  );
}
