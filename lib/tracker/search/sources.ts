import type { Fragment, Sql } from '../../platform/db.ts';
import { isAbove } from '../assets/searched.ts';
import { valuesText } from '../fields/filter.ts';
import { attachedTextWith, otherFields } from '../findings/searched-text.ts';
import { containsAnySpelling, searchTextHas, startsWith } from '../hosts/text-search.ts';
import { isAmong } from '../operations/lists.ts';
import { portMatches } from '../ports/searched.ts';
import { readSearchTerm } from '../values/search-term.ts';

/** In the order that equally good results come in. */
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

/** Every fragment reads its table as `f`. */
export interface SearchSource {
  table: string;
  matches: Fragment;
  /** One of its names starts with the text. */
  isPrefix: Fragment;
  /** One of its names is the text. It is asked only of the rows that pass `isPrefix`. */
  isExact: Fragment;
  /** It is the host that a URL or a `host:port` leads to. */
  isHost?: Fragment;
  /** Orders equally good rows, before their age does. */
  closeness?: Fragment;
  title: Fragment;
  /** What the snippet is cut from. */
  text: Fragment[];
  /** The asset whose page shows the row, if any. */
  assetId?: Fragment;
}

/** Where each type of result comes from. `findingIds` are the findings that mention the text. */
export function sourcesFor(sql: Sql, q: string, findingIds: number[]): Record<HitType, SearchSource> {
  const term = readSearchTerm(q);
  const { host = null, port = null } = term;
  const isAnyOf = (names: Fragment[]): Fragment =>
    sql`(${sql`or`.join(
      names.flatMap((name) =>
        term.spellings.map((text) => sql`lower(${name} collate "default") = lower(${text})`),
      ),
    )})`;
  const named = (...names: Fragment[]): Pick<SearchSource, 'isPrefix' | 'isExact'> => ({
    isPrefix: sql`(${sql`or`.join(names.map((name) => startsWith(sql, q, sql`lower(${name} collate "default")`)))})`,
    isExact: isAnyOf(names),
  });
  const holding = (...text: Fragment[]): Pick<SearchSource, 'text' | 'matches'> => ({
    text,
    matches: containsAnySpelling(sql, q, text),
  });
  // The `search_text` of an asset, an observation or a port starts with its name.
  const isPrefix = startsWith(sql, q, sql`search_text`);
  const value = sql`value`;
  const request = sql`(method || ' ' || path)`;
  const assetId = sql`asset_id`;
  const isHost = isAbove(sql, term);
  return {
    pentest: {
      table: 'tracker_pentests',
      title: sql`name`,
      ...named(sql`code`, sql`name`),
      ...holding(sql`code`, sql`name`, sql`client`, sql`description`, valuesText(sql)),
    },
    finding: {
      table: 'tracker_findings',
      title: sql`title`,
      ...named(sql`ref`, sql`title`),
      matches: isAmong(sql, sql`id`, findingIds),
      text: [
        sql`ref`,
        sql`affected_asset`,
        sql`description`,
        sql`impact`,
        sql`reproduction`,
        sql`remediation`,
        sql`tags`,
        ...otherFields(sql),
        attachedTextWith(sql, q),
      ],
    },
    asset: {
      table: 'tracker_assets',
      title: value,
      matches: sql`(${searchTextHas(sql, q)} or ${isHost})`,
      isPrefix,
      isExact: isAnyOf([value]),
      isHost,
      closeness: sql`octet_length(value)`,
      text: [sql`kind`, sql`notes`],
      assetId: sql`id`,
    },
    alias: {
      table: 'tracker_aliases',
      title: value,
      ...named(value),
      matches: sql`(${containsAnySpelling(sql, q, [value])} or ${isHost})`,
      isHost,
      text: [sql`(select 'Alias of ' || a.value from tracker_assets a where a.id = f.asset_id)`],
      assetId,
    },
    ip_range: {
      table: 'tracker_ip_ranges',
      title: sql`cidr`,
      ...named(sql`cidr`, sql`label`),
      ...holding(sql`cidr`, sql`label`, sql`notes`),
    },
    observation: {
      table: 'tracker_observations',
      title: value,
      matches: searchTextHas(sql, q),
      isPrefix,
      isExact: isAnyOf([value]),
      text: [sql`kind`, value, sql`notes`],
      assetId,
    },
    api_endpoint: {
      table: 'tracker_api_endpoints',
      title: request,
      ...named(request, sql`path`),
      ...holding(request, sql`summary`, sql`notes`),
      assetId,
    },
    port: {
      table: 'tracker_ports',
      title: sql`case when family(address) = 6 then '[' || host || ']' else host end || ':' || port || '/' || protocol`,
      matches: portMatches(sql, q),
      isPrefix,
      isExact: sql`port = ${port} and host = ${host}`,
      text: [sql`state`, sql`service`, sql`product`, sql`version`, sql`extra_info`],
      assetId: sql`(select a.id from tracker_assets a where a.pentest_id = f.pentest_id and a.value = f.host)`,
    },
  };
}
