import type { Severity } from '../../findings/severity.ts';
import type { Listed } from '../content/listed.ts';
import type { ReportBlock } from '../document.ts';
import type { Words } from '../words/words.ts';
import type { Part, Report } from './report.ts';

export interface Rows {
  rows: unknown[];
  /** Says that a limit cut the list. */
  notice?: string;
}

/** What a name in a template stands for. `Row` is the record that it is read from. */
export interface Definition<Row = unknown> {
  text?(row: Row, report: Report, dateFormat?: string): string | null;
  /** `level` is that of their top headings. Without any, `text` is printed. */
  blocks?(row: Row, report: Report, level: number): ReportBlock[] | undefined;
  /** Whether a condition holds. Otherwise it does if there is something to print. */
  isSet?(row: Row, report: Report): boolean;
  /** What `=` compares: the API's value, whatever the report's language. Otherwise it is the text. */
  key?(row: Row, report: Report): string | null;
  /** The severity whose colour the cell takes. */
  paints?(row: Row): Severity;
  list?: { scope: Scope; read(row: Row, report: Report): Rows };
  /** The keys that it can have. */
  choices?: readonly string[];
  isDate?: boolean;
  /** A block of the standard report, which stands alone in the body, once. */
  isSection?: boolean;
  /** It is a part of a finding, whose figures are numbered together. */
  part?: Part;
}

/** The names that a loop brings, which hide those further out. */
export interface Scope<Row = unknown> {
  /** With this and a dot before it, a name is found even when it is hidden. */
  prefix: string;
  names: Record<string, Definition<Row>>;
  /** For `fields.NAME`. */
  customField?(name: string): Definition<Row>;
}

/** The record's own properties, as they stand. */
export function texts<Key extends string>(
  ...keys: Key[]
): Record<string, Definition<Record<Key, string | null>>> {
  return Object.fromEntries(
    keys.map((key) => [key, { text: (row: Record<Key, string | null>) => row[key] }]),
  );
}

export function count<Row>(read: (row: Row, report: Report) => number): Definition<Row> {
  return { text: (row, report) => String(read(row, report)), isSet: (row, report) => read(row, report) > 0 };
}

export function date<Row>(read: (row: Row, report: Report) => string | null): Definition<Row> {
  return {
    isDate: true,
    key: read,
    text(row, report, format) {
      const day = read(row, report);
      return day && report.words.date(day, format);
    },
  };
}

export function listedRows({ rows, total }: Listed<unknown>, words: Words): Rows {
  return {
    rows,
    notice: total > rows.length ? words.say('table.cut', { shown: rows.length, total }) : undefined,
  };
}
