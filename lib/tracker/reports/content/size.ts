import { plannerFence, readByIndexes } from '../../../db/planner.ts';
import type { Sql } from '../../../platform/db.ts';
import { textBytes } from '../../findings/selection.ts';
import { isDelivered } from '../../findings/status-rules.ts';
import { MIB } from '../limits.ts';

const MANY_PLACES = 20_000;
const MUCH_TEXT_MIB = 2;

/** A quick estimate, before any of the report is read. */
export async function isLargeReport(sql: Sql, pentestId: number): Promise<boolean> {
  const delivered = sql`from tracker_findings f where pentest_id = ${pentestId} and ${isDelivered(sql)}`;
  const [size] = await readByIndexes(
    sql,
    sql<{ is_large: boolean }[]>`
      select coalesce(sum(${textBytes(sql)}), 0) > ${MUCH_TEXT_MIB * MIB} or exists (
        select from (select id ${delivered} ${plannerFence(sql)}) f,
          lateral (select from tracker_occurrences where finding_id = f.id ${plannerFence(sql)}) o
        offset ${MANY_PLACES}) as is_large
      ${delivered}`,
  );
  return Boolean(size?.is_large);
}
