import { Refusal } from '../../core/refusal.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { contains, orderBy, type Page, selectPage } from '../operations/lists.ts';
import { found } from '../operations/resources.ts';
import type { Phase, PhaseChanges, PhaseInput, PhaseQuery } from './schemas.ts';

const MAX_PHASES = 100;

const USUAL_PHASES = [
  'Scoping',
  'Reconnaissance',
  'Enumeration',
  'Vulnerability analysis',
  'Exploitation',
  'Post-exploitation',
  'Reporting',
];

function phaseColumns(sql: Sql): Fragment {
  return sql`id, name, position, status, notes`;
}

export async function addUsualPhases(sql: Sql, pentestId: number): Promise<void> {
  await sql`
    insert into tracker_phases (pentest_id, name, position)
    select ${pentestId}, name, place from unnest(${USUAL_PHASES}::text[]) with ordinality usual (name, place)`;
}

export function allPhases(sql: Sql, pentestId: number): Promise<Phase[]> {
  return sql<Phase[]>`
    select ${phaseColumns(sql)} from tracker_phases where pentest_id = ${pentestId} order by position`;
}

export function listPhases(sql: Sql, pentestId: number, query: PhaseQuery): Promise<Page<Phase>> {
  const { q, status, sort } = query;
  return selectPage(sql, query, {
    columns: phaseColumns(sql),
    from: sql`tracker_phases`,
    where: [
      sql`pentest_id = ${pentestId}`,
      q && contains(sql, q, [sql`name`, sql`notes`]),
      status && sql`status = any(${status}::text[])`,
    ],
    order: orderBy(sql, sort, {
      position: [sql`position`, sql`id`],
      name: [sql`lower(name)`, sql`id`],
      id: [sql`id`],
    }),
  });
}

/** Frees the position `to`, if it is taken, by moving the phases in between one step towards `from`. */
async function makeRoom(sql: Sql, pentestId: number, from: number, to: number): Promise<void> {
  await sql`
    update tracker_phases set position = position + ${Math.sign(from - to)}
    where pentest_id = ${pentestId} and position between ${Math.min(from, to)} and ${Math.max(from, to)}
      and position <> ${from}
      and exists (select from tracker_phases where pentest_id = ${pentestId} and position = ${to})`;
}

export async function createPhase(sql: Sql, pentestId: number, input: PhaseInput): Promise<Phase> {
  const [{ total, end }] = await sql<[{ total: number; end: number }]>`
    select count(*) as total, coalesce(max(position), 0) + 1 as end
    from tracker_phases where pentest_id = ${pentestId}`;
  if (total >= MAX_PHASES) throw new Refusal('conflict', `An engagement has at most ${MAX_PHASES} phases`);
  const position = input.position ?? end;
  await makeRoom(sql, pentestId, end, position);
  const [phase] = await sql<[Phase]>`
    insert into tracker_phases ${sql({ ...input, position, pentest_id: pentestId })}
    returning ${phaseColumns(sql)}`;
  return phase;
}

export async function getPhase(sql: Sql, id: number): Promise<Phase> {
  const rows = await sql<Phase[]>`select ${phaseColumns(sql)} from tracker_phases where id = ${id}`;
  return found(rows, 'phase', id);
}

export async function updatePhase(
  sql: Sql,
  pentestId: number,
  id: number,
  changes: PhaseChanges,
): Promise<Phase> {
  const phase = await getPhase(sql, id);
  if (Object.keys(changes).length === 0) return phase;
  if (changes.position !== undefined) await makeRoom(sql, pentestId, phase.position, changes.position);
  await sql`update tracker_phases set ${sql(changes)} where id = ${id}`;
  return { ...phase, ...changes };
}

export async function deletePhase(sql: Sql, pentestId: number, id: number): Promise<void> {
  await sql`
    with removed as (delete from tracker_phases where id = ${id} returning position)
    update tracker_phases set position = position - 1
    where pentest_id = ${pentestId} and position > (select position from removed)`;
}
