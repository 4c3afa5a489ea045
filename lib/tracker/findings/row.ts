import type { Fragment, Sql } from '../../platform/db.ts';
import { found } from '../operations/resources.ts';
import type { Finding } from './schemas.ts';

/** The fields that a revision keeps. */
export const VERSIONED = [
  'title',
  'severity',
  'cvss_vector',
  'cvss_score',
  'status',
  'retest_result',
  'affected_asset',
  'cwe',
  'description',
  'impact',
  'reproduction',
  'remediation',
  'references',
  'fields',
  'tags',
  'source',
  'assignee',
  'review',
] as const;
export type VersionedField = (typeof VERSIONED)[number];
export type FindingVersion = Pick<Finding, VersionedField>;

/** A finding's own row, without its places. */
export interface FindingRow
  extends FindingVersion,
    Pick<Finding, 'id' | 'pentest_id' | 'ref' | 'retest_of' | 'approved_by' | 'deleted_at' | 'merged_into'> {
  scanner_fields: VersionedField[];
  written: boolean;
  editors: number[];
  created_key_id: number | null;
}

export function findingRowColumns(sql: Sql): Fragment {
  return sql`
    id, ${sql.unsafe(VERSIONED.map((field) => `"${field}"`).join())}, pentest_id, ref, retest_of, approved_by, deleted_at, merged_into,
    scanner_fields, written, to_json(editors) as editors, created_key_id`;
}

export async function getFindingRow(sql: Sql, id: number): Promise<FindingRow> {
  const rows = await sql<
    FindingRow[]
  >`select ${findingRowColumns(sql)} from tracker_findings where id = ${id}`;
  return found(rows, 'finding', id);
}

export function pickFields(row: FindingVersion, fields: readonly VersionedField[]): Partial<FindingVersion> {
  return Object.fromEntries(fields.map((field) => [field, row[field]]));
}
