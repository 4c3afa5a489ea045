import { inBatches } from '../../../db/batches.ts';
import { plannerFence } from '../../../db/planner.ts';
import type { Fragment } from '../../../platform/db.ts';
import { rebuildFromSightings } from '../../assets/rebuild.ts';
import { mergePort, type PortFacts } from '../../ports/merge.ts';
import { type Subject, startSightings, subjectTables } from '../../provenance/sightings.ts';
import { addressText } from '../../values/addresses.ts';
import { registrableDomain } from '../read/canonical.ts';
import { formatNames } from '../read/formats.ts';
import { coverageIn, probesIn } from '../write/coverage.ts';
import { type AnsweredHost, assetHostsIn, detailsOf, hostBatches, portFacts } from '../write/hosts.ts';
import type { Undo } from './outcome.ts';
import type { EarlierFile } from './untraced-reading.ts';

// Marks the rows that an earlier import alone brought as its own, so that it can be undone like any other.

function hostsIn({ report, at }: EarlierFile): AnsweredHost[] {
  return [...hostBatches(report.hosts, at)].flat();
}

/** Attributes the rows `t` that match `chosen`, and the first sighting of each, to this import. */
async function claim({ sql, importId }: Undo, subject: Subject, chosen: Fragment): Promise<void> {
  await sql`
    with claimed as (update ${sql(subjectTables[subject])} t set import_id = ${importId} where ${chosen} returning id)
    update tracker_sightings set import_id = ${importId} where subject = ${subject} and import_id is null and (subject_id, id) in (
      select subject_id, min(s.id) from claimed join tracker_sightings s on subject = ${subject} and subject_id = claimed.id
      group by subject_id)`;
}

/** An asset that this import created passes to the next file that has it. */
async function passAssetsOn({ sql, pentestId, importId }: Undo, others: EarlierFile[]): Promise<void> {
  for (const file of others) {
    const domains = (file.report.subdomains ?? []).flatMap(({ name }) => registrableDomain(name) ?? []);
    const values = [...new Set([...hostsIn(file).flatMap(assetHostsIn), ...domains])];
    await sql`
      with passed as (
        update tracker_assets set import_id = ${file.import_id}
        where pentest_id = ${pentestId} and import_id = ${importId} and value = any(${values}::text[]) returning id)
      update tracker_sightings set import_id = ${file.import_id}
      where subject = 'asset' and subject_id = any(array(select id from passed)) and import_id = ${importId}`;
  }
}

/** A port that others reported too is rebuilt from their reports. */
async function claimPorts(undo: Undo, own: EarlierFile, others: EarlierFile[]): Promise<void> {
  const { sql, pentestId, result } = undo;
  const keyOf = ({ host, port, protocol }: PortFacts): string => `${host} ${port} ${protocol}`;
  const ports = new Map(
    hostsIn(own)
      .flatMap(portFacts)
      .map((port) => [keyOf(port), { ...port, reports: [] as PortFacts[] }]),
  );
  for (const port of others.flatMap(hostsIn).flatMap(portFacts)) ports.get(keyOf(port))?.reports.push(port);

  for (const batch of inBatches([...ports.values()])) {
    const rows = await sql<{ id: number; at: number }[]>`
      select p.id, at - 1 as at
      from unnest(${batch.map(({ host }) => host)}::text[], ${batch.map(({ port }) => port)}::int[],
        ${batch.map(({ protocol }) => protocol)}::text[]) with ordinality as w (host, port, protocol, at),
        lateral (
          select id from tracker_ports where pentest_id = ${pentestId} and import_id is null
            and (host, port, protocol) = (w.host, w.port, w.protocol) ${plannerFence(sql)}) p`;
    const reported = rows.map(({ id, at }) => ({ id, reports: batch[at]?.reports ?? [] }));
    const alone = reported.filter(({ reports }) => reports.length === 0).map(({ id }) => id);
    await claim(undo, 'port', sql`id = any(${alone}::bigint[])`);

    const shared = reported.flatMap(({ id, reports: [first, ...later] }) =>
      first ? { id, facts: mergePort([first, ...later]) } : [],
    );
    const ids = shared.map(({ id }) => id);
    await startSightings(sql, 'port', sql`id = any(${ids}::bigint[])`);
    await sql`
      update tracker_sightings s set facts = n.facts
      from json_to_recordset(${JSON.stringify(shared)}::text::json) as n (id bigint, facts jsonb)
      where subject = 'port' and subject_id = n.id and import_id is null`;
    result.restored.ports += await rebuildFromSightings(sql, 'port', ids);
  }
}

function observationsIn(file: EarlierFile): { host?: string; kind: string; value: string }[] {
  return [
    ...hostsIn(file).flatMap((host) =>
      detailsOf(host).map(({ about, kind, value }) => ({ host: about, kind, value })),
    ),
    ...(file.report.subdomains ?? []).map(({ name }) => ({ kind: 'subdomain', value: name })),
  ];
}

async function claimObservations(undo: Undo, own: EarlierFile, others: EarlierFile[]): Promise<void> {
  const { sql, pentestId } = undo;
  const shared = new Set(others.flatMap(observationsIn).map((observation) => JSON.stringify(observation)));
  const alone = observationsIn(own).filter((observation) => !shared.has(JSON.stringify(observation)));
  // One that a person recorded first has their source, not a tool's.
  await claim(
    undo,
    'observation',
    sql`pentest_id = ${pentestId} and import_id is null and source = any(${formatNames}::text[])
      and (case when kind = 'subdomain' then '' else (select value from tracker_assets where id = asset_id) end, kind,
        md5(case when kind = 'dns_record' then lower(rtrim(value, '.')) else value end)) in (
        select coalesce(host, '') collate "C", kind, md5(value)
        from json_to_recordset(${JSON.stringify(alone)}::text::json) as n (host text, kind text, value text))`,
  );
}

async function dropCoverage(
  { sql, pentestId }: Undo,
  own: EarlierFile,
  others: EarlierFile[],
): Promise<void> {
  const alone = (rowsOf: (file: EarlierFile) => object[]): string => {
    const texts = (file: EarlierFile): string[] => rowsOf(file).map((row) => JSON.stringify(row));
    const shared = new Set(others.flatMap(texts));
    return `[${texts(own).filter((row) => !shared.has(row))}]`;
  };
  const spans = alone(({ report }) =>
    coverageIn(report).flatMap(([stage, { intervals }]) =>
      intervals.map(({ first, last }) => ({ stage, first: addressText(first), last: addressText(last) })),
    ),
  );
  await sql`
    delete from tracker_scan_coverage where pentest_id = ${pentestId} and import_id is null
      and (stage, first_address, last_address) in (
        select * from json_to_recordset(${spans}::text::json) as n (stage text, first inet, last inet))`;
  const probes = alone(({ report, at }) =>
    probesIn(report, Date.parse(at)).map((probe) => ({ ...probe, targets: JSON.stringify(probe.targets) })),
  );
  await sql`
    delete from tracker_probes where pentest_id = ${pentestId} and import_id is null and (kind, ports, targets) in (
      select * from json_to_recordset(${probes}::text::json) as n (kind text, ports text, targets text))`;
}

export async function claimInventory(undo: Undo, own: EarlierFile, others: EarlierFile[]): Promise<void> {
  await passAssetsOn(undo, others);
  await claimPorts(undo, own, others);
  await claimObservations(undo, own, others);
  await dropCoverage(undo, own, others);
}
