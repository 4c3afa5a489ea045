import { quote, Refusal } from '../../core/refusal.ts';
import { whenTaken } from '../../db/errors.ts';
import type { Seen } from '../../formats/input/seen.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { checkedValues } from '../fields/checking.ts';
import { orgOf } from '../fields/definitions.ts';
import { filterConditions, valuesText } from '../fields/filter.ts';
import { requireValuesSeen } from '../fields/seen.ts';
import { withChanges } from '../fields/values.ts';
import type { Caller } from '../operations/caller.ts';
import { contains, orderBy, type Page, selectPage } from '../operations/lists.ts';
import type { Pentest } from '../operations/pentest.ts';
import { found } from '../operations/resources.ts';
import { visiblePentests } from '../operations/visibility.ts';
import { addUsualPhases } from '../phases/service.ts';
import type { PentestChanges, PentestInput, PentestQuery } from './schemas.ts';

function listedColumns(sql: Sql): Fragment {
  return sql`
    id, code, name, client, description, status, starts_on, ends_on, time_zone,
    scan_windows, scans_paused, excluded_ports, review_required, restricted, fields, retest_of,
    created_at, updated_at`;
}

function pentestColumns(sql: Sql): Fragment {
  return sql`${listedColumns(sql)}, executive_summary`;
}

export async function getPentest(sql: Sql, id: number): Promise<Pentest> {
  return found(
    await sql<Pentest[]>`select ${pentestColumns(sql)} from tracker_pentests where id = ${id}`,
    'pentest',
    id,
  );
}

export async function listPentests(sql: Sql, caller: Caller, query: PentestQuery): Promise<Page<Pentest>> {
  const { q, status, code, field, sort } = query;
  return selectPage(sql, query, {
    columns: listedColumns(sql),
    from: sql`tracker_pentests`,
    where: [
      sql`id in ${visiblePentests(sql, caller)}`,
      q && contains(sql, q, [sql`name`, sql`code`, sql`client`, sql`description`, valuesText(sql)]),
      status && sql`status = any(${status}::text[])`,
      code && sql`code = ${code}`,
      ...(field ? await filterConditions(sql, caller.org.id, 'engagement', field) : []),
    ],
    order: orderBy(sql, sort, {
      created_at: [sql`id`],
      updated_at: [sql`updated_at`, sql`id`],
      name: [sql`lower(name)`, sql`id`],
      code: [sql`code`, sql`id`],
      id: [sql`id`],
    }),
  });
}

/** The client's first word in capitals. Not for a restricted engagement, whose code a clash can give away. */
function codeStem({ client, name, restricted }: PentestInput): string {
  if (restricted) return 'PT';
  const letters = `${client ?? ''} ${name}`.normalize('NFKD').replace(/\p{M}/gu, '').toUpperCase();
  return /[A-Z][A-Z0-9]{0,11}/.exec(letters)?.[0] ?? 'PT';
}

/** The stem, with a number if it is taken: ACME, ACME-2. */
export async function freeCode(sql: Sql, orgId: number, stem: string): Promise<string> {
  const rows = await sql<{ code: string }[]>`
    select code from tracker_pentests where org_id = ${orgId} and starts_with(code, ${stem})`;
  const taken = new Set(rows.map((row) => row.code));
  let code = stem;
  for (let number = 2; taken.has(code); number++) code = `${stem}-${number}`;
  return code;
}

function requireDatesInOrder({ starts_on, ends_on }: Pick<PentestChanges, 'starts_on' | 'ends_on'>): void {
  if (starts_on && ends_on && ends_on < starts_on) {
    throw new Refusal('invalid', `ends_on (${ends_on}) must not be before starts_on (${starts_on})`);
  }
}

function whenCodeTaken(code: string): (error: unknown) => never {
  return whenTaken(`The code ${quote(code)} is taken by another engagement`);
}

export async function createPentest(sql: Sql, orgId: number, input: PentestInput): Promise<Pentest> {
  requireDatesInOrder(input);
  const code = input.code ?? (await freeCode(sql, orgId, codeStem(input)));
  const fields = withChanges({}, await checkedValues(sql, orgId, 'engagement', input.fields));
  const [pentest] = await sql<[Pentest]>`
    insert into tracker_pentests ${sql({ ...input, code, fields, org_id: orgId })}
    returning ${pentestColumns(sql)}`.catch(whenCodeTaken(code));
  await addUsualPhases(sql, pentest.id);
  return pentest;
}

export async function updatePentest(
  sql: Sql,
  pentest: Pentest,
  changes: PentestChanges,
  seen?: Seen,
): Promise<Pentest> {
  const values = await checkedValues(sql, orgOf(sql, pentest.id), 'engagement', changes.fields);
  if (seen) requireValuesSeen(seen, pentest, { ...changes, fields: values });
  const fields = Object.keys(changes);
  if (pentest.status === 'archived' && fields.some((field) => field !== 'status' && field !== 'restricted')) {
    throw new Refusal('conflict', `Engagement ${pentest.code} is archived; only its status can change`);
  }
  if (fields.length === 0) return pentest;
  requireDatesInOrder({ ...pentest, ...changes });
  const [updated] = await sql<[Pentest]>`
    update tracker_pentests set ${sql({ ...changes, fields: withChanges(pentest.fields, values) })},
      updated_at = clock_timestamp() where id = ${pentest.id}
    returning ${pentestColumns(sql)}`.catch(whenCodeTaken(changes.code ?? pentest.code));
  return updated;
}
