import { utf8ToBytes } from '@noble/hashes/utils.js';
import { version } from '../../../../package.json';
import { FILES } from '../../../archive/layout.ts';
import { readInParts } from '../../../archive/parts.ts';
import { identifier, useExactText } from '../../../db/catalogue.ts';
import { beginWatched } from '../../../db/silence.ts';
import type { Db, Sql } from '../../../platform/db.ts';
import { getPentest } from '../../engagements/service.ts';
import { engagementTables } from '../../engagements/tables.ts';
import { FORMAT, FORMAT_VERSION, type Manifest } from '../format.ts';
import type { Row } from '../tables/definition.ts';
import { type TableName, tableNames, tables } from '../tables/index.ts';

const MAX_NAME_BYTES = 255;

export interface NamedFile {
  path: string;
  key: string;
}

type KeepRows = (table: TableName, rows: Row[], files: NamedFile[]) => Promise<void>;

const TEMPLATE = `exists (
  select from tracker_pentests p where p.id = $1 and p.org_id = t.org_id
    and coalesce(p.report_template_id = t.id, t.is_default and not p.standard_template))`;

/** Those that the engagement has or had a value for, or that its template prints. */
const FIELDS = `org_id = (select org_id from tracker_pentests where id = $1) and (
  (applies_to, name) in (
    select 'engagement', jsonb_object_keys(fields) from tracker_pentests where id = $1
    union select 'finding', jsonb_object_keys(fields) from (
      select fields from tracker_findings where pentest_id = $1
      union all select version -> 'fields' from tracker_revisions where ${engagementTables.revisions}
      union all select request #> '{changes,fields}' from tracker_proposals where pentest_id = $1) held)
  or 'fields.' || name in (select unnest(placeholders) from tracker_report_templates t where ${TEMPLATE}))`;

const conditions: Record<TableName, string> = {
  ...engagementTables,
  custom_fields: FIELDS,
  report_templates: TEMPLATE,
};

function selection(name: TableName, pentestId: number): string {
  const { row, computed, file, only = 'true', order = 'id' } = tables[name];
  const expressions: Record<string, string> = {
    ...computed,
    file: `case when file_key is not null then array[file_key] || ${file} end`,
  };
  const columns = Object.keys(row.shape).map(
    (column) => `${expressions[column] ?? `t.${identifier(column)}`} as ${identifier(column)}`,
  );
  const query = `select ${columns} from tracker_${name} t where ${conditions[name]} and ${only} order by ${order}`;
  // A cursor takes no parameter.
  return `(${query.replaceAll('$1', String(pentestId))}) exported`;
}

/** A name that unpacks as one file, inside its folder. A long one loses its middle. */
function safeName(name: string): string {
  const safe = name.replace(/[\p{Cc}/\\]/gu, '_').replace(/^\.{0,2}$/, '_');
  if (utf8ToBytes(safe).length <= MAX_NAME_BYTES) return safe;
  const characters = [...safe];
  return `${characters.slice(0, 45).join('')}…${characters.slice(-15).join('')}`;
}

async function copyTable(sql: Sql, name: TableName, pentestId: number, keep: KeepRows): Promise<number> {
  const line = 'to_json(exported)::text';
  let count = 0;
  for await (const lines of readInParts(sql, {
    line,
    size: `octet_length(${line})`,
    from: selection(name, pentestId),
  })) {
    const rows: Row[] = [];
    const files: NamedFile[] = [];
    for (const text of lines) {
      const row: Row = JSON.parse(text);
      if (row.file) {
        const [key = '', ...names] = row.file as string[];
        const path = FILES + names.map(safeName).join('/');
        files.push({ path, key });
        row.file = path;
      }
      rows.push((await tables[name].exported?.(row, sql)) ?? row);
    }
    await keep(name, rows, files);
    count += rows.length;
  }
  return count;
}

/** Passes an engagement's rows, as they were at one moment, to `keep`. */
export function takeSnapshot(db: Db, pentestId: number, keep: KeepRows): Promise<Manifest> {
  return beginWatched(db, 'isolation level repeatable read read only', async (sql): Promise<Manifest> => {
    await useExactText(sql);
    const { code, name } = await getPentest(sql, pentestId);
    const created_at = new Date().toISOString();
    const counts: Manifest['tables'] = {};
    for (const table of tableNames) counts[table] = await copyTable(sql, table, pentestId, keep);
    return {
      format: FORMAT,
      format_version: FORMAT_VERSION,
      parapet_version: version,
      created_at,
      code,
      name,
      tables: counts,
    };
  });
}
