import { readInParts } from '../../../archive/parts.ts';
import { readInSteps } from '../../../archive/steps.ts';
import { identifier } from '../../../db/catalogue.ts';
import type { Sql } from '../../../platform/db.ts';
import { engagementTables } from '../../engagements/tables.ts';
import { type TableName, tables } from '../tables/index.ts';

const MAX_STEP_ROWS = 1000;
const LINE = 'to_json(exported)::text';
const SIZE = `octet_length(${LINE})`;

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

/** A cursor takes no parameter. */
function forPentest(query: string, pentestId: number): string {
  return query.replaceAll('$1', String(pentestId));
}

function columnsOf(name: TableName): string[] {
  const { row, computed, file } = tables[name];
  const expressions: Record<string, string> = {
    ...computed,
    file: `case when file_key is not null then array[file_key] || ${file} end`,
  };
  return Object.keys(row.shape).map(
    (column) => `${expressions[column] ?? `t.${identifier(column)}`} as ${identifier(column)}`,
  );
}

/** An engagement's rows of one table as JSON, through cursors. */
export function linesAtOnce(sql: Sql, name: TableName, pentestId: number): AsyncGenerator<string[]> {
  const { only = 'true', order = 'id' } = tables[name];
  const query = `
    select ${columnsOf(name)} from tracker_${name} t where ${conditions[name]} and ${only} order by ${order}`;
  return readInParts(sql, { line: LINE, size: SIZE, from: `(${forPentest(query, pentestId)}) exported` });
}

/** The same in short statements, while the engagement's changes wait. It lists the rows first, and then fetches them. */
export async function* linesInSteps(sql: Sql, name: TableName, pentestId: number): AsyncGenerator<string[]> {
  const { only = 'true', order } = tables[name];
  // Some rows with an id move meanwhile, as when a task's lease is renewed.
  const [key, type] = order && name !== 'custom_fields' ? ['ctid', 'tid'] : ['id', 'bigint'];
  const [{ list }] = await sql.unsafe<[{ list: string | null }]>(
    forPentest(
      `select array_to_string(array(
        select ${key} from tracker_${name} t where ${conditions[name]} order by ${order ?? 'id'}), ' ') as list`,
      pentestId,
    ),
  );
  const keys = list ? list.split(' ') : [];
  const select = (value: string, some: string[]): string =>
    forPentest(
      `select wanted::text as key, ${value}
      from unnest('{"${some.join('","')}"}'::${type}[]) with ordinality as keys (wanted, turn), lateral (
        select ${columnsOf(name)} from tracker_${name} t where t.${key} = wanted and ${only} offset 0) exported
      order by turn`,
      pentestId,
    );
  yield* readInSteps(sql, {
    positions: keys.length,
    maxStride: MAX_STEP_ROWS,
    sizes: (from, to) => select(`${SIZE} as size`, keys.slice(from, to)),
    lines: (some) => select(`${LINE} as line`, some),
  });
}
