import { z } from 'zod';
import { inSteps, rowsWithIds } from '../../db/long-reads.ts';
import { preferIndexOrder } from '../../db/planner.ts';
import { integer, text } from '../../formats/input/fields.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { longTextContains } from '../hosts/text-search.ts';
import type { Caller } from '../operations/caller.ts';
import { instantInput, timestamp } from '../operations/fields.ts';
import { allOf, listQuery, type Page, searchText, sortBy } from '../operations/lists.ts';
import { hiddenPentests } from '../operations/visibility.ts';
import { sentenceOf } from './sentence.ts';

export const auditEntrySchema = z
  .object({
    id: z.int(),
    pentest_id: z.int().nullable(),
    user_id: z.int().nullable(),
    username: z.string(),
    key_id: z.int().nullable(),
    key_name: z.string().nullable(),
    address: z.string().nullable(),
    action: z.string(),
    summary: z.string(),
    sentence: z.string().describe('Who did what to which thing. For people; its wording may change'),
    path: z.string(),
    details: z.record(z.string(), z.unknown()),
    imported: z.boolean().describe('It came in an archive, so this server cannot vouch for it'),
    created_at: timestamp,
  })
  .meta({ id: 'AuditEntry' });
type AuditEntry = z.output<typeof auditEntrySchema>;

// Not `idOf`, since entries outlive the rows that they name. These only filter the caller's own log.
const formerId = integer(1, Number.MAX_SAFE_INTEGER).optional();

export const auditQuery = listQuery.extend({
  q: searchText,
  pentest_id: formerId,
  user_id: formerId,
  key_id: formerId,
  action: text(200).optional(),
  since: instantInput.optional(),
  until: instantInput.optional(),
  sort: sortBy(['created_at'], '-created_at'),
});

type AuditQuery = z.output<typeof auditQuery>;

const LINES_AT_ONCE = 20_000;

function conditionOf(sql: Sql, caller: Caller, query: AuditQuery): Fragment {
  const { q, user_id, key_id, action, since, until } = query;
  const searched = sql`concat_ws(chr(10), sentence, more_names, summary, path, username, key_name, details)`;
  return allOf(sql, [
    sql`org_id = ${caller.org.id}`,
    // Asked in each step, since a restricted engagement and its lines can arrive between two.
    sql`(pentest_id in ${hiddenPentests(sql, caller)}) is not true`,
    user_id && sql`user_id = ${user_id}`,
    key_id && sql`key_id = ${key_id}`,
    action && sql`action = ${action}`,
    since && sql`created_at >= ${since}`,
    until && sql`created_at < ${until}`,
    q && longTextContains(sql, q, searched),
  ]);
}

/** Goes through the organization's or the engagement's whole log, since the total is exact. */
async function selectIds(sql: Sql, caller: Caller, query: AuditQuery): Promise<Page<number>> {
  const { pentest_id, sort, page, page_size } = query;
  const [column, owner] = pentest_id ? [sql`pentest_id`, pentest_id] : [sql`org_id`, caller.org.id];
  const isNewestFirst = sort.startsWith('-');
  const items: number[] = [];
  let total = 0;
  let last = isNewestFirst ? Number.MAX_SAFE_INTEGER : 0;
  await inSteps(sql, LINES_AT_ONCE, async (size) => {
    // Without `=`, which would let the primary key qualify, and so pass over the lines of all others.
    const position = sql`(${owner}::bigint, ${last}::bigint)`;
    const next = isNewestFirst
      ? sql`(${column}, id) < ${position} and ${column} >= ${owner} order by ${column} desc, id desc`
      : sql`(${column}, id) > ${position} and ${column} <= ${owner} order by ${column}, id`;
    const skipped = Math.max(0, (page - 1) * page_size - total);
    const wanted = skipped < size ? page_size - items.length : 0;
    const [, [step]] = await sql.batch([
      preferIndexOrder(sql),
      sql<[{ lines: number; last: number; matches: number; ids: number[] }]>`
        select lines, last, coalesce(cardinality(ids), 0) as matches, to_json(array(
          select id from unnest(ids) as id order by id ${isNewestFirst ? sql`desc` : sql``} offset ${skipped} limit ${wanted})) as ids
        from (
          select count(*) as lines, ${isNewestFirst ? sql`min(id)` : sql`max(id)`} as last,
            array_agg(id) filter (where ${conditionOf(sql, caller, query)}) as ids
          from (select * from tracker_audit_log where ${next} limit ${size}) stretch) found`,
    ]);
    items.push(...step.ids);
    total += step.matches;
    last = step.last;
    return step.lines === size;
  });
  return { items, total, page, page_size };
}

export async function listAuditEntries(
  sql: Sql,
  caller: Caller,
  query: AuditQuery,
): Promise<Page<AuditEntry>> {
  const page = await selectIds(sql, caller, query);
  const entries = await sql<(Omit<AuditEntry, 'sentence'> & { sentence: string | null })[]>`
    select id, pentest_id, user_id, username, key_id, key_name, address, action, summary, sentence,
      path, details, imported, created_at
    from ${rowsWithIds(sql, 'tracker_audit_log', 'entry', page.items)} order by place`;
  const items = entries.map((entry) => ({
    ...entry,
    sentence: (entry.imported ? 'Imported: ' : '') + (entry.sentence ?? sentenceOf(entry)),
  }));
  return { ...page, items };
}
