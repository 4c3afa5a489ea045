import type { Fragment, Sql } from '../../platform/db.ts';
import { identify, isHostOf } from '../assets/identity.ts';
import { orderBy, type Page, searchTextHas, selectPage } from '../operations/lists.ts';
import { usingAddressIndex } from '../operations/plans.ts';
import type { AssetPortQuery, Port, PortQuery } from './schemas.ts';

export function listPorts(
  sql: Sql,
  pentestId: number,
  query: PortQuery,
  only?: Fragment,
): Promise<Page<Port>> {
  const { q, host, port, protocol, service, state, sort } = query;
  const byHost = [sql`address`, sql`host`, sql`port`, sql`protocol`];
  return selectPage(sql, query, {
    columns: sql`id, host, port, protocol, state, service, product, version, extra_info, scripts, first_seen, last_seen`,
    from: sql`tracker_ports`,
    where: [
      sql`pentest_id = ${pentestId}`,
      only ?? usingAddressIndex(sql),
      q && searchTextHas(sql, q),
      host && sql`host = any(${host}::text[])`,
      port && sql`port = any(${port}::int[])`,
      protocol && sql`protocol = any(${protocol}::text[])`,
      service && sql`lower(service) = any(${service}::text[])`,
      state && sql`state = any(${state}::text[])`,
    ],
    order: orderBy(sql, sort, {
      host: byHost,
      port: [sql`port`, ...byHost],
      service: [sql`service`, ...byHost],
      last_seen: [sql`last_seen`, sql`id`],
      id: [sql`id`],
    }),
  });
}

export async function listAssetPorts(
  sql: Sql,
  pentestId: number,
  query: AssetPortQuery,
): Promise<Page<Port>> {
  const identity = await identify(sql, pentestId, query);
  // Spares a wildcard the ports of every address.
  const named = identity.hosts.every((host) => host.startsWith('*.')) ? sql`and address is null` : sql``;
  return listPorts(sql, pentestId, query, sql`${isHostOf(sql, sql`host`, identity)} ${named}`);
}
