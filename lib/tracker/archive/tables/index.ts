import { type EngagementTable, engagementTables } from '../../engagements/tables.ts';
import type { Table } from './definition.ts';
import * as engagement from './engagement.ts';
import * as findings from './findings.ts';
import * as history from './history.ts';
import * as inventory from './inventory.ts';
import * as reports from './reports.ts';
import * as scans from './scans.ts';

export type TableName = EngagementTable | 'custom_fields' | 'report_templates';

export const tables: Record<TableName, Table> = {
  ...engagement,
  ...scans,
  ...inventory,
  ...findings,
  ...history,
  ...reports,
};

/** In the order of the archive. */
export const tableNames = [
  'custom_fields',
  'report_templates',
  ...Object.keys(engagementTables),
] as TableName[];
