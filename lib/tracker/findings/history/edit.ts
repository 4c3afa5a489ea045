import { inBatches, selectColumn } from '../../../db/batches.ts';
import { withoutIndex } from '../../../db/planner.ts';
import type { Fragment, Sql } from '../../../platform/db.ts';
import type { FindingRow } from '../row.ts';

/** The columns of an occurrence that a revision keeps. */
export const PLACE_COLUMNS = [
  'location',
  'position',
  'state',
  'retest_result',
  'note',
  'own_evidence',
  'answered',
  'accepted',
  'dismissed_with_finding',
  'proof_declined',
  'print_evidence',
  'unmasked_md5',
];

/** A place costs about twice as much to change as other rows, since its revision keeps both versions. */
export const PLACES_PER_BATCH = 1000;

export function placeSnapshot(sql: Sql, alias = 'o'): Fragment {
  return sql.unsafe(
    `jsonb_build_object(${PLACE_COLUMNS.map((column) => `'${column}', ${alias}.${column}`)})`,
  );
}

/** What the client's report shows of a snapshot. */
function deliveredPart(sql: Sql, side: 'before' | 'after'): Fragment {
  return sql`case when ${sql(side)} ->> 'state' in ('confirmed', 'fixed')
    then ${sql(side)} - '{answered,proof_declined}'::text[] end`;
}

/** An open revision. Every change to a finding or its places goes through it. */
export class FindingEdit {
  readonly sql: Sql;
  readonly revisionId: number;
  /** As it is now. */
  finding: FindingRow;
  /** The places that differ from the version before, and whether the client's report shows the difference. */
  readonly changedPlaces = new Map<number, boolean>();

  constructor(sql: Sql, revisionId: number, finding: FindingRow) {
    this.sql = sql;
    this.revisionId = revisionId;
    this.finding = finding;
  }

  async set(columns: Partial<FindingRow>): Promise<void> {
    const changed = Object.entries(columns).filter(
      ([name, value]) => value !== undefined && value !== this.finding[name as keyof FindingRow],
    );
    if (changed.length === 0) return;
    const { sql } = this;
    await sql`update tracker_findings set ${sql(Object.fromEntries(changed))} where id = ${this.finding.id}`;
    this.finding = { ...this.finding, ...Object.fromEntries(changed) };
  }

  /** The places `o` that match `chosen`. */
  placeIds(chosen: Fragment): Promise<number[]> {
    const { sql } = this;
    return selectColumn(
      sql,
      sql`select id from tracker_occurrences o where finding_id = ${this.finding.id} and ${chosen}`,
    );
  }

  /** Gives the number of places that `chosen` picked. */
  async setPlaces(chosen: Fragment, assignments: Fragment): Promise<number> {
    const ids = await this.placeIds(chosen);
    await this.setPlacesById(ids, assignments);
    return ids.length;
  }

  /** For places of this finding, in any number. Those that do not match `only` are left alone. */
  async setPlacesById(ids: number[], assignments: Fragment, only?: Fragment): Promise<void> {
    const { sql } = this;
    for (const batch of inBatches(ids, PLACES_PER_BATCH))
      await this.updatePlaces(sql`
        update tracker_occurrences o set ${assignments} where id = any(${batch}::bigint[]) and ${only ?? sql`true`}`);
  }

  /** `update` is an update of `tracker_occurrences o`, for one batch. */
  updatePlaces(update: Fragment): Promise<void> {
    const { sql } = this;
    // A subquery still sees the row as it was before the statement.
    return this.#record(sql`
      with changed as (
        ${update} returning o.id, ${placeSnapshot(sql)} as after,
          (select ${placeSnapshot(sql, 'earlier')} from tracker_occurrences earlier where earlier.id = o.id) as before)`);
  }

  /** `insertion` is an insert into `tracker_occurrences as o`, of one batch. The version before had none of these places. */
  addPlaces(insertion: Fragment): Promise<void> {
    const { sql } = this;
    return this.#record(sql`
      with added as (${insertion} returning id, ${placeSnapshot(sql)} as after),
      changed as (select *, after || '{"state": "removed", "note": null, "own_evidence": null}' as before from added)`);
  }

  /** `change` is a `with` clause whose table `changed` has each place's `id`, `before` and `after`. */
  async #record(change: Fragment): Promise<void> {
    const { sql, revisionId, changedPlaces } = this;
    const places = await sql<{ id: number; same: boolean; delivered: boolean }[]>`
      ${change}
      insert into tracker_revision_places (revision_id, occurrence_id, before, after)
      select ${revisionId}, id, before, after from changed where before <> after
      on conflict (revision_id, occurrence_id) do update set after = excluded.after
      returning occurrence_id as id, before = after as same,
        ${deliveredPart(sql, 'before')} is distinct from ${deliveredPart(sql, 'after')} as delivered`;
    for (const { id, delivered } of places) changedPlaces.set(id, delivered);
    const changedBack = places.filter(({ same }) => same).map(({ id }) => id);
    if (changedBack.length === 0) return;
    for (const id of changedBack) changedPlaces.delete(id);
    await sql`
      delete from tracker_revision_places
      where occurrence_id = any(${changedBack}::bigint[]) and ${withoutIndex(sql, 'revision_id')} = ${revisionId}`;
  }
}
