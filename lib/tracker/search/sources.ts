import type { Fragment, Sql } from '../../platform/db.ts';
import { locationsOf } from '../findings/place-conditions.ts';
import { hasLocationWith } from '../findings/selection.ts';
import { contains, searchTextHas } from '../operations/lists.ts';

/** In the order that results come in. */
export const hitTypes = [
  'pentest',
  'finding',
  'asset',
  'alias',
  'ip_range',
  'observation',
  'api_endpoint',
  'port',
] as const;
export type HitType = (typeof hitTypes)[number];

export interface SearchSource {
  table: string;
  matches: Fragment;
  title: Fragment;
  /** What the snippet is cut from. */
  text: Fragment[];
  /** The asset whose page shows the row, if any. */
  assetId?: Fragment;
}

/** Where each type of result comes from. */
export function sourcesFor(sql: Sql, q: string): Record<HitType, SearchSource> {
  const small = (table: string, title: Fragment, text: Fragment[]): SearchSource => ({
    table,
    title,
    text,
    matches: contains(sql, q, text),
  });
  const large = (table: string, title: Fragment, text: Fragment[]): SearchSource => ({
    table,
    title,
    text,
    matches: searchTextHas(sql, q),
  });
  const ofAsset = { assetId: sql`asset_id` };
  const locations = sql`(select array_to_string(${locationsOf(sql)}, ' ') from (select hit.id, hit.status) f)`;
  const request = sql`method || ' ' || path`;
  return {
    pentest: small('tracker_pentests', sql`name`, [sql`code`, sql`name`, sql`client`, sql`description`]),
    finding: {
      table: 'tracker_findings',
      matches: sql`deleted_at is null and (${searchTextHas(sql, q)} or ${hasLocationWith(sql, q)})`,
      title: sql`title`,
      text: [
        sql`ref`,
        sql`affected_asset`,
        sql`description`,
        sql`impact`,
        sql`reproduction`,
        sql`remediation`,
        sql`tags`,
        locations,
      ],
    },
    asset: { ...large('tracker_assets', sql`value`, [sql`kind`, sql`notes`]), assetId: sql`id` },
    alias: { ...small('tracker_aliases', sql`value`, [sql`value`]), ...ofAsset },
    ip_range: small('tracker_ip_ranges', sql`cidr`, [sql`cidr`, sql`label`, sql`notes`]),
    observation: {
      ...large('tracker_observations', sql`value`, [sql`kind`, sql`value`, sql`notes`]),
      ...ofAsset,
    },
    api_endpoint: {
      ...small('tracker_api_endpoints', request, [request, sql`summary`, sql`notes`]),
      ...ofAsset,
    },
    port: {
      ...large(
        'tracker_ports',
        sql`case when family(address) = 6 then '[' || host || ']' else host end || ':' || port || '/' || protocol`,
        [sql`state`, sql`service`, sql`product`, sql`version`, sql`extra_info`],
      ),
      assetId: sql`(select a.id from tracker_assets a where a.pentest_id = hit.pentest_id and a.value = hit.host)`,
    },
  };
}
