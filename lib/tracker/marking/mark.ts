import { quote, Refusal } from '../../core/refusal.ts';
import { collectBatches, inBatches } from '../../db/batches.ts';
import { plannerFence } from '../../db/planner.ts';
import type { Sql } from '../../platform/db.ts';
import type { Asset } from '../assets/schemas.ts';
import { assetColumns } from '../assets/service.ts';
import type { Caller } from '../operations/caller.ts';
import { OUT_OF_SCOPE, type Scope } from '../scope/decision.ts';
import { loadKeptOut } from '../scope/kept-out.ts';
import { nextScopeTurn, overrides } from '../scope/marking-order.ts';
import { isRangeValue } from '../scope/reading/value.ts';
import { refreshRanges, refreshScope } from '../scope/refresh.ts';
import { requireMayChangeScope } from '../scope/widening.ts';
import { parseRange } from '../values/addresses.ts';
import { extentOf, type RangeRow, rangeColumns, toRanges } from './range-rows.ts';
import { readWanted, type Wanted } from './requested-values.ts';
import type { BulkMarked, BulkMarkInput, ListInput, MarkInput } from './schemas.ts';

interface Marking {
  sql: Sql;
  caller: Caller;
  pentestId: number;
  scope: Scope;
  /** The request names a single value. Only such a request can lift an exclusion. */
  isNamed: boolean;
  result: BulkMarked;
}

function nothingMarked(): BulkMarked {
  return { created: 0, updated: 0, items: [], ranges: [], passed_over: [], warnings: [] };
}

/** Whether to mark a value. Checks and counts the change, or adds the value to `passed_over`. */
function admit(marking: Marking, value: string, before: Scope | undefined, whyKeptOut?: string): boolean {
  const { caller, scope, isNamed, result } = marking;
  const why = before === 'out_of_scope' ? OUT_OF_SCOPE : whyKeptOut;
  if (why && scope !== 'out_of_scope' && !isNamed) {
    result.passed_over.push({ value, reason: `${value} ${why}` });
    return false;
  }
  requireMayChangeScope(caller, before ?? 'undecided', scope);
  if (before === 'out_of_scope' && scope !== before) result.warnings.push(`${value} is no longer excluded`);
  if (before === undefined) result.created++;
  else if (before !== scope) result.updated++;
  return true;
}

async function markAssets(marking: Marking, wanted: Wanted['assets']): Promise<void> {
  const { sql, caller, pentestId, scope, isNamed, result } = marking;
  const [first] = wanted;
  if (!first) return;
  const read = (assets: Wanted['assets']): Promise<Asset[]> =>
    collectBatches(
      assets,
      (batch) => sql<Asset[]>`
    select a.* from unnest(${batch.map(({ value }) => value)}::text[]) with ordinality as wanted (text, place), lateral (
      select ${assetColumns(sql)} from tracker_assets where pentest_id = ${pentestId} and value = wanted.text ${plannerFence(sql)}) a
    order by place`,
    );
  const before = new Map((await read(wanted)).map((asset) => [asset.value, asset.scope]));
  const keptOut = scope === 'in_scope' ? (await loadKeptOut(sql, pentestId)).reasons : undefined;
  const assets = wanted.filter(({ value }) => admit(marking, value, before.get(value), keptOut?.get(value)));

  const isOverride = isNamed && overrides(caller, first, scope);
  const turn = await nextScopeTurn(sql, pentestId, scope, isOverride);
  for (const batch of inBatches(assets))
    await sql`
    insert into tracker_assets as a (pentest_id, kind, value, host, address, notes, scope, scope_turn)
    select ${pentestId}, kind, value, host, address, label, ${scope}, ${turn}::int
    from json_to_recordset(${JSON.stringify(batch)}::text::json) as n (kind text, value text, host text, address inet, label text)
    on conflict (pentest_id, value) do update set scope = excluded.scope,
      notes = coalesce(nullif(a.notes, ''), excluded.notes, a.notes),
      scope_turn = case when a.scope <> excluded.scope or ${isOverride} then excluded.scope_turn else a.scope_turn end
    where a.scope <> excluded.scope or ${isOverride} or excluded.notes is not null`;
  const exclusions = assets.filter(({ value }) => [before.get(value), scope].includes('out_of_scope'));
  await refreshScope(sql, pentestId, assets, exclusions);
  result.items = result.items.concat(await read(assets));
  const overridden = isNamed && keptOut?.get(first.value);
  if (overridden)
    result.warnings.push(
      `${first.value} ${overridden}; ${isOverride ? 'this marking overrides that, so it is now let in' : 'it stays out'}`,
    );
}

