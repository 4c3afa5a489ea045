import { z } from 'zod';
import { text, word } from '../../formats/input/fields.ts';
import { importResultSchema } from '../imports/schemas.ts';
import { timestamp } from '../operations/fields.ts';
import { commaList, listQuery, searchText, sortBy } from '../operations/lists.ts';
import { idOf } from '../operations/resources.ts';
import { scanStatuses, taskStatuses } from '../vocabularies.ts';
import { scanOptions, toolIds } from './tools/index.ts';

export type TaskStatus = (typeof taskStatuses)[number];

export const scanToolSchema = z
  .object({
    id: z.enum(toolIds),
    available: z.boolean(),
    version: z.string().nullable(),
    error: z.string().nullable().describe('Why it is not available'),
    profiles: z.array(z.string()),
    default_profile: z.string(),
    profile_descriptions: z.record(z.string(), z.string()),
    options: z.array(z.string()),
  })
  .meta({ id: 'ScanTool' });
export type ScanTool = z.output<typeof scanToolSchema>;

const taskSchema = z
  .object({
    id: z.int(),
    scan_id: z.int(),
    target: z.string(),
    status: z.enum(taskStatuses),
    stopping: z.boolean().describe('It was cancelled or skipped, and its tool is still ending'),
    error: z.string().nullable(),
    percent: z.number().nullable(),
    commands: z.array(z.string()).describe('One for each piece, up to the latest 100'),
    left_out: z.array(z.string()).describe('What the target holds that is not scanned, and why'),
    result: importResultSchema.nullable(),
    import_id: z.int().nullable().describe('The import that its output is, which can be undone'),
    output_size: z.int().nullable(),
    started_at: timestamp.nullable(),
    finished_at: timestamp.nullable(),
  })
  .meta({ id: 'ScanTask' });
export type Task = z.output<typeof taskSchema>;

export const scanSummarySchema = z
  .object({
    id: z.int(),
    pentest_id: z.int(),
    tool: z.enum(toolIds),
    profile: z.string(),
    options: z.record(z.string(), z.unknown()),
    status: z.enum(scanStatuses),
    waiting: z.string().nullable().describe('Why its queued tasks cannot start now'),
    progress: z.object({
      total: z.int(),
      done: z.int().describe('The tasks that completed'),
      percent: z.number(),
      by_status: z.record(z.enum(taskStatuses), z.int()),
    }),
    created_by: z.string(),
    created_at: timestamp,
    started_at: timestamp.nullable(),
    finished_at: timestamp.nullable(),
  })
  .meta({ id: 'ScanSummary' });
export type ScanSummary = z.output<typeof scanSummarySchema>;

export const scanSchema = scanSummarySchema.extend({ tasks: z.array(taskSchema) }).meta({ id: 'Scan' });
export type Scan = z.output<typeof scanSchema>;

export const launchInput = z.strictObject({
  tool: word(toolIds),
  targets: z
    .preprocess((given) => (typeof given === 'string' ? [given] : given), z.array(text(2048)))
    .nullish(),
  range_id: idOf('range').nullish(),
  uncovered: z.boolean().nullish().describe("Only the addresses that the profile's stage has not covered"),
  profile: text(64).trim().toLowerCase().nullish(),
  options: scanOptions.nullish(),
});
export type LaunchInput = z.output<typeof launchInput>;

export const scanQuery = listQuery.extend({
  q: searchText,
  tool: commaList(word(toolIds)),
  status: commaList(word(scanStatuses)),
  sort: sortBy(['created_at', 'tool', 'id'], '-created_at'),
});
export type ScanQuery = z.output<typeof scanQuery>;
