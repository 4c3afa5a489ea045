import { quote, Refusal } from '../../http/errors.ts';
import type { Sql } from '../../platform/db.ts';
import { findAssets, type KnownAsset } from '../assets/locate.ts';
import type { Asset } from '../assets/schemas.ts';
import { assetColumns } from '../assets/service.ts';
import {
  type AssetKind,
  type AssetValue,
  parseAssetValue,
  possibleValues,
  tryAssetValue,
} from '../assets/values.ts';
import type { Caller } from '../identity/caller.ts';
import { looksLikeRange, parseRange, rangeText } from './addresses.ts';
import type { Scope } from './decision.ts';
import { decideScope } from './load.ts';
import { extentOf, type RangeRow, rangeColumns, toRange } from './range-rows.ts';
import { refreshRanges, refreshScope } from './refresh.ts';
import type { BulkMarked, BulkMarkInput, MarkInput } from './schemas.ts';
import { requireMayRemark } from './widening.ts';

interface Marked<Item> {
  created: number;
  updated: number;
  items: Item[];
}

function isRange(text: string, kind: AssetKind | undefined): boolean {
  return (kind ?? 'ip') === 'ip' && looksLikeRange(text);
}

function valueToMark(text: string, kind: AssetKind | undefined, known: KnownAsset | undefined): AssetValue {
  if (!known) return parseAssetValue(text, kind);
  // In scope, this would let an alias give scope. Out of scope, it would leave the alias's own name unprotected.
  if (!possibleValues(text, kind).includes(known.value)) {
    throw new Refusal(
      'conflict',
      `${quote(text)} is an alias of ${quote(known.value)}, and an alias has no scope; mark that asset, or detach the alias first`,
    );
  }
  return known;
}

/** An app named DB.example.com must not take an exclusion and leave db.example.com in scope. */
async function requireNoHostMeant(
  sql: Sql,
  pentestId: number,
  known: (KnownAsset | undefined)[],
): Promise<void> {
  const lookalikes = known.flatMap((app) => {
    const other = app?.kind === 'mobile' ? tryAssetValue(app.value) : undefined;
    return app && other && other.value !== app.value ? [{ app, other }] : [];
  });
  const decisions = await decideScope(
    sql,
    pentestId,
    lookalikes.map(({ other }) => other),
  );
  const unclear = lookalikes[decisions.indexOf('in_scope')];
  if (!unclear) return;
  throw new Refusal(
    'conflict',
    `${quote(unclear.app.value)} is a mobile app, and also spells ${quote(unclear.other.value)}, which is in scope; send kind to say which to exclude`,
  );
}

/** Checks each change from the markings that exist, and counts them. */
function countChanges(
  caller: Caller,
  wanted: number,
  known: { scope: Scope }[],
  scope: Scope,
): Omit<Marked<never>, 'items'> {
  const created = wanted - known.length;
  if (created > 0) requireMayRemark(caller, 'undecided', scope);
  for (const row of known) requireMayRemark(caller, row.scope, scope);
  return { created, updated: known.filter((row) => row.scope !== scope).length };
}

async function markAssets(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  values: AssetValue[],
  scope: Scope,
): Promise<Marked<Asset>> {
  const distinct = [...new Map(values.map((value) => [value.value, value])).values()];
  const rows = sql`
    from unnest(${distinct.map(({ value }) => value)}::text[]) with ordinality as wanted (text, place), lateral (
      select ${assetColumns(sql)} from tracker_assets where pentest_id = ${pentestId} and value = wanted.text offset 0) a`;
  const counts = countChanges(
    caller,
    distinct.length,
    await sql<{ scope: Scope }[]>`select a.scope ${rows}`,
    scope,
  );
  await sql`
    insert into tracker_assets as a (pentest_id, kind, value, host, address, scope)
    select ${pentestId}, kind, value, host, address, ${scope}
    from json_to_recordset(${JSON.stringify(distinct)}::text::json) as n (kind text, value text, host text, address inet)
    on conflict (pentest_id, value) do update set scope = excluded.scope where a.scope <> excluded.scope`;
  await refreshScope(sql, pentestId, distinct);
  return { ...counts, items: await sql<Asset[]>`select a.* ${rows} order by place` };
}

async function markRanges(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  cidrs: string[],
  scope: Scope,
): Promise<Marked<RangeRow>> {
  const distinct = [...new Set(cidrs)];
  const known = await sql<{ scope: Scope }[]>`
    select scope from tracker_ip_ranges where pentest_id = ${pentestId} and cidr in (select unnest(${distinct}::text[]))`;
  const counts = countChanges(caller, distinct.length, known, scope);
  const items = await sql<RangeRow[]>`
    insert into tracker_ip_ranges (pentest_id, cidr, first_address, last_address, scope)
    select ${pentestId}, cidr, first_address, last_address, ${scope}
    from json_populate_recordset(null::tracker_ip_ranges, ${JSON.stringify(distinct.map(extentOf))}::text::json)
    on conflict (pentest_id, first_address, last_address) do update set scope = excluded.scope
    returning ${rangeColumns(sql)}`;
  await refreshRanges(sql, pentestId, distinct.map(parseRange));
  return { ...counts, items };
}

/** Marks the asset with this value, creating it if it is missing. */
export async function markValue(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  { value, scope, kind }: MarkInput,
): Promise<Asset> {
  if (isRange(value, kind)) {
    throw new Refusal(
      'invalid',
      `value ${quote(value)} is a range; declare it under ip-ranges, or send it to assets/scope/bulk`,
    );
  }
  const [known] = await findAssets(sql, pentestId, [value], kind);
  if (!kind && scope === 'out_of_scope') await requireNoHostMeant(sql, pentestId, [known]);
  const { items } = await markAssets(sql, caller, pentestId, [valueToMark(value, kind, known)], scope);
  return items[0] as Asset;
}

/** Marks a client's scope list as it comes: names, addresses and URLs as assets, and ranges as ranges. */
export async function markValues(
  sql: Sql,
  caller: Caller,
  pentestId: number,
  { values, scope, kind }: BulkMarkInput,
): Promise<BulkMarked> {
  const known = await findAssets(sql, pentestId, values, kind);
  if (!kind && scope === 'out_of_scope') await requireNoHostMeant(sql, pentestId, known);
  const cidrs: string[] = [];
  const assetValues: AssetValue[] = [];
  for (const [index, text] of values.entries()) {
    try {
      if (isRange(text, kind)) cidrs.push(rangeText(parseRange(text)));
      else assetValues.push(valueToMark(text, kind, known[index]));
    } catch (error) {
      throw error instanceof Refusal ? new Refusal(error.code, `values[${index}] ${error.message}`) : error;
    }
  }
  const ranges = await markRanges(sql, caller, pentestId, cidrs, scope);
  const assets = await markAssets(sql, caller, pentestId, assetValues, scope);
  return {
    created: assets.created + ranges.created,
    updated: assets.updated + ranges.updated,
    items: assets.items,
    ranges: ranges.items.map(toRange),
  };
}
