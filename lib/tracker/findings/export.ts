import { Refusal } from '../../http/errors.ts';
import type { Sql } from '../../platform/db.ts';
import { attachmentHeaders } from '../files/download.ts';
import type { Caller } from '../identity/caller.ts';
import type { Column } from './excel/sheet.ts';
import { writeWorkbook, XLSX_TYPE } from './excel/workbook.ts';
import type { Finding, FindingFilters } from './schemas.ts';
import { findingColumns, findingConditions, findingOrder, fromIds } from './selection.ts';

const MAX_EXPORT_ROWS = 50_000;

/** Small enough that other requests get their turn between two batches. */
const BATCH_ROWS = 200;

type Row = Finding & { attachments: string | null };
type TextField = { [Field in keyof Row]: Row[Field] extends string | null ? Field : never }[keyof Row];

function textColumn(title: string, width: number, field: TextField): Column<Row> {
  return { title, width, value: (row) => row[field] };
}

function dateColumn(title: string, field: 'created_at' | 'updated_at'): Column<Row> {
  return { title, width: 18, value: (row) => new Date(row[field]), style: () => 'date' };
}

const columns: Column<Row>[] = [
  textColumn('Ref', 16, 'ref'),
  textColumn('Title', 48, 'title'),
  { ...textColumn('Severity', 12, 'severity'), style: (row) => row.severity },
  { title: 'CVSS score', width: 14, value: (row) => row.cvss_score, style: () => 'score' },
  textColumn('Status', 16, 'status'),
  textColumn('Affected asset', 32, 'affected_asset'),
  { title: 'Locations', width: 36, value: (row) => row.locations.join('\n') },
  textColumn('Description', 70, 'description'),
  textColumn('Impact', 50, 'impact'),
  textColumn('Reproduction', 60, 'reproduction'),
  textColumn('Remediation', 60, 'remediation'),
  textColumn('References', 44, 'references'),
  textColumn('CWE', 12, 'cwe'),
  textColumn('CVSS vector', 50, 'cvss_vector'),
  textColumn('Tags', 32, 'tags'),
  textColumn('Attachments', 28, 'attachments'),
  textColumn('Source', 12, 'source'),
  textColumn('Assignee', 16, 'assignee'),
  textColumn('Created by', 16, 'created_by'),
  dateColumn('Created (UTC)', 'created_at'),
  dateColumn('Updated (UTC)', 'updated_at'),
  textColumn('Retest result', 16, 'retest_result'),
];

const engagementColumn = textColumn('Engagement', 16, 'pentest_code');

async function* rowsOf(sql: Sql, matches: { id: number }[]): AsyncGenerator<Row[]> {
  for (let start = 0; start < matches.length; start += BATCH_ROWS) {
    yield await sql<Row[]>`
      select ${findingColumns(sql)},
        (select string_agg(name, e'\\n' order by a.id) from tracker_attachments a where finding_id = f.id) as attachments
      ${fromIds(sql, matches.slice(start, start + BATCH_ROWS))}`;
  }
}

/** With a `code` the workbook is that engagement's. Without, it is the organization's and names each row's engagement. */
export async function exportFindings(
  sql: Sql,
  caller: Caller,
  filters: FindingFilters,
  code?: string,
): Promise<Response> {
  const matches = await sql<{ id: number }[]>`
    select id from tracker_findings f where ${sql`and`.join(findingConditions(sql, caller, filters))}
    order by ${findingOrder(sql, filters)} limit ${MAX_EXPORT_ROWS + 1}`;
  if (matches.length > MAX_EXPORT_ROWS) {
    throw new Refusal(
      'too_large',
      `An export holds at most ${MAX_EXPORT_ROWS} findings; narrow it with filters`,
    );
  }
  const workbook = await writeWorkbook(
    'Findings',
    code ? columns : [engagementColumn, ...columns],
    rowsOf(sql, matches),
  );
  return new Response(workbook, {
    headers: attachmentHeaders(`${code ?? caller.org.slug}-findings.xlsx`, XLSX_TYPE),
  });
}
