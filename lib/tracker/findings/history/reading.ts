import type { z } from 'zod';
import type { Fragment, Sql } from '../../../platform/db.ts';
import { changesBetween, namesThatDiffer } from '../../fields/values.ts';
import { type listQuery, type Page, selectPage } from '../../operations/lists.ts';
import { type FindingVersion, VERSIONED } from '../row.ts';
import type { FieldChange, Revision } from './schemas.ts';

const MAX_PLACES_SHOWN = 100;

function sideOf(sql: Sql, side: string): Fragment {
  const fields = ['state', 'retest_result', 'note', 'own_evidence', 'print_evidence'].map(
    (name) => sql`${name}::text, ${sql(side)} -> ${name}::text`,
  );
  return sql`case when ${sql(side)} ->> 'state' <> 'removed'
    then jsonb_build_object(${sql`,`.join(fields)}, 'unmasked', ${sql(side)} ->> 'unmasked_md5' is not null) end`;
}

function changesOf(before: FindingVersion, changed: Partial<FindingVersion>): FieldChange[] {
  const { fields = before.fields } = changed;
  return VERSIONED.filter((field) => field in changed).flatMap((field) =>
    field === 'fields'
      ? changesBetween(before.fields, fields, namesThatDiffer(before.fields, fields))
      : { field, before: before[field], after: changed[field] },
  );
}

/** Newest first. */
export async function listRevisions(
  sql: Sql,
  findingId: number,
  query: z.output<typeof listQuery>,
): Promise<Page<Revision>> {
  const places = sql`from (
      select occurrence_id, after ->> 'location' as location, ${sideOf(sql, 'before')} as before, ${sideOf(sql, 'after')} as after,
        before ->> 'state' in ('confirmed', 'fixed') and not before -> 'accepted' @> (after -> 'accepted') as took_later_evidence
      from tracker_revision_places where revision_id = r.id) p
    where before is distinct from after or took_later_evidence`;
  const page = await selectPage<Omit<Revision, 'changes'> & { changed: Partial<FindingVersion> }>(
    sql,
    query,
    {
      columns: sql`
      id, finding_id, action, detail, user_id, username, key_id, key_name, accepted_by, created_at, version, changed,
      (select coalesce(json_agg(shown), '[]') from (select * ${places} order by occurrence_id limit ${MAX_PLACES_SHOWN}) shown) as places,
      (select count(*) ${places}) as places_total`,
      from: sql`tracker_revisions r`,
      where: [sql`finding_id = ${findingId}`],
      order: sql`id desc`,
    },
  );
  const items = page.items.map(({ changed, ...revision }) => ({
    ...revision,
    changes: changesOf(revision.version, changed),
  }));
  return { ...page, items };
}
