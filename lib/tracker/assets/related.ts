import { withoutIndex } from '../../db/planner.ts';
import type { Sql } from '../../platform/db.ts';
import { loadAssetNames } from '../hosts/asset-names.ts';
import { isAddress } from '../hosts/paired-hosts.ts';
import { containsAnySpelling } from '../hosts/text-search.ts';
import { type Page, selectPage } from '../operations/lists.ts';
import type { LookupQuery, RelatedHost } from './schemas.ts';

/** The names and addresses one step away, each once. A URL also has the relations of its host. */
export async function listRelatedHosts(
  sql: Sql,
  pentestId: number,
  query: LookupQuery,
): Promise<Page<RelatedHost>> {
  const { subject, values, hosts } = await loadAssetNames(sql, pentestId, query);
  const names = [...values, ...hosts];
  const namesHost = sql`o.kind in ('subdomain', 'ip', 'dns_record') and o.named_host is not null`;
  return selectPage(sql, query, {
    columns: sql`
      host as value, case when ${isAddress(sql, sql`host`)} then 'ip' else 'domain' end as kind, relation,
      coalesce(
        (select id from tracker_assets where pentest_id = ${pentestId} and value = related.host),
        (select asset_id from tracker_aliases where pentest_id = ${pentestId} and value = related.host)) as asset_id`,
    from: sql`(
      select host, min(relation) as relation from (
        select host, case when host = ${subject.host} then 'host' else 'alias' end as relation
        from unnest(${hosts}::text[]) as host
        union all
        select o.named_host, 'observed' from tracker_assets a join tracker_observations o on o.asset_id = a.id
        where a.pentest_id = ${pentestId} and a.value = any(${names}::text[]) and ${namesHost}
        union all
        select a.host, 'observed_on' from tracker_observations o join tracker_assets a on a.id = o.asset_id
        where ${withoutIndex(sql, 'o.pentest_id')} = ${pentestId} and o.named_host = any(${hosts}::text[]) and ${namesHost}
      ) as links group by host) as related`,
    where: [sql`host <> ${subject.value}`, query.q && containsAnySpelling(sql, query.q, [sql`host`])],
    order: sql`host`,
  });
}
