// The kinds of test, and how vitest runs them. `.ci/vitest.config.ts` repeats some on other runtimes and databases.
import { projectRoot } from './support/paths.ts';
import { skippedForLackOfData } from './support/public-data.ts';

export const under = (...paths: string[]) =>
  paths.map((path) => `test/${path}${path.endsWith('/') ? '**/*' : ''}.test.ts`);

/** These need no server and no database. */
export const UNIT = { include: ['test/**/*.unit.test.ts'], exclude: ['test/wide/**'] };

/** These start many processes, or play long random sequences against a database. */
export const SLOW = {
  include: under(
    'backup/',
    'cli/',
    'mcp/',
    'runtimes/',
    'contract/stored-data',
    'matches/matches',
    'monitoring/readiness',
    'taxii/feeds/{embedding,servers}',
    'taxii/migrations/{check,indexes,while-in-use}',
    'taxii/tlp/property',
    'taxii/v2/long-reads',
    'contract/stored-findings',
    'tracker/files/{failing-store,reveal}',
    'tracker/imports/undo',
    'tracker/findings/any-order',
    'tracker/{access,access-hidden}',
    'tracker/{files/files,findings/export,imports/vulnerabilities}',
    'taxii/migrations/shapes',
    'trust',
    'tracker/archive/{refusals,round-trip}',
    'tracker/fields/fields',
    'tracker/large-changes',
    'tracker/reports/{checks,large,masking,pdf-runs,template-tags}',
    'tracker/scope/{exclusion-property,exclusions}',
    'tracker/single-sign-on/flow',
    'tracker/scans/{pieces,tool-runs,worker}',
  ),
  exclude: UNIT.include,
};

/** These need installed programs or public data. */
export const WIDE = { include: under('wide/'), exclude: [] };

/** The rest, which call a server over HTTP. */
export const API = {
  include: ['test/**/*.test.ts'],
  exclude: [...UNIT.include, ...SLOW.include, ...WIDE.include],
};

// Generous, so that a busy machine makes the suite slow rather than red.
const TIMEOUT_MS = 300_000;

export function project(name: string, { include, exclude }, env = {}) {
  return {
    test: {
      name,
      include,
      exclude: [...exclude, ...skippedForLackOfData()],
      env,
      // A worker keeps its modules, and with them its warm server, from file to file.
      isolate: false,
      execArgv: ['--liftoff-only'],
      testTimeout: TIMEOUT_MS,
      hookTimeout: TIMEOUT_MS,
      expect: { poll: { timeout: TIMEOUT_MS / 2 } },
    },
  };
}

export function runOptions(projects: object[]) {
  // More workers than two cores can serve, since many tests spend their time waiting.
  return {
    root: projectRoot,
    test: { globalSetup: 'test/support/global-setup.ts', maxWorkers: 3, projects },
  };
}