async function markRanges(marking: Marking, wanted: Wanted['ranges']): Promise<void> {
  const { sql, pentestId, scope, result } = marking;
  if (wanted.length === 0) return;
  const known = await sql<{ cidr: string; scope: Scope }[]>`
    select cidr, scope from tracker_ip_ranges
    where pentest_id = ${pentestId} and cidr in (select unnest(${wanted.map(({ cidr }) => cidr)}::text[]))`;
  const before = new Map(known.map((range) => [range.cidr, range.scope]));
  const ranges = wanted.filter(({ cidr }) => admit(marking, cidr, before.get(cidr)));
  const rows = await collectBatches(
    ranges,
    (batch) => sql<RangeRow[]>`
    insert into tracker_ip_ranges as r (pentest_id, cidr, first_address, last_address, label, scope)
    select ${pentestId}, cidr, first_address, last_address, label, ${scope}
    from json_populate_recordset(null::tracker_ip_ranges,
      ${JSON.stringify(batch.map(({ cidr, label }) => ({ ...extentOf(cidr), label })))}::text::json)
    on conflict (pentest_id, first_address, last_address) do update set scope = excluded.scope,
      label = coalesce(nullif(r.label, ''), excluded.label, r.label)
    returning ${rangeColumns(sql)}`,
  );
  const extents = ranges.map(({ cidr }) => parseRange(cidr));
  await refreshRanges(sql, pentestId, extents);
  result.ranges = result.ranges.concat(await toRanges(sql, rows));
}

async function mark(marking: Marking, { assets, ranges, warnings }: Wanted): Promise<BulkMarked> {
  marking.result.warnings.push(...warnings);
  await markRanges(marking, ranges);
  await markAssets(marking, assets);
  return marking.result;
}

/** Marks the asset with this value, creating it if it is missing. */
export async function markValue(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  { value, scope, kind }: MarkInput,
): Promise<Asset> {
  if (isRangeValue(value, kind)) {
    throw new Refusal(
      'invalid',
      `value ${quote(value)} is a range; declare it under ip-ranges, or send it to assets/scope/bulk`,
    );
  }
  const wanted = await readWanted(sql, pentestId, [{ text: value, place: '' }], scope, kind);
  const { items } = await mark(
    { sql, caller, pentestId, scope, isNamed: true, result: nothingMarked() },
    wanted,
  );
  return items[0] as Asset;
}

/** Gives several values one marking, and skips the excluded ones. */
export async function markValues(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  { values, scope, kind, keep_exclusions }: BulkMarkInput,
): Promise<BulkMarked> {
  const typed = values.map((text, at) => ({ text, place: `values[${at}] ` }));
  const wanted = await readWanted(sql, pentestId, typed, scope, kind);
  const isNamed = values.length === 1 && !keep_exclusions;
  return mark({ sql, caller, pentestId, scope, isNamed, result: nothingMarked() }, wanted);
}

/** Applies both sides of a client's list. Its exclusions go first, so that they win, and it lifts none. */
export async function markList(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  { items }: ListInput,
): Promise<BulkMarked> {
  const result = nothingMarked();
  for (const scope of ['out_of_scope', 'in_scope'] as const) {
    const typed = items.flatMap((item, at) =>
      item.scope === scope
        ? { text: item.value, place: `items[${at}] `, label: item.label || undefined }
        : [],
    );
    await mark(
      { sql, caller, pentestId, scope, isNamed: false, result },
      await readWanted(sql, pentestId, typed, scope),
    );
  }
  return result;
}
