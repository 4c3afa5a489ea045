import type { BodyOf } from '../../lib/client/tracker.ts';
import { quote } from '../../lib/core/refusal.ts';
import { oneOf } from '../../lib/formats/text/words.ts';
import type { Coverage } from '../../lib/tracker/checks/schemas.ts';
import { checkStatuses } from '../../lib/tracker/vocabularies.ts';
import type { Command } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { counted } from '../terminal/text.ts';
import { findAsset } from './assets.ts';
import { collect, fieldsOf, LIST_OPTIONS, queryOf } from './listing.ts';
import type { Workspace } from './workspace.ts';

const CHECKS = 'GET /pentests/{pentest_id}/checks';
const SET = 'POST /pentests/{pentest_id}/assets/{asset_id}/checks/bulk';
const STATUSES = oneOf(checkStatuses);

async function readCoverage({ tracker, pentestId }: Workspace): Promise<Coverage> {
  const pentest_id = await pentestId();
  const assets: Coverage['assets'] = [];
  for (let page = 1; ; page++) {
    const coverage = await tracker.call('GET /pentests/{pentest_id}/coverage', {
      pentest_id,
      query: { page },
    });
    assets.push(...coverage.assets);
    if (assets.length >= coverage.assets_total || coverage.assets.length === 0)
      return { ...coverage, assets };
  }
}

export const checkCommands: Command<Workspace>[] = [
  {
    name: 'check list',
    operands: '[asset]',
    summary: "List an asset's checks, opening its catalogue, or all opened checks",
    options: { '--status <list>': STATUSES, '--category <list>': 'Categories', ...LIST_OPTIONS },
    examples: ['https://shop.example.com --status todo', '--status failed'],
    async run(input, output, connect) {
      const workspace = await connect();
      const [name] = input.operands;
      const asset_id = name === undefined ? undefined : (await findAsset(workspace, name)).id;
      const query = { ...queryOf(input, 'status', 'category'), asset_id };
      const checks = workspace.tracker.items(CHECKS, { pentest_id: await workspace.pentestId(), query });
      output.table('check', await collect(checks), {
        ASSET: (check) => check.asset_id,
        REF: (check) => check.ref,
        STATUS: (check) => check.status,
        CATEGORY: (check) => check.category,
        TITLE: (check) => check.title,
      });
    },
  },
  {
    name: 'check set',
    operands: '<asset> [...refs]',
    summary: "Record the result of some of an asset's checks",
    options: {
      '--status <status>': `${STATUSES} (required)`,
      '--notes <text>': 'Replaces their notes',
      '--category <name>': 'Every check of this category',
      '--all': 'Every check of the asset',
    },
    examples: ['192.0.2.10 IP-01 IP-02 --status passed', '12 --all --status not_applicable'],
    async run(input, output, connect) {
      const [name, ...refs] = input.operands;
      const status = input.required('status') as BodyOf<typeof SET>['status'];
      const category = input.text('category');
      if ([refs.length > 0, category !== undefined, input.flag('all')].filter(Boolean).length !== 1)
        throw new UsageError('Choose the checks by refs, by --category or with --all');
      const workspace = await connect();
      const { id: asset_id, pentest_id, value } = await findAsset(workspace, name);
      const checks =
        refs.length > 0
          ? await collect(workspace.tracker.items(CHECKS, { pentest_id, query: { asset_id } }))
          : undefined;
      const check_ids =
        checks &&
        refs.map((ref) => {
          const check = checks.find((each) => each.ref.toLowerCase() === ref.toLowerCase());
          if (!check) throw new Error(`${value} has no check ${quote(ref)}; see "check list"`);
          return check.id;
        });
      const body = { ...fieldsOf(input, 'notes'), status, category, check_ids };
      const result = await workspace.tracker.call(SET, { pentest_id, asset_id, body });
      output.result(result, `Set ${counted(result.updated, 'check')} of ${value} to ${status}`);
    },
  },
  {
    name: 'check coverage',
    summary: 'Show how many checks are done on each asset',
    examples: ['', '--json'],
    async run(_input, output, connect) {
      const coverage = await readCoverage(await connect());
      if (output.json) return output.result(coverage);
      output.table('opened asset', coverage.assets, {
        ASSET: (asset) => asset.asset_id,
        VALUE: (asset) => asset.value,
        DONE: (asset) => asset.done,
        TOTAL: (asset) => asset.total,
        FAILED: (asset) => asset.by_status.failed,
      });
      output.note(`${coverage.done} of ${counted(coverage.total, 'check')} done (${coverage.percent}%)`);
    },
  },
];
