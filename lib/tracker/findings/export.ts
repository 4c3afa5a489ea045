import { Refusal } from '../../core/refusal.ts';
import { plannerFence } from '../../db/planner.ts';
import { labelOf } from '../../formats/text/words.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { readFields } from '../fields/definitions.ts';
import type { Caller } from '../operations/caller.ts';
import { cvssVersionColumn } from './cvss/version-column.ts';
import { fieldColumns } from './excel/field-columns.ts';
import type { SheetColumn } from './excel/sheet.ts';
import { type SpreadsheetFormat, spreadsheetResponse, writeSpreadsheet } from './excel/spreadsheet.ts';
import {
  evidenceOf,
  isConfirmedOrFixed,
  isListed,
  outcomeOf,
  printedNote,
  printedProof,
} from './place-conditions.ts';
import type { Finding, FindingFilters } from './schemas.ts';
import { findingConditions, findingOrder, fromIds } from './selection.ts';
import { isAccepted, isDelivered, needsReview } from './status-rules.ts';

const MAX_EXPORT_ROWS = 50_000;

/** Of one finding. More would not fit a cell. */
const MAX_PLACES_WITH_EVIDENCE = 50;

/** Small, so that other requests are served between batches. */
const BATCH_ROWS = 200;

/** `rowsOf` reads only the fields that a column shows. */
type Row = Finding & Record<'attachments' | 'asset' | 'places' | 'evidence', string | null>;
type TextField = { [Field in keyof Row]: Row[Field] extends string | null ? Field : never }[keyof Row];

function textColumn(title: string, width: number, field: TextField): SheetColumn<Row> {
  return { title, width, value: (row) => row[field] };
}

function wordColumn(title: string, width: number, field: TextField): SheetColumn<Row> {
  return { title, width, value: (row) => row[field] && labelOf(row[field]) };
}

function dateColumn(title: string, field: 'created_at' | 'updated_at'): SheetColumn<Row> {
  return { title, width: 18, value: (row) => new Date(row[field]), style: () => 'date' };
}

const columns: SheetColumn<Row>[] = [
  textColumn('Ref', 16, 'ref'),
  textColumn('Title', 48, 'title'),
  { ...wordColumn('Severity', 12, 'severity'), style: (row) => row.severity },
  { title: 'CVSS score', width: 14, value: (row) => row.cvss_score, style: () => 'score' },
  wordColumn('Status', 16, 'status'),
  textColumn('Affected asset', 32, 'asset'),
  textColumn('Locations', 36, 'places'),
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
  wordColumn('Retest result', 16, 'retest_result'),
  textColumn('CVSS version', 15, 'cvss_version'),
];

const evidenceColumn = textColumn('Evidence', 70, 'evidence');
const engagementColumn = textColumn('Engagement', 16, 'pentest_code');

function confirmedPlaces(sql: Sql): Fragment {
  return sql`from tracker_occurrences o where finding_id = f.id and ${isAccepted(sql)} and ${isConfirmedOrFixed(sql)}`;
}

function evidenceCell(sql: Sql): Fragment {
  return sql`nullif(concat_ws(e'\\n\\n', ${printedProof(sql)}, ${printedNote(sql)}, ${evidenceOf(sql)}), '')`;
}

async function hasEvidence(sql: Sql, matches: { id: number }[]): Promise<boolean> {
  const rows = await sql`
    select from tracker_findings f where id = any(${matches.map(({ id }) => id)}::bigint[])
      and exists (select ${confirmedPlaces(sql)} and ${evidenceCell(sql)} is not null ${plannerFence(sql)}) limit 1`;
  return rows.length > 0;
}

async function* rowsOf(sql: Sql, matches: { id: number }[], isWorkingList: boolean): AsyncGenerator<Row[]> {
  // A host that only a scanner has named may be another client's.
  const namesHosts = sql`(${isWorkingList} or ${isAccepted(sql)})`;
  // Where the whole finding is fixed, its status says so.
  const mark = sql`case when f.status <> 'fixed' and ${outcomeOf(sql)} = 'fixed' then ' (fixed)' else '' end`;
  for (let start = 0; start < matches.length; start += BATCH_ROWS) {
    yield await sql<Row[]>`
      select ref, title, severity, status, cvss_vector, cvss_score, cwe, description, impact, reproduction, remediation,
        "references", fields, tags, source, assignee, created_by, created_at, updated_at, retest_result,
        ${cvssVersionColumn(sql)},
        (select code from tracker_pentests p where p.id = f.pentest_id) as pentest_code,
        case when ${namesHosts} or 'affected_asset' <> all(scanner_fields) then affected_asset end as asset,
        (select string_agg(name, e'\\n' order by a.id) from tracker_attachments a where finding_id = f.id) as attachments,
        (select string_agg(location || ${mark}, e'\\n' order by position, id)
          from tracker_occurrences o where finding_id = f.id and ${isListed(sql)} and (${namesHosts} or by_hand)) as places,
        (select string_agg(concat_ws(e'\\n\\n', place, evidence), e'\\n\\n') from (
          select coalesce(location, f.affected_asset) || ${mark} as place, ${evidenceCell(sql)} as evidence
          from (select * ${confirmedPlaces(sql)} order by position limit ${MAX_PLACES_WITH_EVIDENCE}) o) shown where evidence is not null) as evidence
      ${fromIds(sql, matches.slice(start, start + BATCH_ROWS))}`;
  }
}

/** With a `code` the file is that engagement's. Without, it is the organization's and names each row's engagement. */
export async function exportFindings(
  sql: Sql,
  caller: Caller,
  filters: FindingFilters,
  format: SpreadsheetFormat,
  code?: string,
): Promise<Response> {
  // A filter by status or review state asks for the team's working list.
  const isWorkingList = Boolean(filters.status || filters.review);
  const approved = isWorkingList ? sql`true` : sql`(${isDelivered(sql)} or not ${needsReview(sql)})`;
  const matches = await sql<{ id: number }[]>`
    select id from tracker_findings f where ${sql`and`.join(await findingConditions(sql, caller, filters))} and ${approved}
    order by ${findingOrder(sql, filters)} limit ${MAX_EXPORT_ROWS + 1}`;
  if (matches.length > MAX_EXPORT_ROWS) {
    throw new Refusal(
      'too_large',
      `An export holds at most ${MAX_EXPORT_ROWS} findings; narrow it with filters`,
    );
  }
  const titles = [engagementColumn, ...columns, evidenceColumn].map(({ title }) => title);
  const file = await writeSpreadsheet(format, {
    fileName: `${code ?? caller.org.slug}-findings`,
    sheetName: 'Findings',
    columns: [
      ...(code ? [] : [engagementColumn]),
      ...columns,
      ...((await hasEvidence(sql, matches)) ? [evidenceColumn] : []),
      ...fieldColumns(await readFields(sql, caller.org.id, 'finding'), titles),
    ],
    batches: rowsOf(sql, matches, isWorkingList),
  });
  return spreadsheetResponse(file);
}
