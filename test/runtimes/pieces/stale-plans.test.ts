// A plan that was made for tiny tables stays in use while an import grows them.
import { expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { setUpOwner } from '../../support/tracker.ts';
import { newWork, scanOf } from '../../support/triage.ts';
import { readsOf, useMounted } from './mounted.ts';

const mounted = useMounted();

const ROWS = 40;
/** PostgreSQL keeps a statement's plan after its fifth run. */
const RUNS_TO_KEEP = 6;
const GROWING = ['assets', 'ports', 'observations', 'findings', 'occurrences', 'results', 'revisions'];

async function tableScans(): Promise<Record<string, number>> {
  await mounted.raw`select pg_stat_force_next_flush()`;
  const rows = await mounted.raw`
    select name, pg_stat_get_numscans(('tracker_' || name)::regclass) as scans from unnest(${GROWING}::text[]) name`;
  return Object.fromEntries(rows.map(({ name, scans }) => [name, scans]));
}

test('no read scans a table once for each of its rows', async () => {
  const owner = await setUpOwner(mounted);
  const work = await newWork(owner);
  async function grow(numbers: number[]) {
    const hosts = numbers.map((n) => ({ address: `192.0.2.${n}`, ports: [nmapPort(443)] }));
    await work.ingest(nmapReport(...hosts.map(nmapHost)));
    await work.ingest(scanOf(1, ...numbers.map((n) => ({ host: `192.0.2.${n}`, plugin: `${n}` }))));
    const finding_ids = (await work.findings()).map(({ id }) => id);
    await owner.post(`${work.path}/findings/bulk`, { finding_ids, status: 'open' });
  }
  await grow([1]);
  const [[finding], [asset]] = [await work.findings(), await work.list('assets')];
  const paths = readsOf({ pentest_id: work.id, finding_id: finding.id, asset_id: asset.id, org_id: 1 });
  await mounted.raw`analyze`;
  for (const path of paths) for (let run = 0; run < RUNS_TO_KEEP; run++) await owner.send('GET', path);
  await grow(Array.from({ length: ROWS }, (_, n) => n + 2));

  const repeated: string[] = [];
  for (const path of paths) {
    const before = await tableScans();
    await owner.send('GET', path);
    for (const [table, scans] of Object.entries(await tableScans()))
      if (scans - before[table] > ROWS / 2) repeated.push(`${path} ${table} ${scans - before[table]}`);
  }
  expect(repeated).toEqual([]);
  expect((await tableScans()).findings).toBeGreaterThan(0);
});
