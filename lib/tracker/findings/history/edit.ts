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

export function placeSnapshot(sql: Sql): Fragment {
  const pairs = PLACE_COLUMNS.map((column) => sql`${column}::text, o.${sql(column)}`);
  return sql`jsonb_build_object(${sql`,`.join(pairs)})`;
}

/** An open revision. Every change to a finding or its places goes through it. */
export class FindingEdit {
  readonly sql: Sql;
  readonly revisionId: number;
  /** As it is now. */
  finding: FindingRow;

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

  /** Records the current state of the places `o` that match `chosen`, and returns their ids. */
  async remember(chosen: Fragment): Promise<number[]> {
    const { sql } = this;
    const [{ ids }] = await sql<[{ ids: number[] }]>`
      with chosen as (
        select id, ${placeSnapshot(sql)} as before from tracker_occurrences o
        where finding_id = ${this.finding.id} and ${chosen}
      ), kept as (
        insert into tracker_revision_places (revision_id, occurrence_id, before)
        select ${this.revisionId}, id, before from chosen on conflict do nothing)
      select coalesce(json_agg(id), '[]') as ids from chosen`;
    return ids;
  }

  /** Gives the number of places that `chosen` picked. */
  async setPlaces(chosen: Fragment, assignments: Fragment): Promise<number> {
    const ids = await this.remember(chosen);
    if (ids.length > 0)
      await this.sql`update tracker_occurrences o set ${assignments} where id = any(${ids}::bigint[])`;
    return ids.length;
  }

  /** `insertion` is an insert into `tracker_occurrences as o`. The version before had none of these places. */
  async addPlaces(insertion: Fragment): Promise<void> {
    const { sql } = this;
    await sql`
      with added as (${insertion} returning id, ${placeSnapshot(sql)} as snapshot)
      insert into tracker_revision_places (revision_id, occurrence_id, before)
      select ${this.revisionId}, id, snapshot || '{"state": "removed", "note": null, "own_evidence": null}' from added`;
  }
}
