// What CI runs after `npm test`. A test is repeated only on the runtimes and databases that it depends on.
import { defineConfig } from 'vitest/config';
import { API, project, runOptions, UNIT, under, WIDE } from '../test/projects.ts';

const { OLDEST_DATABASE_URL } = process.env;
const embedded = { TEST_DATABASE_URL: '' };
const only = (...paths: string[]) => ({ include: under(...paths), exclude: UNIT.include });

/** Sockets, streams, files, child processes, and the libraries that use any of them. */
const ON_EVERY_RUNTIME = only(
  'backup/round-trip',
  'cli/{parapet-cli-work,taxii/other-servers,taxii/transfer}',
  'formats/encoding',
  'http/',
  'mcp/tool-list',
  'monitoring/',
  'panel/',
  'runtimes/{banner,connections,database-gone,import-opentaxii,serve,taxii-server,tls}',
  'taxii/{accounts/sign-in,blocklist/blocklist,feeds/feeds,v1/inbox,v1/poll,v2/long-reads,v2/writing}',
  'tracker/{api-endpoints/endpoints,journey,sessions}',
  'tracker/files/{files,reveal}',
  'tracker/findings/attachments',
  'tracker/imports/{report-variants,tool-output,vulnerabilities}',
  'tracker/reports/{evidence,html,pdf-runs,remediation,word}',
  'tracker/archive/round-trip',
  'tracker/identity/second-factor',
  'tracker/scans/{launch,tool-runs,worker}',
);

export default defineConfig(
  runOptions([
    project('wide', WIDE),
    project('postgresql', { include: API.include, exclude: [...UNIT.include, ...WIDE.include] }),
    project(
      'embedded',
      only(
        'backup/',
        'cli/taxii/ways-in',
        'contract/stored-{data,findings}',
        'matches/matches',
        'runtimes/{account-commands,banner,serve}',
        'taxii/feeds/servers',
        'taxii/migrations/{check,indexes}',
        'taxii/tlp/property',
        'taxii/v2/long-reads',
        'tracker/{access-hidden,archive/refusals,archive/round-trip,fields/fields}',
        'tracker/{reports/checks,reports/masking,scope/exclusions,single-sign-on/flow}',
        'tracker/files/failing-store',
        'tracker/findings/any-order',
        'tracker/imports/undo',
        'tracker/scans/worker',
        'tracker/{access,files/files,findings/export,imports/vulnerabilities}',
        'taxii/migrations/shapes',
        'trust',
        'wide/imports/{scanner,vulnerability}-reports',
        'wide/limits/limits',
        'wide/manual/walkthrough',
        'wide/taxii/{opentaxii-*,taxii2-bundles}',
        'wide/tracker/matches-in-real-feeds',
      ),
      embedded,
    ),
    ...['bun', 'deno'].flatMap((TEST_RUNTIME) => [
      project(TEST_RUNTIME, ON_EVERY_RUNTIME, { TEST_RUNTIME }),
      project(
        `${TEST_RUNTIME} embedded`,
        only('runtimes/{account-commands,embedded,upkeep}', 'wide/faults/durability'),
        { ...embedded, TEST_RUNTIME },
      ),
    ]),
    project(
      'oldest postgresql',
      only(
        'taxii/{accounts,admin,migrations,sync,v1,v2}/',
        'taxii/{audit/trail,blocklist/blocklist,feeds/feeds,tlp/ceilings}',
        'runtimes/{silence,taxii-server}',
        'cli/taxii/sync',
        'wide/taxii/{opentaxii-*,taxii2-*}',
      ),
      {
        TEST_DATABASE_URL: OLDEST_DATABASE_URL,
        TEST_SERVER: 'taxii-server',
      },
    ),
  ]),
);
