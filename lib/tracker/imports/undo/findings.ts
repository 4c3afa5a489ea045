import { plannerFence } from '../../../db/planner.ts';
import type { Fragment } from '../../../platform/db.ts';
import { updateAffectedAsset } from '../../findings/history/derived-fields.ts';
import type { FindingEdit } from '../../findings/history/edit.ts';
import { revise } from '../../findings/history/revise.ts';
import { outranks, worstRating } from '../../findings/rating.ts';
import { type FindingRow, pickFields } from '../../findings/row.ts';
import { RULE_TEXTS, type RuleText } from '../write/rules.ts';
import { inSight, keep, type Undo } from './outcome.ts';
import { type Affected, undoPlaces } from './places.ts';

interface Assessed extends Pick<FindingRow, 'id' | 'pentest_id' | 'ref' | 'title' | 'status'> {
  /** Why it would stay without any place, or null. */
  reason: string | null;
  has_places: boolean;
}

function assess({ sql }: Undo, ids: number[]): Promise<Assessed[]> {
  const has = (table: string): Fragment =>
    sql`exists (select from ${sql(table)} where finding_id = f.id ${plannerFence(sql)})`;
  return sql<Assessed[]>`
    select id, pentest_id, ref, title, status, ${has('tracker_occurrences')} as has_places, case
      when written then 'a person has written in it'
      when ${has('tracker_attachments')} then 'it has attachments'
      when ${has('tracker_comments')} then 'it has comments'
      when exists (select from tracker_edges where from_type = 'finding' and from_id = f.id ${plannerFence(sql)})
        or exists (select from tracker_edges where to_type = 'finding' and to_id = f.id ${plannerFence(sql)}) then 'it has edges in the graph'
      when status not in ('draft', 'false_positive') and deleted_at is null then 'a person has accepted it' end as reason
    from tracker_findings f where id = any(${ids}::bigint[]) order by id`;
}

/** Rebuilds a draft from the remaining imports, except for the fields that a person has written. */
async function rewriteDraft(edit: FindingEdit): Promise<void> {
  const { sql, finding } = edit;
  const texts = await sql<{ fields: RuleText }[]>`
    select fields from tracker_finding_rules r, lateral (select * from tracker_rule_texts where rule_id = r.id ${plannerFence(sql)}) t
    where r.finding_id = ${finding.id} order by origin_id <> finding_id, t.id`;
  const [first] = texts;
  if (!first) return;
  const fields = RULE_TEXTS.filter(
    (field) => finding.scanner_fields.includes(field) && field in first.fields,
  );
  await edit.set(pickFields({ ...finding, ...first.fields }, fields));
  if (finding.scanner_fields.includes('severity'))
    await edit.set(
      worstRating(
        texts.map((text) => text.fields),
        outranks,
      ),
    );
}

/** Earlier versions must not name a host that only the import brought, or restoring one would print it. */
async function forgetHosts({ sql }: Undo, { id, hosts }: Affected): Promise<void> {
  for (const column of ['version', 'changed'])
    await sql`
      update tracker_revisions r set ${sql(column)} = ${sql(column)} || jsonb_build_object('affected_asset', f.affected_asset)
      from tracker_findings f
      where f.id = ${id} and r.finding_id = ${id} and ${sql(column)} ->> 'affected_asset' = any(${[...new Set(hosts)]}::text[])
        and not exists (
          select from tracker_occurrences where finding_id = ${id} and host = r.${sql(column)} ->> 'affected_asset')`;
}

export async function undoFindings(undo: Undo): Promise<void> {
  const { sql, importId, pentestId, author, result } = undo;
  const affected = new Map((await undoPlaces(undo)).map((finding) => [finding.id, finding]));
  await sql`delete from tracker_rule_texts where import_id = ${importId}`;

  const findings = await assess(undo, [...affected.keys()]);
  const leaves = ({ reason, has_places }: Assessed): boolean => reason === null && !has_places;
  await sql`delete from tracker_findings where id = any(${findings.filter(leaves).map(({ id }) => id)}::bigint[])`;
  result.removed.findings += inSight(undo, findings.filter(leaves)).length;
  await sql`
    update tracker_findings set updated_at = clock_timestamp() where id = any(${[...affected.keys()]}::bigint[]) and status = 'draft'`;

  for (const { id, pentest_id, ref, title, status, reason, has_places } of findings.filter(
    (finding) => !leaves(finding),
  )) {
    const lost = affected.get(id) as Affected;
    const detail = lost.showed ? 'An import was undone, and its places and evidence were removed' : undefined;
    await revise(sql, { author }, id, { action: 'undo', detail }, async (edit) => {
      if (status !== 'draft') return;
      await rewriteDraft(edit);
      await updateAffectedAsset(edit, true);
    });
    await forgetHosts(undo, lost);
    if (reason && (lost.showed || !has_places))
      keep(undo, [
        {
          type: 'finding',
          id,
          pentest_id,
          finding_id: null,
          asset_id: null,
          name: `${ref} ${title}`,
          reason,
        },
      ]);
    else if (pentest_id === pentestId) result.restored.findings++;
  }
}
