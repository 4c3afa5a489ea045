// One export of a scan has a host's address, and another only its name. A result goes to whichever of the two
// places its rule has already, if the engagement knows one address for that name and no other.
import { collectBatches } from '../../../db/batches.ts';
import { pairedHosts } from '../../hosts/paired-hosts.ts';
import { hostOf, hostWithPort } from '../../values/asset-value.ts';
import type { ReportedFinding } from '../scanner-report.ts';
import { loadStored } from './former.ts';
import type { ImportState } from './session.ts';

async function soleAddresses({ sql, pentestId }: ImportState, names: string[]): Promise<Map<string, string>> {
  const rows = await collectBatches(
    names,
    (batch) => sql<{ name: string; address: string }[]>`
    select name, min(paired.host) as address
    from unnest(${batch}::text[]) as name, lateral ${pairedHosts(sql, sql`${pentestId}`, sql`name`)} paired
    group by name having count(*) = 1`,
  );
  return new Map(rows.map(({ name, address }) => [name, address]));
}

export async function atKnownPlaces(
  session: ImportState,
  findings: ReportedFinding[],
): Promise<ReportedFinding[]> {
  const rules = new Set(findings.flatMap(({ rule, namedLocation }) => (namedLocation ? rule : [])));
  const stored = rules.size > 0 ? await loadStored(session, [...rules]) : undefined;
  if (!stored?.size) return findings;
  const places = new Set(findings.flatMap(({ namedLocation }) => namedLocation ?? []));
  const names = new Map([...places].map((place) => [place, hostOf(place) ?? '']));
  const addresses = await soleAddresses(session, [...new Set(names.values())]);

  return findings.map((finding) => {
    const { rule, location, namedLocation = '' } = finding;
    const address = addresses.get(names.get(namedLocation) ?? '');
    if (!address) return finding;
    const [, port] = namedLocation.split(':');
    const known = [location, port ? hostWithPort(address, port) : address, namedLocation].find((place) =>
      stored.get(rule)?.some(({ locations }) => locations.has(place)),
    );
    return { ...finding, location: known ?? location };
  });
}
