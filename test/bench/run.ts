import { spawnSync } from 'node:child_process';
import { availableParallelism, cpus } from 'node:os';
import { queryPostgres } from '../support/databases.ts';
import buildPrograms from '../support/global-setup.ts';
import { readArguments } from './arguments.ts';
import { buildFloor } from './floor/start.ts';
import { OBJECT_BYTES } from './indicators.ts';
import { measure } from './measure.ts';
import { openPeer } from './peer.ts';
import { startThrowawayPostgres } from './postgres.ts';
import { createTable } from './report.ts';
import { blocklists } from './workloads/blocklist.ts';
import { clientReports } from './workloads/client-report.ts';
import { getByCallers, getOne } from './workloads/get-one.ts';
import { growth } from './workloads/growth.ts';
import { largeEngagementRequests } from './workloads/large-engagement.ts';
import { largePosts } from './workloads/large-post.ts';
import { longReads } from './workloads/long-reads.ts';
import { lookUps } from './workloads/look-up.ts';
import { intel } from './workloads/matches.ts';
import { mixedLoads } from './workloads/mixed-load.ts';
import { nessusImports } from './workloads/nessus-import.ts';
import { nmapImports } from './workloads/nmap-import.ts';
import { page } from './workloads/page.ts';
import { pageGzip } from './workloads/page-gzip.ts';
import { poll, pollMemory } from './workloads/poll.ts';
import { post } from './workloads/post.ts';
import { postMemory } from './workloads/post-memory.ts';
import { limitedPages } from './workloads/tlp.ts';
import { warmStart } from './workloads/warm-start.ts';

const workloads = [
  post,
  page,
  pageGzip,
  getByCallers,
  getOne('Bearer'),
  getOne('Basic'),
  postMemory,
  ...largePosts,
  ...growth,
  ...limitedPages,
  ...lookUps,
  ...blocklists,
  warmStart,
  poll,
  pollMemory(100_000),
  pollMemory(500_000),
  ...largeEngagementRequests,
  ...longReads,
  ...nmapImports,
  ...nessusImports,
  intel,
  ...clientReports,
  ...mixedLoads,
];

function fail(message: string): never {
  console.error(message);
  process.exit(2);
}

function versionOf(runtime: string) {
  if (runtime === 'node') return `Node ${process.versions.node}`;
  const version = /\d+\.\d+\.\d+/.exec(spawnSync(runtime, ['--version'], { encoding: 'utf8' }).stdout ?? '');
  if (!version) fail(`${runtime} was not found. Put it on the PATH, or choose others with --runtime`);
  return `${runtime === 'bun' ? 'Bun' : 'Deno'} ${version[0]}`;
}

async function describeDatabase(database: string) {
  if (database === 'embedded') return 'the embedded database';
  process.env.TEST_DATABASE_URL ||= await startThrowawayPostgres();
  const [{ server_version }] = await queryPostgres(process.env.TEST_DATABASE_URL, 'show server_version');
  return `PostgreSQL ${server_version}`;
}

const { plan, rounds, peers } = readArguments(workloads);
const versions = plan.map(({ runtime }) => versionOf(runtime));
const givenPeer = peers && (await openPeer(peers).catch((error) => fail(error.message)));
// Without a handler, a signal would skip the clean-up on exit.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
process.on('exit', await buildPrograms());
buildFloor();

console.log(
  `${availableParallelism()} cores of ${cpus()[0]?.model}. Generated objects have ${OBJECT_BYTES} bytes.`,
);
console.log(`Median (lowest to highest). Interleaved rounds after one to warm up: ${rounds}`);
for (const [at, { runtime, database, chosen }] of plan.entries()) {
  // A peer does not change with our runtime and database, so it is measured beside the first only.
  const peer = at === 0 ? givenPeer : undefined;
  const table = createTable(chosen, Boolean(peer));
  console.log(`\n${versions[at]} with ${await describeDatabase(database)}\n\n${table.heading}`);
  for (const shared of new Set(chosen.map((workload) => workload.fixture ?? workload))) {
    const group = chosen.filter((workload) => (workload.fixture ?? workload) === shared);
    await measure(group, { runtime, database, peer }, rounds, (workload, result) =>
      console.log(table.row(workload, result)),
    );
    if (group[0].everywhere) peer?.nextCollection();
  }
  if (peer?.notes.size) console.log(`\nThe peer at ${peer.origin}:\n- ${[...peer.notes].join('\n- ')}`);
}
