import type { Sql } from '../../../platform/db.ts';
import { hostOf } from '../../values/asset-value.ts';
import { type Editor, userIdsOf } from '../author.ts';
import { type FindingRow, type FindingVersion, pickFields, VERSIONED } from '../row.ts';
import { deriveStatus } from '../status-rules.ts';
import { leadingLocation, type Places, placesOf } from './derived-fields.ts';
import { changedFields, countsAsEdit, type RevisionCause, revise } from './revise.ts';

/** New values for fields that nobody typed. */
export interface Rewrite {
  before: FindingRow;
  columns: Partial<Omit<FindingVersion, 'status'>>;
  cause: Pick<RevisionCause, 'action' | 'detail' | 'import_id'>;
}

interface Standing extends Places {
  location: string | null;
  unmasked: boolean;
}

/** In the order of the rewrites. */
function readStandings(sql: Sql, rewrites: Rewrite[]): Promise<Standing[]> {
  const findings = rewrites.map(({ before, columns }, at) => {
    const { id, status, affected_asset } = { ...before, ...columns };
    return { at, id, status, affected_asset };
  });
  return sql<Standing[]>`
    select places.*, ${leadingLocation(sql, sql`f.affected_asset`)} as location,
      (select unmasked_reproduction_md5 is not null from tracker_findings where id = f.id)
        or (select count(*) > 0 from tracker_occurrences where finding_id = f.id and unmasked_md5 is not null) as unmasked
    from json_to_recordset(${JSON.stringify(findings)}::text::json) as f (at int, id bigint, status text, affected_asset text),
      lateral ${placesOf(sql)} places
    order by at`;
}

/** What is stored for a finding whose places stay as they are, or nothing if it does not change. */
function revisionOf(
  editor: Editor,
  { before, columns, cause }: Rewrite,
  standing: Standing,
): object | undefined {
  const after = { ...before, ...columns, ...deriveStatus(before, standing.outcomes) };
  if (!standing.implicit && before.scanner_fields.includes('affected_asset'))
    after.affected_asset = hostOf(standing.location ?? '') ?? null;
  const fields = changedFields(before, after);
  if (fields.length === 0 && cause.detail === undefined) return undefined;
  if (countsAsEdit(cause, fields, false)) {
    after.editors = userIdsOf(editor);
    if (after.review === 'approved') Object.assign(after, { review: 'in_review', approved_by: null });
  }
  const { id, pentest_id, editors, approved_by } = after;
  const changed = pickFields(after, changedFields(before, after));
  return { ...cause, id, pentest_id, editors, approved_by, changed, version: pickFields(before, VERSIONED) };
}

async function storeRevisions(sql: Sql, { author, acceptedBy }: Editor, revisions: object[]): Promise<void> {
  const fields = sql.unsafe(VERSIONED.map((field) => `"${field}"`).join());
  await sql`
    with given as (
      select * from json_to_recordset(${JSON.stringify(revisions)}::text::json) as n (
        id bigint, pentest_id bigint, action text, detail text, import_id bigint, version jsonb, changed jsonb,
        editors bigint[], approved_by text)
    ), kept as (
      insert into tracker_revisions (
        pentest_id, finding_id, action, detail, import_id, version, changed, user_id, username, key_id, key_name, accepted_by)
      select pentest_id, id, action, detail, import_id, version, changed,
        ${author.user_id}, ${author.username}, ${author.key_id}, ${author.key_name}, ${acceptedBy?.username ?? null}
      from given)
    update tracker_findings f set (${fields}) = (select ${fields} from jsonb_populate_record(f, given.changed)),
      editors = given.editors, approved_by = given.approved_by,
      updated_at = clock_timestamp(), updated_by = ${author.username}, updated_by_key = ${author.key_name}
    from given where f.id = given.id`;
}

/**
 * Does what `revise` does, for one batch of different findings in a few statements. Those whose places or
 * masks may change too go through `revise` itself. Gives the ids of the findings that changed.
 */
export async function reviseMany(sql: Sql, editor: Editor, rewrites: Rewrite[]): Promise<Set<number>> {
  const changed = new Set<number>();
  if (rewrites.length === 0) return changed;
  const revisions: object[] = [];
  for (const [at, standing] of (await readStandings(sql, rewrites)).entries()) {
    const rewrite = rewrites[at] as Rewrite;
    const { before, columns, cause } = rewrite;
    if (!standing.any || (standing.implicit && standing.listed) || standing.unmasked) {
      if (await revise(sql, editor, before.id, cause, (edit) => edit.set(columns))) changed.add(before.id);
      continue;
    }
    const revision = revisionOf(editor, rewrite, standing);
    if (!revision) continue;
    revisions.push(revision);
    changed.add(before.id);
  }
  if (revisions.length > 0) await storeRevisions(sql, editor, revisions);
  return changed;
}
