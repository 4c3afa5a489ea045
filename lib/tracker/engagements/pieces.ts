// What a long change of the tracker holds on the embedded database, and when it may be left unfinished.
import { selectColumn } from '../../db/batches.ts';
import {
  type Area,
  claim,
  type Meanwhile,
  type PauseRule,
  type Splitting,
  type Write,
} from '../../db/pieces.ts';
import type { Sql } from '../../platform/db.ts';
import { sweepsHeld } from '../files/lifecycle.ts';
import { engagementTables } from './tables.ts';

export function orgArea(orgId: number): Area {
  return `tracker/${orgId}/`;
}

export function engagementAreas(orgId: number, ids: number[]): Area[] {
  return ids.map((id) => `${orgArea(orgId)}${id}/`);
}

/** Which engagements there are, under which codes, and who belongs to the organization. */
export function rosterArea(orgId: number): Area {
  return `${orgArea(orgId)}roster/`;
}

/** The rest of what engagements share. Only a change that holds the whole organization holds this. */
export function commonArea(orgId: number): Area {
  return `${orgArea(orgId)}common/`;
}

export interface LongChange {
  orgId: number;
  /** None, if it holds the whole organization or makes an engagement from nothing. */
  pentestIds: number[];
  /** It makes an engagement, and holds the roster. */
  creates?: boolean;
  /** The tasks that it writes are none that the scan worker would start or renew. */
  leavesLiveTasks?: boolean;
  isLarge?: boolean;
  /** It may be the way to make room on a full disk. */
  deletes?: boolean;
}

const PENTESTS = 'tracker_pentests';
const TASKS = 'tracker_scan_tasks';
const LOOSE_FILES = 'tracker_loose_files';
const CONTENTS = Object.keys(engagementTables)
  .map((name) => `tracker_${name}`)
  .filter((table) => table !== PENTESTS);
/** Every engagement may read these. */
const COMMON = ['tracker_custom_fields', 'tracker_library_entries', 'tracker_report_templates'];

/** These engagements, and all that a chain of retests and edges joins to them, since a graph walk follows it. */
async function withRelatives(sql: Sql, ids: number[]): Promise<number[]> {
  const rows = await sql<{ id: number }[]>`
    with recursive links (one, other) as materialized (
      select id, retest_of from tracker_pentests where retest_of is not null
      union select pentest_id, to_pentest_id from tracker_edges where pentest_id <> to_pentest_id),
    joined as (
      select id from tracker_pentests where id = any(${ids}::bigint[])
      union select case when one = id then other else one end from joined join links on id in (one, other))
    select id from joined`;
  return rows.map(({ id }) => id);
}

/** What a list of engagements could show of these. */
async function shownOf(sql: Sql, ids: number[]): Promise<string> {
  const [{ shown }] = await sql<[{ shown: string }]>`
    select md5(string_agg((to_jsonb(p) - 'last_finding_number' - 'last_result_number')::text, '' order by id)) as shown
    from tracker_pentests p where id = any(${ids}::bigint[])`;
  return shown;
}

/** Between pieces a new engagement belongs to no organization, so nothing lists or finds it. */
function setAside(orgId: number, lastId: number): Meanwhile {
  return {
    make: (sql) =>
      sql`update tracker_pentests set org_id = -org_id where org_id = ${orgId} and id > ${lastId}`,
    takeBack: (sql) => sql`update tracker_pentests set org_id = -org_id where org_id = ${-orgId}`,
  };
}

/** Others write to the remaining tables without the engagement's lock, so those rows could not be put back. */
function canBeUndone({ table, operation }: Write, { creates, leavesLiveTasks }: LongChange): boolean {
  if (table === PENTESTS) return operation === 'UPDATE' || (operation === 'INSERT' && creates === true);
  if (table === 'tracker_pentest_members') return creates === true;
  if (table === TASKS) return leavesLiveTasks === true;
  return table === LOOSE_FILES || CONTENTS.includes(table) || COMMON.includes(table);
}

async function startInPieces(first: Sql, change: LongChange): Promise<PauseRule> {
  const { orgId, pentestIds, creates } = change;
  const held = await withRelatives(first, pentestIds);
  claim(first, engagementAreas(orgId, held));
  const shown = await shownOf(first, held);
  const [{ lastId }] = await first<[{ lastId: number }]>`
    select coalesce(max(id), 0) as "lastId" from tracker_pentests`;
  const sweeps = sweepsHeld();

  return async (written, sql) => {
    if (!written.every((write) => canBeUndone(write, change))) return undefined;
    const tables = written.map(({ table }) => table);
    const hidden = tables.filter((table) => CONTENTS.includes(table) || COMMON.includes(table));
    if (tables.includes(PENTESTS)) {
      if (held.length === 0 && !creates) hidden.push(PENTESTS);
      else if ((await shownOf(sql, held)) !== shown) return undefined;
    }
    if (tables.some((table) => COMMON.includes(table))) claim(sql, [orgArea(orgId)]);
    if (creates) {
      // A filter of the audit log can name an engagement that nothing finds.
      const made = sql`select id from tracker_pentests where org_id = ${orgId} and id > ${lastId}`;
      claim(sql, engagementAreas(orgId, await selectColumn(sql, made)));
    }
    const dropsFiles = written.some(
      ({ table, operation }) => table === LOOSE_FILES && operation === 'INSERT',
    );
    return {
      hidden,
      meanwhile: [...(creates ? [setAside(orgId, lastId)] : []), ...(dropsFiles ? [sweeps] : [])],
    };
  };
}

export function splitting(change: LongChange): Splitting {
  return {
    isLarge: change.isLarge ?? false,
    needsRoom: !change.deletes,
    start: (sql) => startInPieces(sql, change),
  };
}
