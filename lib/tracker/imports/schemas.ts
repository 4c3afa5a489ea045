import { z } from 'zod';
import { text } from '../../http/fields.ts';
import { timestamp } from '../operations/fields.ts';
import { commaList, listQuery, searchText, sortBy } from '../operations/lists.ts';

const countsSchema = z.object({ assets: z.int(), ports: z.int(), observations: z.int(), findings: z.int() });

export const importResultSchema = z
  .object({
    format: z.string(),
    hosts: z.int(),
    created: countsSchema,
    updated: countsSchema,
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
  })
  .meta({ id: 'Import' });
export type KeptImport = z.output<typeof keptImportSchema>;

export const importQuery = listQuery.extend({
  q: searchText,
  format: commaList(text(50).toLowerCase()),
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
