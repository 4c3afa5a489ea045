import type { z } from 'zod';
import { quote, Refusal } from '../../../core/refusal.ts';
import { oneOf } from '../../../formats/text/words.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import type { StoredFile } from '../../files/download.ts';
import type { Caller } from '../../operations/caller.ts';
import { type listQuery, type Page, selectPage } from '../../operations/lists.ts';
import type { Pentest } from '../../operations/pentest.ts';
import { hasFullAccess, seesEveryPentest, seesPentest } from '../../operations/visibility.ts';
import { issuedFormats } from '../../vocabularies.ts';
import { placeName, type Verdict } from '../checks/showing.ts';
import { withoutReasonsOf } from '../checks/waivers.ts';
import type { StagedFile } from './files.ts';
import type { IssuedFile, IssuedReport } from './schemas.ts';

function reportColumns(sql: Sql): Fragment {
  return sql`
    id, pentest_id, version, issued_by, issued_at, waivers, (
      select json_agg(json_build_object('format', format, 'name', name, 'size', size, 'sha256', sha256)
        order by array_position(${[...issuedFormats]}::text[], format))
      from tracker_report_files where report_id = tracker_reports.id) as files`;
}

export async function listReports(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  query: z.output<typeof listQuery>,
): Promise<Page<IssuedReport>> {
  const page = await selectPage<IssuedReport>(sql, query, {
    columns: reportColumns(sql),
    from: sql`tracker_reports`,
    where: [sql`pentest_id = ${pentestId}`],
    order: sql`id desc`,
  });
  if (await seesEveryPentest(sql, caller)) return page;
  const isFull = await hasFullAccess(sql, caller);
  // Even without its reason, such a waiver tells that the report names another client, perhaps a hidden one.
  const isShown = ({ kind, waived_by }: IssuedReport['waivers'][number]): boolean =>
    kind !== 'other_engagement' || (isFull && waived_by === caller.user.username);
  const items = page.items.map((report) => {
    const hidden = report.waivers.filter((waiver) => !isShown(waiver));
    return { ...report, waivers: withoutReasonsOf(hidden, report.waivers.filter(isShown)) };
  });
  return { ...page, items };
}

/** An issued report of a retest prints its comparison with the original. */
export async function requireOriginalInSight(
  sql: Sql,
  caller: Caller,
  { retest_of }: Pentest,
): Promise<void> {
  if (retest_of === null || (await seesPentest(sql, caller, retest_of))) return;
  throw new Refusal(
    'forbidden',
    "A retest's issued report shows the earlier test, to which you have no access",
  );
}

export async function requireNewVersion(sql: Sql, pentestId: number, version: string): Promise<void> {
  const [taken] =
    await sql`select from tracker_reports where pentest_id = ${pentestId} and version = ${version}`;
  if (taken)
    throw new Refusal('conflict', `The version ${quote(version)} has been issued already; choose another`);
}

export async function keepReport(
  sql: Sql,
  report: Pick<IssuedReport, 'pentest_id' | 'version' | 'issued_by'>,
  waived: Verdict[],
  files: StagedFile[],
): Promise<IssuedReport> {
  // Neither the quote nor the message is kept, since they may name another client.
  const waivers = waived.map(({ kind, places, waiver }) => ({
    kind,
    place: placeName(places[0]),
    ...waiver,
    id: undefined,
  }));
  const [{ id }] = await sql<[{ id: number }]>`
    insert into tracker_reports (pentest_id, version, issued_by, waivers)
    values (${report.pentest_id}, ${report.version}, ${report.issued_by}, ${JSON.stringify(waivers)}::text::jsonb)
    returning id`;
  for (const file of files) await sql`insert into tracker_report_files ${sql({ ...file, report_id: id })}`;
  const [kept] = await sql<
    [IssuedReport]
  >`select ${reportColumns(sql)} from tracker_reports where id = ${id}`;
  return kept;
}

export async function findIssuedFile(
  sql: Sql,
  reportId: number,
  format: IssuedFile['format'],
): Promise<StoredFile> {
  const files = await sql<(StoredFile & Pick<IssuedFile, 'format'>)[]>`
    select format, file_key as key, name, size, content_type as "contentType"
    from tracker_report_files where report_id = ${reportId} order by format`;
  const file = files.find((each) => each.format === format);
  if (file) return file;
  const kept = oneOf(files.map((each) => each.format));
  throw new Refusal('not_found', `This version was issued without a ${format} file; choose ${kept}`);
}
