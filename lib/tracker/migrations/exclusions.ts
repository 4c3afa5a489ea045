import { Refusal } from '../../core/refusal.ts';
import type { Migration } from '../../db/migrate.ts';
import type { Sql } from '../../platform/db.ts';
import { readRanges } from '../scope/reading/ranges.ts';
import { excludedSites } from '../scope/sites.ts';
import { addressText, parseRange } from '../values/addresses.ts';
import type { AssetValue } from '../values/asset-value.ts';

async function coverUrlsBelow(sql: Sql): Promise<void> {
  const hosts = await sql<{ sites: (AssetValue & { id: number; scope: string })[] }[]>`
    select json_agg(json_build_object('id', id, 'kind', kind, 'value', value, 'host', host, 'scope', scope)) as sites
    from tracker_assets where kind in ('url', 'api') group by pentest_id, host having bool_or(scope = 'out_of_scope')`;
  const ids = hosts.flatMap(({ sites }) =>
    sites.filter(excludedSites(sites.filter(({ scope }) => scope === 'out_of_scope'))).map(({ id }) => id),
  );
  await sql`update tracker_assets set effective_scope = 'out_of_scope' where id = any(${ids}::bigint[])`;
}

function rangesSpelled(name: string): string[] {
  try {
    return readRanges(name).cidrs;
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}

/** Format 1 can hold one of nmap's octet ranges as an excluded name, which excludes no address. */
async function excludeOctetRanges(sql: Sql): Promise<void> {
  const names = await sql<{ pentest_id: number; value: string }[]>`
    select pentest_id, value from tracker_assets
    where kind = 'domain' and scope = 'out_of_scope' and value ~ '^([0-9*-]+[.]){3}[0-9-]+$'`;
  for (const { pentest_id, value } of names) {
    const rows = rangesSpelled(value).map((cidr) => {
      const { first, last } = parseRange(cidr);
      return { cidr, first_address: addressText(first), last_address: addressText(last) };
    });
    await sql`
      with added as (
        insert into tracker_ip_ranges (pentest_id, cidr, first_address, last_address, scope)
        select ${pentest_id}, cidr, first_address, last_address, 'out_of_scope'
        from json_populate_recordset(null::tracker_ip_ranges, ${JSON.stringify(rows)}::text::json)
        on conflict (pentest_id, first_address, last_address) do update set scope = excluded.scope returning *)
      update tracker_assets a set effective_scope = 'out_of_scope' from added
      where a.pentest_id = added.pentest_id and address between first_address and last_address`;
  }
}

export const exclusions: Migration = {
  name: 'how far exclusions reach',
  async apply(sql) {
    await sql`
      -- Orders the exclusions, and the markings in scope that named one value. Null for any other marking.
      alter table tracker_assets add column scope_turn integer;
      create index on tracker_assets (pentest_id, scope_turn) where scope_turn is not null;
      create index on tracker_assets (pentest_id, host) where scope = 'out_of_scope';
      create table tracker_name_addresses (
        pentest_id bigint not null references tracker_pentests on delete cascade,
        name text collate "C" not null,
        -- Empty where only the name is known.
        address text collate "C" not null,
        primary key (pentest_id, name, address)
      )`.simple();
    await coverUrlsBelow(sql);
    await excludeOctetRanges(sql);
  },
};
