import { join } from 'node:path';
import postgres from 'postgres';
import { afterAll, beforeAll } from 'vitest';
import { parseSettings } from '../../../lib/config/settings.ts';
import { driverOptions } from '../../../lib/db/driver-options.ts';
import { applyMigrations } from '../../../lib/db/migrate.ts';
import type { Db } from '../../../lib/platform/db.ts';
import { createPentest } from '../../../lib/tracker/engagements/service.ts';
import { trackerSchema } from '../../../lib/tracker/migrations/index.ts';
import { checkLaunch } from '../../../lib/tracker/scans/guard/launch.ts';
import { planTask, stillAllowed } from '../../../lib/tracker/scans/guard/task.ts';
import { tools } from '../../../lib/tracker/scans/tools/index.ts';
import {
  afterPiece,
  cutPiece,
  NOTHING_DONE,
  partsLeft,
  runSpecOf,
} from '../../../lib/tracker/scans/worker/pieces.ts';
import { addressText, looksLikeRange, parseRange } from '../../../lib/tracker/values/addresses.ts';
import { parseAssetValue, tryAssetValue } from '../../../lib/tracker/values/asset-value.ts';
import { poolOver } from '../../../runtimes/embedded/socket.ts';
import { copyEmptyDatabase, createPostgresDatabase } from '../../support/databases.ts';
import { scratchFolder } from '../../support/paths.ts';

async function openDatabase() {
  if (process.env.TEST_DATABASE_URL) {
    const { url, drop } = await createPostgresDatabase(process.env.TEST_DATABASE_URL);
    return { sql: postgres(url, { ...driverOptions, max: 1 }), remove: drop };
  }
  const folder = scratchFolder();
  await copyEmptyDatabase(folder);
  const { PGlite } = await import('@electric-sql/pglite');
  const pglite = await PGlite.create(join(folder, 'database'));
  const sql = poolOver(async (messages) => (await pglite.execProtocolRaw(messages)).slice(), false);
  return { sql, remove: () => pglite.close() };
}

/** The worker's commands for a plan, in pieces that are as large as can be. */
function runsOf(task, plan) {
  const { takes, command } = tools[task.tool];
  if (takes === 'domain') return [command({ ...task, targets: [plan.name] })];
  const runs = [];
  for (let checkpoint = NOTHING_DONE; partsLeft(plan, checkpoint).length > 0; ) {
    const piece = cutPiece(task, partsLeft(plan, checkpoint)[0], Infinity);
    runs.push(command(runSpecOf(task, piece)));
    checkpoint = afterPiece(checkpoint, piece, true);
  }
  return runs;
}

/** Makes engagements to put questions to the guard about. There is no server and no tool, so nothing is sent. */
export function useGuard() {
  let sql: Db;
  let remove: () => Promise<void>;
  beforeAll(async () => {
    ({ sql, remove } = await openDatabase());
    await applyMigrations(sql, [trackerSchema]);
    await sql`insert into tracker_orgs (id, slug, name) values (1, 'red', 'Red')`;
  });
  afterAll(async () => {
    await sql.end();
    await remove();
  });

  return async (included: string[], excluded: string[] = [], fields = {}, given = {}) => {
    const pentest = await createPentest(sql, 1, { name: 'Acme', ...fields });
    const settings = parseSettings(given);
    async function mark(text, scope) {
      if (looksLikeRange(text)) {
        const { first, last } = parseRange(text);
        const row = { cidr: text, first_address: addressText(first), last_address: addressText(last) };
        return sql`
          insert into tracker_ip_ranges ${sql({ ...row, scope, pentest_id: pentest.id })}
          on conflict (pentest_id, first_address, last_address) do update set scope = excluded.scope`;
      }
      const asset = { ...parseAssetValue(text), scope, effective_scope: scope, pentest_id: pentest.id };
      return sql`
        insert into tracker_assets ${sql(asset)}
        on conflict (pentest_id, value) do update set scope = excluded.scope, effective_scope = excluded.scope`;
    }
    for (const text of included) await mark(text, 'in_scope');
    for (const text of excluded) await mark(text, 'out_of_scope');
    const taskAt = (target, { tool = 'nmap', ...choice }) =>
      ({ tool, profile: tools[tool].defaultProfile, options: {}, target, ...choice }) as never;
    return {
      pentest,
      mark,
      alias: (value, alias) => sql`
        insert into tracker_aliases (pentest_id, asset_id, value)
        select pentest_id, id, ${alias} from tracker_assets where pentest_id = ${pentest.id} and value = ${value}`,
      launch: (targets, choice = {}) =>
        checkLaunch(sql, settings, pentest, { tool: 'nmap', targets, ...choice }),
      /** With the commands that the worker makes of it. */
      async plan(target, choice = {}, resolved: string[] = [], others = {}) {
        const task = taskAt(target, choice);
        const plan = await planTask(
          sql,
          settings,
          pentest,
          task,
          async (name) => others[name] ?? (name === tryAssetValue(target)?.value ? resolved : []),
        );
        return 'skip' in plan ? plan : { ...plan, runs: runsOf(task, plan) };
      },
      allows: (target, plan, choice = {}) =>
        stillAllowed(sql, settings, pentest, taskAt(target, choice), plan),
    };
  };
}

/** What a run would be aimed at, read back from its arguments or its file. */
export function aimedAt({ args, inputFiles }): string[] {
  if (inputFiles?.['targets.txt']) return inputFiles['targets.txt'].trim().split('\n');
  return args.flatMap((arg) => arg.split(',')).filter((word) => /^\d+\.\d|:/.test(word));
}
