import { Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import { pentestsOfMember } from '../operations/visibility.ts';
import type { Editor } from './author.ts';
import { revise } from './history/revise.ts';
import { type FindingRow, getFindingRow } from './row.ts';
import type { Finding } from './schemas.ts';

async function requireSecondPerson(
  sql: Sql,
  { author }: Editor,
  { ref, editors, pentest_id }: FindingRow,
): Promise<void> {
  if (!editors.includes(author.user_id ?? 0)) return;
  const [colleague] = await sql`
    select from tracker_members m
    where org_id = (select org_id from tracker_pentests where id = ${pentest_id}) and user_id <> ${author.user_id}
      and ${pentest_id} in ${pentestsOfMember(sql, sql`m.org_id`, sql`m.user_id`)} limit 1`;
  if (colleague)
    throw new Refusal('forbidden', `You made the last edit of ${ref}, so a colleague must approve it`);
}

/** Call it after any edit that came with the same request. */
export async function setReview(
  sql: Sql,
  editor: Editor,
  id: number,
  review: Finding['review'],
): Promise<boolean> {
  const finding = await getFindingRow(sql, id);
  if (finding.review === review) return false;
  const approves = review === 'approved';
  if (approves) await requireSecondPerson(sql, editor, finding);
  return revise(sql, editor, id, { action: 'edit' }, (edit) =>
    edit.set({ review, approved_by: approves ? editor.author.username : null }),
  );
}
