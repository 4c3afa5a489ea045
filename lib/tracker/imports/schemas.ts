import { z } from 'zod';
import { flag, text, word } from '../../formats/input/fields.ts';
import { timestamp } from '../operations/fields.ts';
import { commaList, listQuery, searchText, sortBy } from '../operations/lists.ts';

const countsSchema = z.object({ assets: z.int(), ports: z.int(), observations: z.int(), findings: z.int() });

export const importResultSchema = z
  .object({
    format: z.string(),
    import_id: z.int().optional().describe('Absent from a dry run'),
    hosts: z.int(),
    created: countsSchema,
    updated: countsSchema,
    occurrences: z.object({ created: z.int(), seen_again: z.int() }).optional(),
    warnings: z.array(z.string()),
  })
  .meta({ id: 'ImportResult' });
export type ImportResult = z.output<typeof importResultSchema>;

export const keptImportSchema = z
  .object({
    id: z.int(),
    pentest_id: z.int(),
    format: z.string(),
    name: z.string().nullable(),
    size: z.int(),
    sha256: z.string(),
    created_by: z.string(),
    created_at: timestamp,
    task_id: z.int().nullable().describe('The scan task whose output it is'),
    // Null for an import that was stored before these counts were recorded.
    hosts: z.int().nullable(),
    created: countsSchema.nullable(),
    updated: countsSchema.nullable(),
    occurrences: importResultSchema.shape.occurrences.nullable(),
    warnings: z.array(z.string()).nullable(),
  })
  .meta({ id: 'Import' });
export type KeptImport = z.output<typeof keptImportSchema>;

export const importQuery = listQuery.extend({
  q: searchText,
  format: commaList(text(50).toLowerCase()),
  origin: word(['upload', 'scan']).optional(),
  created_by: commaList(text(200).toLowerCase()),
  sort: sortBy(['created_at', 'id', 'name', 'format', 'size'], '-created_at'),
});
export type ImportQuery = z.output<typeof importQuery>;

export const attachedNmapScanSchema = keptImportSchema
  .extend({
    ...importResultSchema.shape,
    imported: z.boolean().describe('False for output that was only kept'),
  })
  .meta({ id: 'AttachedNmapScan' });
export type AttachedNmapScan = z.output<typeof attachedNmapScanSchema>;

export const nmapScanSchema = keptImportSchema.extend({ raw_output: z.string() }).meta({ id: 'NmapScan' });
export type NmapScan = z.output<typeof nmapScanSchema>;

export const dryRunField = {
  dry_run: flag().optional().describe('Answers as if it had been done, and changes nothing'),
};

export const undoResultSchema = keptImportSchema
  .pick({ id: true, name: true, format: true })
  .extend({
    removed: countsSchema.extend({ occurrences: z.int() }),
    restored: countsSchema,
    kept: z
      .array(
        z.object({
          type: z.enum(['asset', 'port', 'observation', 'finding', 'occurrence']),
          id: z.int(),
          pentest_id: z.int(),
          finding_id: z.int().nullable().describe('Of an occurrence'),
          asset_id: z.int().nullable().describe('Of an observation'),
          name: z.string(),
          reason: z.string(),
        }),
      )
      .describe('What stays because a person has worked on it'),
    kept_total: z.int(),
    notes: z.array(z.string()).describe('What could not be taken back'),
  })
  .meta({ id: 'UndoResult' });
export type UndoResult = z.output<typeof undoResultSchema>;
