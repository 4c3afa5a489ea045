import { Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import { type Caller, mustPropose } from '../operations/caller.ts';
import { editorOf } from './author.ts';
import { revise } from './history/revise.ts';

/** Findings name an asset by its value, so a rename would otherwise break the link. */
export async function relinkFindings(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  from: string,
  to: string,
): Promise<void> {
  const oldTag = `asset:${from}`;
  // A tag cannot hold a comma.
  const newTag = to.includes(',') ? oldTag : `asset:${to}`;
  const findings = await sql<{ id: number; ref: string; own: boolean }[]>`
    select id, ref, status = 'draft' and created_key_id = ${caller.key?.id ?? null} as own from tracker_findings
    where pentest_id = ${pentestId} and (affected_asset = ${from} or ${oldTag} = any(string_to_array(tags, ',')))
    order by id`;
  const foreign = mustPropose(caller) && findings.find(({ own }) => !own);
  if (foreign)
    throw new Refusal(
      'forbidden',
      `Changing this value would change ${foreign.ref}, which needs a key issued with can_publish`,
    );
  for (const { id } of findings) {
    await revise(sql, editorOf(caller), id, { action: 'edit' }, (edit) => {
      const { affected_asset, tags } = edit.finding;
      return edit.set({
        affected_asset: affected_asset === from ? to : affected_asset,
        tags: tags
          .split(',')
          .map((tag) => (tag === oldTag ? newTag : tag))
          .join(','),
      });
    });
  }
}
