import { z } from 'zod';
import { quote } from '../core/refusal.ts';
import type { DatabaseSchema } from '../db/migrate.ts';
import { signInSchema } from '../sign-in/throttle.ts';
import { taxiiSchema } from '../taxii/migrations/schema.ts';
import { trackerSchema } from '../tracker/migrations/index.ts';

// docs/reference/backups.md describes the format. Every later release must read what this one writes.

export const FORMAT = 'parapet-backup';
export const FORMAT_VERSION = 1;

/** In the order in which they are migrated. */
export const SCHEMAS: readonly DatabaseSchema[] = [signInSchema, taxiiSchema, trackerSchema];

const archivedTable = z.object({
  name: z.string(),
  rows: z.int().min(0),
  columns: z.array(
    z.object({
      name: z.string(),
      type: z.string(),
      sequence: z.object({ last_value: z.string().regex(/^-?\d+$/), is_called: z.boolean() }).optional(),
    }),
  ),
});

export const manifestSchema = z.object({
  format: z.literal(FORMAT),
  format_version: z.int().min(1),
  parapet_version: z.string(),
  created_at: z.string(),
  schemas: z.record(z.string(), z.int().min(1)),
  tables: z.array(archivedTable),
});

export type ArchivedTable = z.infer<typeof archivedTable>;
export type Manifest = z.infer<typeof manifestSchema>;

/** The keys of the stored files that these rows hold, in their order. */
export function fileKeysOf({ name, columns }: ArchivedTable, lines: readonly string[]): string[] {
  const at = name.startsWith('tracker_') ? columns.findIndex((column) => column.name === 'file_key') : -1;
  return at < 0 ? [] : lines.flatMap((line) => JSON.parse(line)[at] ?? []).map(safeKey);
}

export function safeKey(key: string): string {
  if (!/^\w[\w-]{0,89}$/.test(key)) throw new Error(`the file key ${quote(key)} is not safe`);
  return key;
}
