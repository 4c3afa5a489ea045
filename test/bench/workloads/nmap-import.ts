import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import postgres from 'postgres';
import { readNmap } from '../../../lib/tracker/imports/read/nmap.ts';
import { startReading } from '../../../lib/tracker/imports/read/reading.ts';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import type { TestServer } from '../../support/server.ts';
import { memoryGrowth } from '../memory.ts';
import { counted, nthAddress, SCALE } from '../scale.ts';
import { trackerOf } from '../tracker.ts';
import { timed, type Workload } from '../workload.ts';

const HOSTS = 20_000 * SCALE;
const PORTS_EACH = 10;
const FLOOR_BATCH_HOSTS = 200;

export function nmapReportOf(hosts: number) {
  // A larger report names its services only, to stay within max_import_bytes.
  const service =
    SCALE > 4
      ? '<service name="http"/>'
      : '<service name="http" product="nginx" version="1.24.0" extrainfo="Ubuntu" method="probed" conf="10"><cpe>cpe:/a:igor_sysoev:nginx:1.24.0</cpe></service>';
  const ports = Array.from({ length: PORTS_EACH }, (_, n) => nmapPort(8000 + n, 'open', service));
  return nmapReport(
    Array.from({ length: hosts }, (_, n) => nmapHost({ address: nthAddress(n), ports })).join('\n'),
  );
}

async function importer(server: TestServer) {
  const call = await trackerOf(server);
  const reports = new Map([HOSTS, HOSTS / 10].map((hosts) => [hosts, nmapReportOf(hosts)]));
  const report = reports.get(HOSTS);

  /** Each run starts on empty tables. */
  async function newPentest() {
    await server.sql('truncate tracker_assets, tracker_ports, tracker_sightings cascade');
    return (await call('POST', '/pentests', { name: 'Import' })).id;
  }

  async function ingest(hosts = HOSTS) {
    const id = await newPentest();
    const { result, seconds } = await timed(() => call('POST', `/pentests/${id}/ingest`, reports.get(hosts)));
    assert.equal(result.created.ports, hosts * PORTS_EACH);
    return seconds;
  }

  /** Parsing, and plain batched inserts into the same tables in one transaction. */
  async function floor() {
    const id = await newPentest();
    const db = postgres(server.databaseUrl);
    const { seconds } = await timed(async () => {
      const { hosts } = await readNmap(await startReading([report]));
      await db.begin(async (sql) => {
        for (let at = 0; at < hosts.length; at += FLOOR_BATCH_HOSTS) {
          const batch = hosts.slice(at, at + FLOOR_BATCH_HOSTS);
          const ports = batch.flatMap(({ address, ports }) => ports.map((port) => ({ ...port, address })));
          const column = (name: string) => sql`${ports.map((port) => String(port[name]))}::text[]`;
          await sql`
            insert into tracker_assets (pentest_id, kind, value, host, address, reachability)
            select ${id}, 'ip', a, a, a::inet, 'up' from unnest(${batch.map(({ address }) => address)}::text[]) as a`;
          await sql`
            insert into tracker_ports (
              pentest_id, host, address, port, protocol, state, service, product, version, extra_info, scripts, first_seen, last_seen)
            select ${id}, a, a::inet, port::int, protocol, state, service, product, version, extra, '{}', now(), now()
            from unnest(${sql`,`.join(['address', 'port', 'protocol', 'state', 'service', 'product', 'version', 'extraInfo'].map(column))})
              as p (a, port, protocol, state, service, product, version, extra)`;
        }
      });
    });
    await db.end();
    return seconds;
  }

  async function slowestHealth() {
    let importing = true;
    const done = ingest().finally(() => {
      importing = false;
    });
    let slowest = 0;
    for (; importing; await sleep(20))
      slowest = Math.max(slowest, (await timed(() => call('GET', '/health'))).seconds);
    await done;
    return slowest * 1000;
  }

  return {
    ingest,
    floor,
    slowestHealth,
    memory: async () => (await memoryGrowth(server, ingest)) / report.length,
  };
}

type Importer = Awaited<ReturnType<typeof importer>>;

const measures: [name: string, description: string, unit: string, run: (it: Importer) => Promise<number>][] =
  [
    ['20k', `Import ${counted(HOSTS)} nmap hosts of ten ports`, 's', (it) => it.ingest()],
    ['floor', 'Parse the same and insert it bare', 's', (it) => it.floor()],
    ['2k', `Import ${counted(HOSTS / 10)} hosts`, 's', (it) => it.ingest(HOSTS / 10)],
    ['health', 'Slowest /health during the large import', 'ms', (it) => it.slowestHealth()],
    ['memory', 'Peak memory growth during it', 'times the file', (it) => it.memory()],
  ];

export const nmapImports: Workload[] = measures.map(([name, description, unit, run]) => ({
  name: `import-${name}`,
  description,
  unit,
  fixture: importer,
  prepare: async (_exchange, it: Importer) => () => run(it),
}));
