import { whenTaken } from '../../db/errors.ts';
import type { Sql } from '../../platform/db.ts';
import { locate } from '../hosts/locate.ts';
import { containsAnySpelling } from '../hosts/text-search.ts';
import type { Caller } from '../operations/caller.ts';
import { orderBy, type Page, type PageQuery, selectPage } from '../operations/lists.ts';
import { found } from '../operations/resources.ts';
import { refreshRanges } from '../scope/refresh.ts';
import { requireMayChangeScope } from '../scope/widening.ts';
import { parseRange } from '../values/addresses.ts';
import { extentOf, type RangeRow, rangeColumns, toRanges } from './range-rows.ts';
import type { HoldingQuery, IpRange, RangeChanges, RangeInput, RangeQuery, SavedRange } from './schemas.ts';

async function selectRanges(
  sql: Sql,
  pentestId: number,
  query: RangeQuery | HoldingQuery,
  { where, order }: Pick<PageQuery, 'where' | 'order'>,
): Promise<Page<IpRange>> {
  const page = await selectPage<RangeRow>(sql, query, {
    columns: rangeColumns(sql),
    from: sql`tracker_ip_ranges`,
    where: [sql`pentest_id = ${pentestId}`, ...where],
    order,
  });
  return { ...page, items: await toRanges(sql, page.items) };
}

export function listRanges(sql: Sql, pentestId: number, query: RangeQuery): Promise<Page<IpRange>> {
  const { q, scope, cidr, contains: address, sort } = query;
  const byAddress = [sql`first_address`, sql`last_address`];
  return selectRanges(sql, pentestId, query, {
    where: [
      q && containsAnySpelling(sql, q, [sql`cidr`, sql`label`, sql`notes`]),
      scope && sql`scope = any(${scope}::text[])`,
      cidr && sql`cidr = ${cidr}`,
      address && sql`${address}::inet between first_address and last_address`,
    ],
    order: orderBy(sql, sort, {
      cidr: byAddress,
      label: [sql`lower(label)`, ...byAddress],
      scope: [sql`scope`, ...byAddress],
      created_at: [sql`id`],
      id: [sql`id`],
    }),
  });
}

/** The ranges that hold an address or a URL at one, the innermost first. No range holds a name. */
export async function listHoldingRanges(
  sql: Sql,
  pentestId: number,
  query: HoldingQuery,
): Promise<Page<IpRange>> {
  const { address } = await locate(sql, pentestId, query);
  return selectRanges(sql, pentestId, query, {
    where: [sql`${address}::inet between first_address and last_address`],
    order: sql`first_address desc, last_address`,
  });
}

export async function getRange(sql: Sql, id: number): Promise<IpRange> {
  const rows = await sql<RangeRow[]>`select ${rangeColumns(sql)} from tracker_ip_ranges where id = ${id}`;
  return found(await toRanges(sql, rows), 'range', id);
}

function whenDeclared(cidr: string): (error: unknown) => never {
  return whenTaken(`The range ${cidr} is already declared`);
}

async function saved(sql: Sql, row: RangeRow, warning: string | undefined): Promise<SavedRange> {
  const [range] = (await toRanges(sql, [row])) as [IpRange];
  return warning ? { ...range, warnings: [warning] } : range;
}

export async function declareRange(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  { cidr: typed, ...input }: RangeInput,
): Promise<SavedRange> {
  requireMayChangeScope(caller, 'undecided', input.scope ?? 'undecided');
  const [row] = await sql<[RangeRow]>`
    insert into tracker_ip_ranges ${sql({ ...input, ...extentOf(typed.cidr), pentest_id: pentestId })}
    returning ${rangeColumns(sql)}`.catch(whenDeclared(typed.cidr));
  if (row.scope !== 'undecided') await refreshRanges(sql, pentestId, [parseRange(row.cidr)]);
  return saved(sql, row, typed.warning);
}

export async function changeRange(
  sql: Sql,
  caller: Caller,
  id: number,
  { cidr: typed, ...changes }: RangeChanges,
): Promise<SavedRange> {
  const before = await getRange(sql, id);
  const { cidr, scope } = { ...before, ...changes, ...typed };
  if (cidr === before.cidr) {
    requireMayChangeScope(caller, before.scope, scope);
  } else {
    // For permissions, a new extent deletes one marking and creates another.
    requireMayChangeScope(caller, before.scope, 'undecided');
    requireMayChangeScope(caller, 'undecided', scope);
  }
  const [row] = await sql<[RangeRow]>`
    update tracker_ip_ranges set ${sql({ ...changes, ...extentOf(cidr) })} where id = ${id}
    returning ${rangeColumns(sql)}`.catch(whenDeclared(cidr));
  if (cidr !== before.cidr || scope !== before.scope) {
    await refreshRanges(sql, row.pentest_id, [before.cidr, cidr].map(parseRange));
  }
  return saved(sql, row, typed?.warning);
}

export async function removeRange(sql: Sql, caller: Caller, id: number): Promise<void> {
  const { pentest_id, cidr, scope } = await getRange(sql, id);
  requireMayChangeScope(caller, scope, 'undecided');
  await sql`delete from tracker_ip_ranges where id = ${id}`;
  if (scope !== 'undecided') await refreshRanges(sql, pentest_id, [parseRange(cidr)]);
}
