import { groupBy } from '../../../core/grouping.ts';
import { ROWS_PER_BATCH } from '../../../db/batches.ts';
import { toInstant } from '../../../formats/text/timestamp.ts';
import type { PortFacts } from '../../ports/merge.ts';
import { recordPorts } from '../../ports/record.ts';
import { tryAssetValue } from '../../values/asset-value.ts';
import { portStates } from '../../vocabularies.ts';
import type { ReportedDetail, ReportedHost, ReportedPort } from '../scanner-report.ts';
import { checkScope, ensureAssets, type StoredAsset } from './assets.ts';
import { type ReportedObservation, writeObservations } from './observations.ts';
import type { ImportState } from './session.ts';

/** Ranks a banner above any guess from the port number, and below every version probe. */
const BEFORE_EVERY_PROBE = '1970-01-01T00:00:00.000000Z';

export interface AnsweredHost extends ReportedHost {
  seenAt: string;
}

/** The hosts that answered. The records of one address stay together, unless they are very many. */
export function* hostBatches(reported: ReportedHost[], now: string): Generator<AnsweredHost[]> {
  const answered = reported.filter(({ reachable }) => reachable);
  let batch: AnsweredHost[] = [];
  let rows = 0;
  for (const records of groupBy(answered, 'address').values()) {
    for (const host of records) {
      // A scanner's clock that runs ahead must not outrank every later report.
      const stated = toInstant(host.seenAt ?? '');
      batch.push({ ...host, seenAt: stated && stated < now ? stated : now });
      rows += 1 + host.ports.length + host.details.length;
      if (rows < (host === records.at(-1) ? ROWS_PER_BATCH : 5 * ROWS_PER_BATCH)) continue;
      yield batch;
      batch = [];
      rows = 0;
    }
  }
  if (batch.length > 0) yield batch;
}

export function forwardRecord(name: string, address: string): ReportedDetail {
  return { kind: 'dns_record', value: name, data: { type: address.includes(':') ? 'AAAA' : 'A' } };
}

/** What the report says of a host, with a record for each name that the scan was aimed at. */
export function detailsOf({ address, details, targetNames }: AnsweredHost): Required<ReportedDetail>[] {
  const records = targetNames.map((name) => forwardRecord(name, address));
  return [...details, ...records].map((detail) => ({ ...detail, about: detail.about ?? address }));
}

function sightingsOf(host: AnsweredHost, assets: Map<string, StoredAsset>): ReportedObservation[] {
  return detailsOf(host).map(({ about, ...detail }) => ({
    ...detail,
    asset_id: (assets.get(about) as StoredAsset).id,
    seen: host.seenAt,
  }));
}

function identifiedAt({ service, serviceGuessed, fromBanner }: ReportedPort, seenAt: string): string | null {
  if (!service || serviceGuessed) return null;
  return fromBanner ? BEFORE_EVERY_PROBE : seenAt;
}

/** A host's ports under its address, and again under each name that the scan was aimed at. */
export function portFacts({ address, byName, targetNames, ports, seenAt }: AnsweredHost): PortFacts[] {
  return [address, ...targetNames].flatMap((host) =>
    ports.map((port) => ({
      host,
      address: host === address && !byName ? address : null,
      port: port.port,
      protocol: port.protocol,
      state: portStates.find((state) => state === port.state) ?? 'unknown',
      service: port.service ?? null,
      product: port.product ?? null,
      version: port.version ?? null,
      extra_info: port.extraInfo ?? null,
      scripts: port.scripts,
      identified_at: identifiedAt(port, seenAt),
      first_seen: seenAt,
      last_seen: seenAt,
    })),
  );
}

/** The address and names that become assets. */
export function assetHostsIn({ address, details }: AnsweredHost): string[] {
  return [address, ...details.flatMap(({ about }) => about ?? [])];
}

/** Every name that the report gives a host. */
function namesOf({ targetNames, details }: AnsweredHost): string[] {
  const others = details.flatMap(({ kind, value, data }) =>
    kind === 'dns_record' ? value : (data.hostname ?? []),
  );
  return [...targetNames, ...others.flatMap((name) => tryAssetValue(`${name}`, 'domain')?.value ?? [])];
}

/** Makes an asset of each host that answered, with its observations and ports. */
export async function writeHosts(session: ImportState, reported: ReportedHost[]): Promise<void> {
  for (const hosts of hostBatches(reported, session.now)) {
    const lines = new Map<string, number>();
    for (const host of hosts) {
      for (const name of [...assetHostsIn(host), ...namesOf(host)])
        lines.set(name, lines.get(name) ?? host.line);
    }
    const assetHosts = new Set(hosts.flatMap(assetHostsIn));
    const scopes = [...(await checkScope(session, lines))].filter(([name]) => assetHosts.has(name));
    const assets = await ensureAssets(session, new Map(scopes), 'up');
    await writeObservations(
      session,
      hosts.flatMap((host) => sightingsOf(host, assets)),
    );
    const ports = await recordPorts(session.sql, session, hosts.flatMap(portFacts));
    session.created.ports += ports.created;
    session.updated.ports += ports.updated;
  }
}
