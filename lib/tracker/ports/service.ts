import { usingAddressIndex } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { loadAssetNames } from '../hosts/asset-names.ts';
import {
  isAmong,
  orderBy,
  type Page,
  selectPage,
  selectTablePage,
  type TableQuery,
} from '../operations/lists.ts';
import { repeatedPorts } from './count.ts';
import { portsOfAsset } from './of-asset.ts';
import type { AssetPortQuery, PentestPortQuery, Port, PortQuery } from './schemas.ts';
import { isBehindAlias, portMatches } from './searched.ts';
import { TLS_PREFIX } from './service-names.ts';

function selection(sql: Sql, pentestId: number, query: PortQuery, only: Fragment): Omit<TableQuery, 'table'> {
  const { q, host, port, protocol, service, state, sort } = query;
  const byHost = [sql`address`, sql`host`, sql`port`, sql`protocol`];
  return {
    columns: sql`id, host, port, protocol, state, service, product, version, extra_info, scripts, first_seen, last_seen`,
    where: [
      only,
      q && sql`(${portMatches(sql, q)} or ${isBehindAlias(sql, pentestId, q)})`,
      host && sql`host = any(${host}::text[])`,
      port && sql`(${sql`or`.join(port.map(([first, last]) => sql`port between ${first} and ${last}`))})`,
      protocol && sql`protocol = any(${protocol}::text[])`,
      service && sql`lower(service) = any(${service.flatMap((name) => [name, TLS_PREFIX + name])}::text[])`,
      state && sql`state = any(${state}::text[])`,
    ],
    order: orderBy(sql, sort, {
      host: byHost,
      port: [sql`port`, ...byHost],
      service: [sql`service`, ...byHost],
      last_seen: [sql`last_seen`, sql`id`],
      id: [sql`id`],
    }),
  };
}

export async function listPorts(sql: Sql, pentestId: number, query: PentestPortQuery): Promise<Page<Port>> {
  const own = sql`pentest_id = ${pentestId} and ${usingAddressIndex(sql)}`;
  const repeated = query.repeats === false ? await repeatedPorts(sql, pentestId) : [];
  const only = repeated.length > 0 ? sql`${own} and not ${isAmong(sql, sql`id`, repeated)}` : own;
  return selectTablePage(sql, query, { table: 'tracker_ports', ...selection(sql, pentestId, query, only) });
}

export async function listAssetPorts(
  sql: Sql,
  pentestId: number,
  query: AssetPortQuery,
): Promise<Page<Port>> {
  const identity = await loadAssetNames(sql, pentestId, query);
  const from = sql`${portsOfAsset(sql, pentestId, identity)} ports`;
  return selectPage(sql, query, { from, ...selection(sql, pentestId, query, sql`true`) });
}
