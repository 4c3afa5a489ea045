import assert from 'node:assert/strict';
import type { TestServer } from '../../support/server.ts';
import { memoryGrowth } from '../memory.ts';
import { nessusReport } from '../nessus-report.ts';
import { trackerOf } from '../tracker.ts';
import { timed, type Workload } from '../workload.ts';

/** `--scale` leaves this alone: three times as much would pass max_import_bytes. */
const MEBIBYTES = 100;

async function importer(server: TestServer) {
  const call = await trackerOf(server);
  const report = nessusReport(MEBIBYTES * 2 ** 20);

  /** Each run starts on empty tables. */
  async function newPentest(): Promise<number> {
    await server.sql('truncate tracker_assets, tracker_ports, tracker_sightings, tracker_findings cascade');
    return (await call('POST', '/pentests', { name: 'Import' })).id;
  }

  async function ingestInto(id: number) {
    const { result, seconds } = await timed(() => call('POST', `/pentests/${id}/ingest`, report.text));
    assert.equal(result.created.assets, report.hosts);
    assert.equal(result.created.findings, report.plugins);
    return seconds;
  }

  async function memory() {
    // Emptying the tables restarts a server on the embedded database, so it comes first.
    const id = await newPentest();
    return (await memoryGrowth(server, () => ingestInto(id))) / report.text.length;
  }

  async function undo() {
    const id = await newPentest();
    await ingestInto(id);
    const [kept] = (await call('GET', `/pentests/${id}/imports`)).items;
    const { seconds } = await timed(() => call('DELETE', `/pentests/${id}/imports/${kept.id}`));
    for (const list of ['assets', 'ports', 'findings', 'imports'])
      assert.equal((await call('GET', `/pentests/${id}/${list}`)).total, 0, `The undo left ${list}`);
    return seconds;
  }

  return { ingest: async () => ingestInto(await newPentest()), memory, undo };
}

type Importer = Awaited<ReturnType<typeof importer>>;

const measures: [name: string, description: string, unit: string, run: (it: Importer) => Promise<number>][] =
  [
    ['import', `Import a Nessus file of ${MEBIBYTES} MiB`, 's', (it) => it.ingest()],
    ['memory', 'Peak memory growth during it', 'times the file', (it) => it.memory()],
    ['undo', 'Undo that import', 's', (it) => it.undo()],
  ];

export const nessusImports: Workload[] = measures.map(([name, description, unit, run]) => ({
  name: `nessus-${name}`,
  description,
  unit,
  fixture: importer,
  prepare: async (_exchange, it: Importer) => () => run(it),
}));
