import { batchesOf } from '../../core/grouping.ts';
import { Refusal } from '../../core/refusal.ts';
import { requireCaller } from '../../core/time-slices.ts';
import { plannerFence, readByIndexes } from '../../db/planner.ts';
import { labelOf } from '../../formats/text/words.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { readFields } from '../fields/definitions.ts';
import type { Caller } from '../operations/caller.ts';
import { cvssVersionColumn } from './cvss/version-column.ts';
import { fieldColumns } from './excel/field-columns.ts';
import { MAX_CELL_LENGTH, type SheetColumn } from './excel/sheet.ts';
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
import { findingConditions, findingOrder, fromIds, textBytes } from './selection.ts';
import { isAccepted, isDelivered, needsReview } from './status-rules.ts';

const MAX_EXPORT_ROWS = 50_000;

/** Of one finding. More would not fit a cell. */
const MAX_PLACES_WITH_EVIDENCE = 50;

/** Of one statement, so that other requests are served between them. */
const BATCH_ROWS = 200;
const BATCH_PLACES = 2000;
const BATCH_BYTES = 4_000_000;
/** More than fills a cell, even if every line end shrinks to one character. */
const READ_LENGTH = 2 * MAX_CELL_LENGTH + 2;
/** Each takes a character and a line end at least. */
const MAX_PLACES_IN_CELL = Math.ceil(MAX_CELL_LENGTH / 2) + 1;

type Batch = { id: number }[];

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

/** The first test spares most places without evidence the second. */
function hasEvidenceCell(sql: Sql): Fragment {
  return sql`case when num_nonnulls(proof, note, own_evidence) > 0 or accepted <> '{}'
    then ${evidenceCell(sql)} is not null end`;
}

/** Findings with many places or much text come in smaller batches. */
async function batchesByWork(sql: Sql, matches: Batch, signal: AbortSignal): Promise<Batch[]> {
  const batches: Batch[] = [];
  for (const some of batchesOf(matches, BATCH_ROWS)) {
    requireCaller(signal);
    const sizes = await readByIndexes(
      sql,
      sql<{ id: number; places: number; bytes: number }[]>`
        select id, ${textBytes(sql)} + pg_column_size(fields) as bytes, (select count(*) from (
          select from tracker_occurrences where finding_id = f.id limit ${BATCH_PLACES}) o) as places
        ${fromIds(sql, some)}`,
    );
    batches.push(...batchesOf(sizes, 1, ({ places, bytes }) => places / BATCH_PLACES + bytes / BATCH_BYTES));
  }
  return batches;
}

async function hasEvidence(sql: Sql, batches: Batch[], signal: AbortSignal): Promise<boolean> {
  for (const batch of batches) {
    requireCaller(signal);
    const rows = await sql`
      select from tracker_findings f where id = any(${batch.map(({ id }) => id)}::bigint[])
        and exists (select ${confirmedPlaces(sql)} and ${hasEvidenceCell(sql)} ${plannerFence(sql)}) limit 1`;
    if (rows.length > 0) return true;
  }
  return false;
}

async function* rowsOf(sql: Sql, batches: Batch[], isWorkingList: boolean): AsyncGenerator<Row[]> {
  // A host that only a scanner has named may be another client's.
  const namesHosts = sql`(${isWorkingList} or ${isAccepted(sql)})`;
  // Where the whole finding is fixed, its status says so.
  const mark = sql`case when f.status <> 'fixed' and ${outcomeOf(sql)} = 'fixed' then ' (fixed)' else '' end`;
  for (const batch of batches) {
    yield await sql<Row[]>`
      select ref, title, severity, status, cvss_vector, cvss_score, cwe, description, impact, reproduction, remediation,
        "references", fields, tags, source, assignee, created_by, created_at, updated_at, retest_result,
        ${cvssVersionColumn(sql)},
        (select code from tracker_pentests p where p.id = f.pentest_id) as pentest_code,
        case when ${namesHosts} or 'affected_asset' <> all(scanner_fields) then affected_asset end as asset,
        (select string_agg(name, e'\\n' order by a.id) from tracker_attachments a where finding_id = f.id) as attachments,
        (select left(string_agg(location || ${mark}, e'\\n' order by position, id), ${READ_LENGTH}) from (
          select id, location, position, state, retest_result, answered from tracker_occurrences o
          where finding_id = f.id and ${isListed(sql)} and (${namesHosts} or by_hand)
          order by position, id limit ${MAX_PLACES_IN_CELL}) o) as places,
        (select left(string_agg(concat_ws(e'\\n\\n', place, evidence), e'\\n\\n'), ${READ_LENGTH}) from (
          select coalesce(location, f.affected_asset) || ${mark} as place, ${evidenceCell(sql)} as evidence
          from (select * ${confirmedPlaces(sql)} order by position limit ${MAX_PLACES_WITH_EVIDENCE}) o) shown where evidence is not null) as evidence
      ${fromIds(sql, batch)}`;
  }
}

/** With a `code` the file is that engagement's. Without, it is the organization's and names each row's engagement. */
export async function exportFindings(
  { sql, caller, request: { signal } }: { sql: Sql; caller: Caller; request: Request },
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
  const batches = await batchesByWork(sql, matches, signal);
  const titles = [engagementColumn, ...columns, evidenceColumn].map(({ title }) => title);
  const file = await writeSpreadsheet(format, {
    fileName: `${code ?? caller.org.slug}-findings`,
    sheetName: 'Findings',
    columns: [
      ...(code ? [] : [engagementColumn]),
      ...columns,
      ...((await hasEvidence(sql, batches, signal)) ? [evidenceColumn] : []),
      ...fieldColumns(await readFields(sql, caller.org.id, 'finding'), titles),
    ],
    batches: rowsOf(sql, batches, isWorkingList),
    signal,
  });
  return spreadsheetResponse(file);
}
