import { Refusal } from '../../http/errors.ts';
import type { Sql } from '../../platform/db.ts';
import { toInstant } from '../../text/timestamp.ts';
import { canonicalAddress, canonicalName } from '../assets/values.ts';
import type { PortFacts } from '../ports/merge.ts';
import { recordPorts, type WriteCounts } from '../ports/record.ts';
import { portStates } from '../ports/schemas.ts';
import { decideScope } from '../scope/load.ts';
import { writeFindings } from './findings-writer.ts';
import { type Report, type ReportedHost, Warnings } from './report.ts';
import type { ImportResult } from './schemas.ts';

const ROWS_PER_BATCH = 2000;

interface Host extends ReportedHost {
  seenAt: string;
}

/** Gives the hosts that answered, with canonical addresses and names, and warns of the unreadable. */
function* usableHosts({ hosts }: Report, warnings: Warnings): Generator<Host> {
  const now = toInstant(new Date().toISOString()) as string;
  const orWarn = (host: ReportedHost, read: () => string): string[] => {
    try {
      return [read()];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      warnings.add(host.line, `skipped, because ${error.message}`);
      return [];
    }
  };
  for (const host of hosts) {
    if (!host.reachable) continue;
    const [address] = orWarn(host, () => canonicalAddress(host.address));
    if (!address) continue;
    const targetNames = host.targetNames.flatMap((name) => orWarn(host, () => canonicalName(name)));
    // A scanner's clock that runs ahead must not outrank every later report.
    const stated = toInstant(host.seenAt ?? '');
    yield {
      ...host,
      address,
      targetNames: [...new Set(targetNames)],
      seenAt: stated && stated < now ? stated : now,
    };
  }
}

function* inBatches(hosts: Iterable<Host>): Generator<Host[]> {
  let batch: Host[] = [];
  let rows = 0;
  for (const host of hosts) {
    batch.push(host);
    rows += 1 + host.ports.length + host.details.length;
    if (rows < ROWS_PER_BATCH) continue;
    yield batch;
    batch = [];
    rows = 0;
  }
  if (batch.length > 0) yield batch;
}

function countWrites(rows: readonly { created: boolean }[]): WriteCounts {
  const created = rows.filter((row) => row.created).length;
  return { created, updated: rows.length - created };
}

async function writeAssets(
  sql: Sql,
  pentestId: number,
  hosts: Host[],
  warnings: Warnings,
): Promise<WriteCounts> {
  const lines = new Map(hosts.map((host) => [host.address, host.line]));
  const addresses = [...lines.keys()];
  // A new asset is unmarked, so it changes no other asset's scope.
  const decisions = await decideScope(
    sql,
    pentestId,
    addresses.map((value) => ({ kind: 'ip', value, host: value, address: value })),
  );
  for (const [index, [address, line]] of [...lines].entries()) {
    if (decisions[index] === 'out_of_scope') warnings.add(line, `${address} is out of scope`);
  }
  return countWrites(
    await sql<{ created: boolean }[]>`
      insert into tracker_assets as a (pentest_id, kind, value, host, address, reachability, effective_scope)
      select ${pentestId}, 'ip', value, value, value::inet, 'up', decision
      from unnest(${addresses}::text[], ${decisions}::text[]) as n (value, decision)
      on conflict (pentest_id, value) do update set reachability = 'up' where a.reachability <> 'up'
      returning xmax = 0 as created`,
  );
}

async function writeObservations(
  sql: Sql,
  pentestId: number,
  source: string,
  hosts: Host[],
): Promise<WriteCounts> {
  const observations = hosts.flatMap(({ address, seenAt, details, targetNames }) =>
    [
      ...details,
      ...targetNames.map((value) => ({
        kind: 'dns_record',
        value,
        data: { type: address.includes(':') ? 'AAAA' : 'A' },
      })),
    ].map((detail) => ({ ...detail, address, seen: seenAt })),
  );
  if (observations.length === 0) return { created: 0, updated: 0 };
  return countWrites(
    await sql<{ created: boolean }[]>`
      insert into tracker_observations as o (pentest_id, asset_id, kind, value, source, data, first_seen, last_seen)
      select distinct on (address, kind, value)
        ${pentestId}, (select id from tracker_assets where pentest_id = ${pentestId} and value = n.address),
        kind, value, ${source}, data, seen, seen
      from json_to_recordset(${JSON.stringify(observations)}::text::json)
        as n (address text, kind text, value text, data jsonb, seen timestamptz)
      order by address, kind, value, seen desc
      on conflict (asset_id, kind, md5(value)) do update
        set first_seen = least(o.first_seen, excluded.first_seen), last_seen = greatest(o.last_seen, excluded.last_seen)
        where excluded.first_seen < o.first_seen or excluded.last_seen > o.last_seen
      returning xmax = 0 as created`,
  );
}

/** A host's ports under its address, and again under each name that the scan was aimed at. */
function portFacts({ address, targetNames, ports, seenAt }: Host): PortFacts[] {
  return [address, ...targetNames].flatMap((host) =>
    ports.map((port) => ({
      host,
      address: host === address ? address : null,
      port: port.port,
      protocol: port.protocol,
      state: portStates.find((state) => state === port.state) ?? 'unknown',
      service: port.service ?? null,
      product: port.product ?? null,
      version: port.version ?? null,
      extra_info: port.extraInfo ?? null,
      scripts: port.scripts,
      identified_at: port.service && !port.serviceGuessed ? seenAt : null,
      first_seen: seenAt,
      last_seen: seenAt,
    })),
  );
}

/** The one writer that every format's reader feeds. The caller holds the engagement. */
export async function writeReport(
  sql: Sql,
  pentestId: number,
  source: string,
  report: Report,
  importer: string,
): Promise<Omit<ImportResult, 'format'>> {
  const warnings = new Warnings();
  const created = { assets: 0, ports: 0, observations: 0, findings: 0 };
  const updated = { ...created };
  const tally = (resource: keyof typeof created, counts: WriteCounts): void => {
    created[resource] += counts.created;
    updated[resource] += counts.updated;
  };

  for (const hosts of inBatches(usableHosts(report, warnings))) {
    tally('assets', await writeAssets(sql, pentestId, hosts, warnings));
    tally('observations', await writeObservations(sql, pentestId, source, hosts));
    tally('ports', await recordPorts(sql, pentestId, hosts.flatMap(portFacts)));
  }
  const findings = await writeFindings(sql, { pentestId, source, importer }, report.findings ?? []);
  tally('findings', findings);
  return {
    hosts: new Set(report.hosts.map((host) => host.address)).size,
    created,
    updated,
    warnings: [...report.warnings, ...warnings.list(), ...findings.warnings],
  };
}
