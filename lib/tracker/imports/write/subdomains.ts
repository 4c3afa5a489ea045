import { inBatches } from '../../../db/batches.ts';
import { registrableDomain } from '../read/canonical.ts';
import type { ReportedSubdomain } from '../scanner-report.ts';
import { checkScope, ensureAssets, lookUpAssets, type StoredAsset } from './assets.ts';
import { type ReportedObservation, writeObservations } from './observations.ts';
import type { ImportState } from './session.ts';

/** The domains above a name, nearest first, each followed by its wildcard. */
function parentsOf(name: string): string[] {
  const parents: string[] = [];
  for (let dot = name.indexOf('.'); dot !== -1; dot = name.indexOf('.', dot + 1)) {
    parents.push(name.slice(dot + 1), `*${name.slice(dot)}`);
  }
  return parents.filter((parent) => parent !== name);
}

/** An asset that is not a domain is the parent only if its value is the registrable domain. */
function nearestParent(name: string, assets: Map<string, StoredAsset>): StoredAsset | undefined {
  const parent =
    parentsOf(name).find((above) => assets.get(above)?.kind === 'domain') ?? registrableDomain(name);
  return parent && parent !== name ? assets.get(parent) : undefined;
}

function lookUpParents(
  session: ImportState,
  subdomains: ReportedSubdomain[],
): Promise<Map<string, StoredAsset>> {
  return lookUpAssets(session, [...new Set(subdomains.flatMap(({ name }) => parentsOf(name)))]);
}

/** Records each name under its nearest parent domain, and creates the registrable domain where there is none. */
export async function writeSubdomains(session: ImportState, subdomains: ReportedSubdomain[]): Promise<void> {
  // Every domain comes first, so that a second import finds the same parents.
  for (const batch of inBatches(subdomains)) {
    const parents = await lookUpParents(session, batch);
    const orphans = batch.filter(({ name }) => !nearestParent(name, parents));
    if (orphans.length === 0) continue;
    const domains = new Map(orphans.map(({ name, line }) => [registrableDomain(name) as string, line]));
    await ensureAssets(session, await checkScope(session, domains), 'unknown');
  }

  for (const batch of inBatches(subdomains)) {
    await checkScope(session, new Map(batch.map(({ name, line }) => [name, line])));
    const parents = await lookUpParents(session, batch);
    const sightings = batch.flatMap(({ name, sources, address }): ReportedObservation[] => {
      const parent = nearestParent(name, parents);
      const data = { ip: address, sources: sources.length > 0 ? [...new Set(sources)] : undefined };
      return parent ? [{ asset_id: parent.id, kind: 'subdomain', value: name, data, seen: session.now }] : [];
    });
    await writeObservations(session, sightings);
  }
}
