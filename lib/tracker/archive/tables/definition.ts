import { z } from 'zod';
import { text } from '../../../formats/input/fields.ts';
import type { Sql } from '../../../platform/db.ts';
import type { EngagementTable } from '../../engagements/tables.ts';
import type { FieldHolder } from '../../fields/schemas.ts';

export type Row = Record<string, unknown>;

/** Turns what a row refers to in the archive into what that is on this server. */
export interface Renumbering {
  /** Refuses an id that is not in the archive. */
  id(table: EngagementTable, id: number): number;
  /** For an id that outlives its row. Without the row, it becomes one that no row will ever have. */
  trace(table: EngagementTable, id: number): number;
  /** Follows `![caption](attachment:ID)`. */
  markdown(text: string): string;
  /** A custom field's name. */
  field(holder: FieldHolder, name: string): string;
  /** Refuses a value that does not fit the archive's definition of its field. */
  requireValues(holder: FieldHolder, values: Record<string, string | number | null>): void;
  fileKey(path: string): string;
}

/** How one table is written to an archive, and read from it. SQL calls its row `t`, and the engagement's id `$1`. */
export interface Table<Schema extends z.ZodObject = z.ZodObject> {
  /** The stored format. A column that is added later needs a default. */
  row: Schema;
  /** SQL for the columns that are not copied as they are. */
  computed?: Record<string, string>;
  /** SQL for the folders and name of its stored file. The row has their path in `file`. */
  file?: string;
  /** SQL for which of the engagement's rows are exported. */
  only?: string;
  /** SQL for a unique order. The default is `id`. */
  order?: string;
  /** Finishes a row for the archive. */
  exported?(row: Row, sql: Sql): Row | Promise<Row>;
  /** The columns that hold the id of a row in the archive. */
  links?: Record<string, EngagementTable>;
  /** Those that hold the id of a row that may be gone. */
  traces?: Record<string, EngagementTable>;
  /** The columns to store in place of the archive's, or besides them. Undefined leaves one out. */
  imported?(row: z.output<Schema>, to: Renumbering): Row;
}

export function table<Schema extends z.ZodObject>(definition: Table<Schema>): Table {
  return definition;
}

// The bounds are far above what the API takes, since a scanner or an older release may have stored more.
export const id = z.int().min(1);
export const size = z.int().min(0);
/** Leaves room to count on. */
export const counter = z.int().min(0).max(1e9);
export const label = text(100_000);
export const prose = text(64 * 1024 * 1024);
export const instant = z.iso.datetime({ offset: true });
export const sha256 = z.string().regex(/^[\da-f]{64}$/);
export const file = z.string();
export const author = { username: label, key_name: label.nullable() };
