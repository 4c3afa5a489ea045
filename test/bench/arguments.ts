import { parseArgs } from 'node:util';
import { runtime } from '../support/program.ts';
import type { Workload } from './workload.ts';

const RUNTIMES = ['node', 'bun', 'deno'];
const DATABASES = ['postgresql', 'embedded'];

const list = { type: 'string', multiple: true } as const;

function namesIn(values: string[] | undefined) {
  return values?.flatMap((names) => names.split(','));
}

function choice(option: string, values: string[] | undefined, known: string[]) {
  const names = namesIn(values);
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`--${option} takes ${known.join(', ')}, not "${unknown}"`);
  return names;
}

function collectionUrl(text: string) {
  if (!/^https?:\/\/.*\/collections\/[^/]/.test(text) || !URL.canParse(text))
    throw new Error('--peer takes the http or https URL of a TAXII 2.1 collection');
  return new URL(text);
}

function read(workloads: Workload[]) {
  const { values } = parseArgs({
    options: {
      only: list,
      runtime: list,
      database: list,
      peer: list,
      rounds: { type: 'string', default: '5' },
      scale: { type: 'string' },
    },
  });
  const named = namesIn(values.only)?.flatMap((name) => {
    const found = workloads.filter((workload) =>
      name.endsWith('*') ? workload.name.startsWith(name.slice(0, -1)) : workload.name === name,
    );
    if (found.length === 0) throw new Error(`There is no workload "${name}"`);
    return found;
  });
  if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error('--rounds must be a whole number above 0');
  const runtimes = choice('runtime', values.runtime, RUNTIMES);
  const databases = choice('database', values.database, DATABASES);

  // Unless told otherwise, only a whole run goes beyond Node with PostgreSQL.
  const [everyRuntime, everyDatabase] = named ? [[runtime], ['postgresql']] : [RUNTIMES, DATABASES];
  const setups = (databases ?? everyDatabase).flatMap((database) =>
    (runtimes ?? everyRuntime).map((runtime) => ({ runtime, database })),
  );
  const plan = setups.map((setup, at) => ({
    ...setup,
    chosen: (named ?? workloads).filter(
      ({ everywhere }) => everywhere || named || (at === 0 && setup.database === 'postgresql'),
    ),
  }));
  return { plan, rounds: Number(values.rounds), peers: values.peer?.map(collectionUrl) };
}

export function readArguments(workloads: Workload[]) {
  try {
    return read(workloads);
  } catch (error) {
    console.error(`${(error as Error).message}
Usage: npm run bench -- [--only NAME,...] [--rounds N] [--scale N] [--runtime ${RUNTIMES}]
         [--database ${DATABASES}] [--peer COLLECTION_URL]...
A peer's collection is written to. Credentials come from its URL, or BENCH_PEER_USERNAME and BENCH_PEER_PASSWORD.
BENCH_PEER_READERS names eight more of its accounts, with that password and with commas between, for get-callers.
Name two collections to keep the posting workload apart from the reading ones.
Workloads: ${workloads.map(({ name }) => name).join(', ')}`);
    process.exit(2);
  }
}
