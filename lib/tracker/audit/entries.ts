import { z } from 'zod';
import { integer, text } from '../../formats/input/fields.ts';
import type { Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import { instantInput, timestamp } from '../operations/fields.ts';
import {
  contains,
  listQuery,
  orderBy,
  type Page,
  searchText,
  selectPage,
  sortBy,
} from '../operations/lists.ts';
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

export async function listAuditEntries(
  sql: Sql,
  caller: Caller,
  query: z.output<typeof auditQuery>,
): Promise<Page<AuditEntry>> {
  const { q, pentest_id, user_id, key_id, action, since, until, sort } = query;
  const searched = ['sentence', 'more_names', 'summary', 'path', 'username', 'key_name'];
  const page = await selectPage<Omit<AuditEntry, 'sentence'> & { sentence: string | null }>(sql, query, {
    columns: sql`id, pentest_id, user_id, username, key_id, key_name, address, action, summary, sentence,
      path, details, imported, created_at`,
    from: sql`tracker_audit_log`,
    where: [
      sql`org_id = ${caller.org.id}`,
      sql`(pentest_id is null or pentest_id not in ${hiddenPentests(sql, caller)})`,
      q && contains(sql, q, [...searched.map((name) => sql`${sql(name)}`), sql`details::text`]),
      pentest_id && sql`pentest_id = ${pentest_id}`,
      user_id && sql`user_id = ${user_id}`,
      key_id && sql`key_id = ${key_id}`,
      action && sql`action = ${action}`,
      since && sql`created_at >= ${since}`,
      until && sql`created_at < ${until}`,
    ],
    order: orderBy(sql, sort, { created_at: [sql`id`] }),
  });
  const items = page.items.map((entry) => ({
    ...entry,
    sentence: (entry.imported ? 'Imported: ' : '') + (entry.sentence ?? sentenceOf(entry)),
  }));
  return { ...page, items };
}
