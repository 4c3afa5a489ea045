import { inTimedBatches, readColumn, readInBatches } from '../../db/long-reads.ts';
import { plannerFence } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { pairedHosts } from '../hosts/paired-hosts.ts';
import { canonicalOrTyped } from './links.ts';
import { placesOnHost } from './place-conditions.ts';

const VALUES_AT_ONCE = 400;

interface Value {
  pentest_id: number;
  value: string;
}

/** A subquery of the ids of the findings that name a value: as the affected asset, in a tag, as a location or its host. */
export function findingsNaming(sql: Sql, spellings: Fragment): Fragment {
  const isWhole = sql`location collate "C" = spelling.value`;
  return sql`(
    select named.id from ${spellings} spelling, lateral (
      select id from (
        select id, pentest_id, asset_values, deleted_at from tracker_findings
        where graph_targets @> array[spelling.value collate "C"] ${plannerFence(sql)}) t
      where pentest_id = spelling.pentest_id and spelling.value collate "default" = any(asset_values) and deleted_at is null
      union all
      select f.id ${placesOnHost(sql, sql`spelling.pentest_id`, sql`spelling.value`, sql`case when ${isWhole} then location else host end`)}
        and (o.host = spelling.value collate "C" or o.location collate "C" = spelling.value) ${plannerFence(sql)}) named)`;
}

function asRows(sql: Sql, values: Value[]): Fragment {
  return sql`(
    select pentest_id, value collate "C" as value
    from json_to_recordset(${JSON.stringify(values)}::text::json) as n (pentest_id bigint, value text))`;
}

/** An asset's aliases count too, and so do a host name and the address that a report paired it with. */
function spellingsOf(sql: Sql, given: Value[]): Promise<Value[]> {
  return readInBatches(
    sql,
    given,
    VALUES_AT_ONCE,
    (batch) => sql<Value[]>`
      select distinct given.pentest_id, spelling.value from ${asRows(sql, batch)} given, lateral (
        select given.value
        union
        select known.value from (
          select id from tracker_assets a where a.pentest_id = given.pentest_id and a.value = given.value
          union all select asset_id from tracker_aliases l where l.pentest_id = given.pentest_id and l.value = given.value
          ${plannerFence(sql)}) asset, lateral (
          select value from tracker_assets where id = asset.id
          union all select value from tracker_aliases where asset_id = asset.id ${plannerFence(sql)}) known) own, lateral (
        select own.value union select host from ${pairedHosts(sql, sql`given.pentest_id`, sql`own.value`)} paired) spelling`,
  );
}

async function namingAnyOf(sql: Sql, given: Value[]): Promise<number[]> {
  const ids = new Set<number>();
  await inTimedBatches(sql, await spellingsOf(sql, given), VALUES_AT_ONCE, async (batch) => {
    const named = sql`select distinct id from ${findingsNaming(sql, asRows(sql, batch))} named`;
    for (const id of await readColumn(sql, named)) ids.add(id);
  });
  return [...ids];
}

/** The ids of the findings that are listed under an asset. */
export async function findingsOfAsset(sql: Sql, assetId: number): Promise<number[]> {
  return namingAnyOf(
    sql,
    await sql<Value[]>`select pentest_id, value from tracker_assets where id = ${assetId}`,
  );
}

/** The ids of the findings that are listed under any of these values. `pentests` is a subquery. */
export async function findingsOfValues(sql: Sql, pentests: Fragment, typed: string[]): Promise<number[]> {
  const values = [...new Set([...typed, ...typed.map(canonicalOrTyped)])];
  const withFindings = await readColumn(
    sql,
    sql`select id from unnest(array${pentests}) as p (id)
      where exists (select from tracker_findings where pentest_id = p.id ${plannerFence(sql)})`,
  );
  return namingAnyOf(
    sql,
    withFindings.flatMap((pentest_id) => values.map((value) => ({ pentest_id, value }))),
  );
}
