import { usingAddressIndex } from '../../db/planner.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { loadAssetNames } from '../hosts/asset-names.ts';
import { orderBy, type Page, selectPage } from '../operations/lists.ts';
import { portsWithoutRepeats } from './count.ts';
import { portsOfAsset } from './of-asset.ts';
import type { AssetPortQuery, PentestPortQuery, Port, PortQuery } from './schemas.ts';
import { isBehindAlias, portMatches } from './searched.ts';
import { TLS_PREFIX } from './service-names.ts';

function selectPorts(
  sql: Sql,
  pentestId: number,
  query: PortQuery,
  from: Fragment,
  only: Fragment,
): Promise<Page<Port>> {
  const { q, host, port, protocol, service, state, sort } = query;
  const byHost = [sql`address`, sql`host`, sql`port`, sql`protocol`];
  return selectPage(sql, query, {
    columns: sql`id, host, port, protocol, state, service, product, version, extra_info, scripts, first_seen, last_seen`,
    from,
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
  });
}

export function listPorts(sql: Sql, pentestId: number, query: PentestPortQuery): Promise<Page<Port>> {
  if (query.repeats === false)
    return selectPorts(sql, pentestId, query, sql`${portsWithoutRepeats(sql, pentestId)} ports`, sql`true`);
  const own = sql`pentest_id = ${pentestId} and ${usingAddressIndex(sql)}`;
  return selectPorts(sql, pentestId, query, sql`tracker_ports`, own);
}

export async function listAssetPorts(
  sql: Sql,
  pentestId: number,
  query: AssetPortQuery,
): Promise<Page<Port>> {
  const identity = await loadAssetNames(sql, pentestId, query);
  return selectPorts(sql, pentestId, query, sql`${portsOfAsset(sql, pentestId, identity)} ports`, sql`true`);
}
