import type { Sql } from '../../../platform/db.ts';
import type { Pentest } from '../../operations/pentest.ts';
import { KnownHosts } from './known-hosts.ts';
import { ClientNames } from './names.ts';

/** Details that would identify a client. */
export interface ClientDetails {
  hosts: KnownHosts;
  /** What scans reported as versions, some of which look like addresses. */
  versions: Set<string>;
  names: ClientNames;
}

type Recorded = Record<'targets' | 'seen' | 'texts' | 'affected' | 'places' | 'codes' | 'versions', string[]>;

export async function loadClientDetails(sql: Sql, pentest: Pentest): Promise<ClientDetails> {
  const ours = sql`pentest_id = ${pentest.id}`;
  // Findings keep their refs when the engagement's code changes, so old codes count too.
  const [{ targets, seen, texts, affected, places, codes, versions }] = await sql<[Recorded]>`select
    array(
      select coalesce(host, value) collate "C" from tracker_assets where ${ours}
      union select value from tracker_aliases where ${ours}
      union select host from tracker_ports where ${ours} and host is not null) as targets,
    array(
      select distinct coalesce(named_host, value) from tracker_observations
      where ${ours} and (named_host is not null or kind in ('email', 'mobile'))) as seen,
    array(
      select value collate "C" from tracker_observations
      where ${ours} and named_host is null and kind in ('certificate', 'dns_record')) as texts,
    array(
      select affected_asset collate "C" from tracker_findings where ${ours} and affected_asset is not null
      union select substr(tag, 7) from tracker_findings, unnest(string_to_array(tags, ',')) tag
      where ${ours} and tag ilike 'asset:%') as affected,
    array(select distinct host from tracker_occurrences where ${ours} and host is not null) as places,
    array(select distinct regexp_replace(ref, '-[0-9]+$', '') from tracker_findings where ${ours}) as codes,
    array(select distinct version from tracker_ports where ${ours} and version is not null) as versions`;

  const hosts = new KnownHosts();
  for (const place of targets) hosts.add(place, true);
  for (const place of seen) hosts.add(place, false);
  for (const text of texts) hosts.addFrom(text, false);
  // A location may also be a parameter's name.
  for (const place of places) hosts.addFrom(place, /\d/.test(place));
  for (const text of affected) hosts.addFrom(text, true);
  return { hosts, versions: new Set(versions), names: new ClientNames(pentest, codes) };
}
