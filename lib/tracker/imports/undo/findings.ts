import { groupBy } from '../../../core/grouping.ts';
import { inBatches } from '../../../db/batches.ts';
import { plannerFence } from '../../../db/planner.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import { leadingLocation } from '../../findings/history/derived-fields.ts';
import { type Rewrite, reviseMany } from '../../findings/history/revise-many.ts';
import { outranks, worstRating } from '../../findings/rating.ts';
import { type FindingRow, findingRowColumns, pickFields } from '../../findings/row.ts';
import { hostOf } from '../../values/asset-value.ts';
import { RULE_TEXTS, type RuleText } from '../write/rules.ts';
import { readMerges, retraceMerge } from './merges.ts';
import { inSight, keep, type Undo } from './outcome.ts';
import { type Affected, undoPlaces } from './places.ts';

const FINDINGS_PER_BATCH = 200;
const UNDONE = 'An import was undone, and its places and evidence were removed';

interface Assessed extends FindingRow {
  /** Why it would stay without any place, or null. */
  reason: string | null;
  has_places: boolean;
  first_location: string | null;
}

/**
 * Leaves out the place that only stands for the affected asset, and those that a split took away. A finding that
 * was merged on into another counts these too, since a later undo finds the other's copies through them.
 */
function hasPlaces(sql: Sql, mergedIds: number[]): Fragment {
  return sql`exists (
    select from tracker_occurrences o where finding_id = f.id and (
      location is not null and (state <> 'removed' or by_hand or f.id = any(${mergedIds}::bigint[]))
      or coalesce(note, own_evidence) is not null
      or exists (select from tracker_results where occurrence_id = o.id ${plannerFence(sql)})) ${plannerFence(sql)})`;
}

function assess({ sql }: Undo, ids: number[], merged: Set<number>): Promise<Assessed[]> {
  const has = (table: string): Fragment =>
    sql`exists (select from ${sql(table)} where finding_id = f.id ${plannerFence(sql)})`;
  const mergedIds = ids.filter((id) => merged.has(id));
  return sql<Assessed[]>`
    select ${findingRowColumns(sql)}, ${hasPlaces(sql, mergedIds)} as has_places,
      ${leadingLocation(sql, sql`null`)} as first_location, case
      when written then 'a person has written in it'
      when ${has('tracker_attachments')} then 'it has attachments'
      when ${has('tracker_comments')} then 'it has comments'
      when exists (select from tracker_edges where from_type = 'finding' and from_id = f.id ${plannerFence(sql)})
        or exists (select from tracker_edges where to_type = 'finding' and to_id = f.id ${plannerFence(sql)}) then 'it has edges in the graph'
      when status not in ('draft', 'false_positive') and deleted_at is null then 'a person has accepted it' end as reason
    from tracker_findings f where id = any(${ids}::bigint[]) order by id`;
}

/** What the remaining imports said of each finding's rules, its own rule first. */
async function readRuleTexts({ sql }: Undo, ids: number[]): Promise<Map<number, { fields: RuleText }[]>> {
  const texts = await sql<{ finding_id: number; fields: RuleText }[]>`
    select finding_id, fields
    from tracker_finding_rules r, lateral (select * from tracker_rule_texts where rule_id = r.id ${plannerFence(sql)}) t
    where r.finding_id = any(${ids}::bigint[]) order by origin_id <> finding_id, t.id`;
  return groupBy(texts, 'finding_id');
}

/** Rebuilds a draft from the remaining imports, except for the fields that a person has written. */
function rebuiltDraft(draft: Assessed, texts: RuleText[]): Rewrite['columns'] {
  const { scanner_fields: own, first_location } = draft;
  const asset = own.includes('affected_asset') && { affected_asset: hostOf(first_location ?? '') ?? null };
  const [first] = texts;
  if (!first) return { ...asset };
  const fields = RULE_TEXTS.filter((field) => own.includes(field) && field in first);
  const rating = own.includes('severity') && worstRating(texts, outranks);
  return { ...asset, ...pickFields({ ...draft, ...first }, fields), ...rating };
}

/** Earlier versions must not name a host that only the import brought, or restoring one would print it. */
async function forgetHosts({ sql }: Undo, affected: Affected[]): Promise<void> {
  const lost = affected.flatMap(({ id, hosts }) =>
    hosts.length > 0 ? { id, hosts: [...new Set(hosts)] } : [],
  );
  if (lost.length === 0) return;
  for (const column of ['version', 'changed'])
    await sql`
      update tracker_revisions r set ${sql(column)} = ${sql(column)}
        || jsonb_build_object('affected_asset', (select affected_asset from tracker_findings where id = r.finding_id))
      where id = any(array(
        select naming.id from json_to_recordset(${JSON.stringify(lost)}::text::json) as lost (id bigint, hosts text[]), lateral (
          select id, ${sql(column)} ->> 'affected_asset' as host from tracker_revisions where finding_id = lost.id ${plannerFence(sql)}) naming
        where host = any(hosts)
          and not exists (select from tracker_occurrences o where finding_id = lost.id and o.host = naming.host ${plannerFence(sql)})))`;
}

async function rewrite(undo: Undo, findings: Assessed[], affected: Map<number, Affected>): Promise<void> {
  const { sql, author } = undo;
  const draftIds = findings.filter(({ status }) => status === 'draft').map(({ id }) => id);
  const texts = await readRuleTexts(undo, draftIds);
  const rewrites = findings.map((before): Rewrite => {
    const said = texts.get(before.id)?.map(({ fields }) => fields) ?? [];
    const detail = affected.get(before.id)?.showed ? UNDONE : undefined;
    return {
      before,
      columns: before.status === 'draft' ? rebuiltDraft(before, said) : {},
      cause: { action: 'undo', detail },
    };
  });
  const revised = await reviseMany(sql, { author }, rewrites);
  await sql`
    update tracker_findings set updated_at = clock_timestamp()
    where id = any(${draftIds.filter((id) => !revised.has(id))}::bigint[])`;
  await forgetHosts(
    undo,
    findings.map(({ id }) => affected.get(id) as Affected),
  );
}

export async function undoFindings(undo: Undo): Promise<void> {
  const { sql, importId, pentestId, result } = undo;
  const merges = await readMerges(undo);
  for (const merge of merges) await retraceMerge(undo, merge);
  const merged = new Set(merges.flatMap(({ sources }) => sources));
  const affected = await undoPlaces(undo);
  await sql`delete from tracker_rule_texts where import_id = ${importId}`;

  const leaves = ({ reason, has_places }: Assessed): boolean => reason === null && !has_places;
  for (const ids of inBatches(
    [...affected.keys()].sort((a, b) => a - b),
    FINDINGS_PER_BATCH,
  )) {
    const findings = await assess(undo, ids, merged);
    const [leaving, staying] = [findings.filter(leaves), findings.filter((finding) => !leaves(finding))];
    await sql`delete from tracker_findings where id = any(${leaving.map(({ id }) => id)}::bigint[])`;
    result.removed.findings += inSight(undo, leaving).length;
    await rewrite(undo, staying, affected);

    for (const { id, pentest_id, ref, title, reason, has_places } of staying) {
      const name = `${ref} ${title}`;
      if (reason && (affected.get(id)?.showed || !has_places))
        keep(undo, [{ type: 'finding', id, pentest_id, finding_id: null, asset_id: null, name, reason }]);
      else if (pentest_id === pentestId) result.restored.findings++;
    }
  }
}
