import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { queryPostgres } from '../support/databases.ts';
import buildPrograms from '../support/global-setup.ts';
import { runtime } from '../support/program.ts';
import { withExchange } from './exchange.ts';
import { OBJECT_BYTES } from './indicators.ts';
import { startThrowawayPostgres } from './postgres.ts';
import { createTable } from './report.ts';
import type { Workload } from './workload.ts';
import { clientReports } from './workloads/client-report.ts';
import { getOne } from './workloads/get-one.ts';
import { growth } from './workloads/growth.ts';
import { intel } from './workloads/intel.ts';
import { largeEngagementRequests } from './workloads/large-engagement.ts';
import { nmapImports } from './workloads/nmap-import.ts';
import { page } from './workloads/page.ts';
import { poll, pollMemory } from './workloads/poll.ts';
import { post } from './workloads/post.ts';
import { postMemory } from './workloads/post-memory.ts';
import { warmStart } from './workloads/warm-start.ts';

const workloads = [
  post,
  page,
  getOne('Bearer'),
  getOne('Basic'),
  postMemory,
  ...growth,
  warmStart,
  poll,
  pollMemory(100_000),
  pollMemory(500_000),
  ...largeEngagementRequests,
  ...nmapImports,
  intel,
  ...clientReports,
];

function readArguments() {
  try {
    const { values } = parseArgs({
      options: {
        scale: { type: 'string' },
        only: { type: 'string', multiple: true },
        rounds: { type: 'string', default: '5' },
      },
    });
    const chosen = values.only
      ?.flatMap((names) => names.split(','))
      .flatMap((name) => {
        const named = workloads.filter((workload) =>
          name.endsWith('*') ? workload.name.startsWith(name.slice(0, -1)) : workload.name === name,
        );
        if (named.length === 0) throw new Error(`There is no workload "${name}"`);
        return named;
      });
    if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error('--rounds must be a whole number above 0');
    return { chosen: chosen ?? workloads, rounds: Number(values.rounds) };
  } catch (error) {
    console.error(`${(error as Error).message}
Usage: npm run bench -- [--only NAME,...] [--rounds N] [--scale N]
Workloads: ${workloads.map(({ name }) => name).join(', ')}`);
    process.exit(2);
  }
}

function measure(group: Workload[], rounds: number) {
  return withExchange(async (exchange) => {
    const fixture = await group[0].fixture?.(exchange.server);
    for (const workload of group) {
      const round = await workload.prepare(exchange, fixture);
      await round();
      const figures = [];
      while (figures.length < rounds) figures.push(await round());
      console.log(table.row(workload, figures));
    }
  });
}

const { chosen, rounds } = readArguments();
// Without a handler, a signal would skip the clean-up on exit.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
process.on('exit', await buildPrograms());
process.env.TEST_DATABASE_URL ||= await startThrowawayPostgres();

const [{ server_version }] = await queryPostgres(process.env.TEST_DATABASE_URL, 'show server_version');
console.log(
  `${runtime === 'node' ? `Node ${process.version}` : runtime}, PostgreSQL ${server_version}, ${availableParallelism()} cores of ${cpus()[0]?.model}`,
);
console.log(`Generated objects have ${OBJECT_BYTES} bytes. Rounds after one to warm up: ${rounds}\n`);
const table = createTable(chosen);
console.log(table.heading);
for (const shared of new Set(chosen.map((workload) => workload.fixture ?? workload))) {
  await measure(
    chosen.filter((workload) => (workload.fixture ?? workload) === shared),
    rounds,
  );
}
