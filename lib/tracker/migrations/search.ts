import type { Migration } from '../../db/migrate.ts';

/** Lowering the text of every row is most of what a search would cost, so the large tables keep it lowered. */
export const search: Migration = {
  name: 'search text',
  apply: (sql) =>
    sql`
    alter table tracker_assets add column search_text text generated always as (
      lower(value collate "default" || coalesce(' ' || notes, ''))) stored;
    alter table tracker_observations add column search_text text generated always as (
      lower(value || coalesce(' ' || notes, ''))) stored;
    alter table tracker_ports add column search_text text generated always as (
      lower(host collate "default" || ':' || port::text || '/' || protocol || coalesce(' ' || service, '')
        || coalesce(' ' || product, '') || coalesce(' ' || version, '') || coalesce(' ' || extra_info, ''))) stored;
    alter table tracker_findings add column search_text text generated always as (
      lower(ref || ' ' || title || ' ' || tags || coalesce(' ' || affected_asset, '') || coalesce(' ' || description, '')
        || coalesce(' ' || impact, '') || coalesce(' ' || reproduction, '') || coalesce(' ' || remediation, ''))) stored`.simple(),
};
