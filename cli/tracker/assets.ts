import { ApiError } from '../../lib/client/http.ts';
import type { BodyOf } from '../../lib/client/tracker.ts';
import { quote } from '../../lib/core/refusal.ts';
import { oneOf } from '../../lib/formats/text/words.ts';
import type { Asset } from '../../lib/tracker/assets/schemas.ts';
import { readAssetValue } from '../../lib/tracker/scope/reading/value.ts';
import { assetKinds, reachabilities } from '../../lib/tracker/vocabularies.ts';
import type { Command, Options } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { escapeForTerminal } from '../terminal/text.ts';
import { collect, fieldsOf, LIST_OPTIONS, labelled, queryOf } from './listing.ts';
import type { Workspace } from './workspace.ts';

const ASSETS = 'GET /pentests/{pentest_id}/assets';
const KINDS = oneOf(assetKinds);
const REACHABILITIES = oneOf(reachabilities);
const FIELD_OPTIONS: Options = { '--reachability <state>': REACHABILITIES, '--notes <text>': 'Notes' };

/** The current engagement's asset with this id, value or alias. */
export async function findAsset({ tracker, pentestId }: Workspace, name = ''): Promise<Asset> {
  // The server ignores an empty filter.
  if (!name.trim()) throw new UsageError('The asset is empty; give its id, value or alias');
  const pentest_id = await pentestId();
  const [asset] = /^\d+$/.test(name)
    ? [await tracker.call('GET /assets/{asset_id}', { asset_id: Number(name) })]
    : (await tracker.call(ASSETS, { pentest_id, query: { value: name } })).items;
  if (asset?.pentest_id === pentest_id) return asset;
  throw new ApiError(404, `This engagement has no asset ${quote(name)}; see "asset list" and "asset add"`);
}

export const assetCommands: Command<Workspace>[] = [
  {
    name: 'asset list',
    summary: 'List the assets',
    options: {
      '--kind <list>': KINDS,
      '--scope <list>': 'The effective scope: in_scope, out_of_scope or undecided',
      '--reachability <list>': REACHABILITIES,
      ...LIST_OPTIONS,
    },
    examples: ['--scope in_scope', '--kind domain,url -q staging'],
    async run(input, output, connect) {
      const effective_scope = input.all('scope').join(',');
      const query = { ...queryOf(input, 'kind', 'reachability'), effective_scope };
      const { tracker, pentestId } = await connect();
      const assets = await collect(tracker.items(ASSETS, { pentest_id: await pentestId(), query }));
      // A list of in-scope assets is often piped into scanners, so it must hold no excluded one.
      const left = /^in.scope$/i.test(effective_scope) ? assets.filter(({ kept_out }) => kept_out) : [];
      for (const { value } of left)
        output.note(`Left out: an exclusion keeps ${value} out; see "scope check"`);
      output.table('asset', left.length > 0 ? assets.filter(({ kept_out }) => !kept_out) : assets, {
        ID: (asset) => asset.id,
        KIND: (asset) => asset.kind,
        VALUE: (asset) => asset.value,
        SCOPE: (asset) => (asset.kept_out ? 'kept_out' : asset.effective_scope),
        REACHABILITY: (asset) => asset.reachability,
      });
    },
  },
  {
    name: 'asset view',
    operands: '<asset>',
    summary: 'Show an asset, named by id, value or alias, with its observations',
    examples: ['www.example.com', '12 --json'],
    async run(input, output, connect) {
      const workspace = await connect();
      const asset = await findAsset(workspace, input.operands[0]);
      const ids = { asset_id: asset.id };
      const aliases = await collect(workspace.tracker.items('GET /assets/{asset_id}/aliases', ids));
      const observations = await collect(workspace.tracker.items('GET /assets/{asset_id}/observations', ids));
      const lines = labelled({
        ID: asset.id,
        Kind: asset.kind,
        Value: asset.value,
        Scope: asset.effective_scope,
        Marked: asset.scope,
        Reachability: asset.reachability,
        Aliases: aliases.map(({ value }) => value).join('\n'),
        Observed: observations.map(({ kind, value }) => `${kind} ${escapeForTerminal(value)}`).join('\n'),
        Notes: asset.notes,
      });
      if (output.json) output.result({ ...asset, aliases, observations });
      else output.lines(lines);
    },
  },
  {
    name: 'asset add',
    operands: '<value>',
    summary: 'Record an asset, without marking its scope',
    options: { '--kind <kind>': `${KINDS} (default: by the look of the value)`, ...FIELD_OPTIONS },
    examples: ['192.0.2.10', 'com.example.app --kind mobile'],
    async run(input, output, connect) {
      const route = 'POST /pentests/{pentest_id}/assets';
      const value = input.operands[0] ?? '';
      const kind = (input.text('kind') ?? readAssetValue(value).kind) as BodyOf<typeof route>['kind'];
      const body = { ...fieldsOf(input, 'reachability', 'notes'), kind, value };
      const { tracker, pentestId } = await connect();
      const asset = await tracker.call(route, { pentest_id: await pentestId(), body });
      output.result(asset, `Created asset ${asset.id}, ${asset.value} (${asset.effective_scope})`);
    },
  },
  {
    name: 'asset edit',
    operands: '<asset>',
    summary: 'Change an asset',
    options: { '--value <value>': 'A new value', '--kind <kind>': KINDS, ...FIELD_OPTIONS },
    examples: ['192.0.2.10 --reachability up --notes "Jump host"'],
    async run(input, output, connect) {
      const body = fieldsOf(input, 'value', 'kind', 'reachability', 'notes');
      if (Object.keys(body).length === 0) throw new UsageError('Name something to change');
      const workspace = await connect();
      const { id } = await findAsset(workspace, input.operands[0]);
      const asset = await workspace.tracker.call('PATCH /assets/{asset_id}', { asset_id: id, body });
      output.result(asset, `Changed asset ${asset.id}, ${asset.value}`);
    },
  },
  {
    name: 'asset delete',
    operands: '<...assets>',
    summary: 'Delete assets with their ports, checks, observations and files: all of them, or none',
    options: { '--yes': 'Confirm it (required)' },
    examples: ['old.example.com --yes', '192.0.2.7 192.0.2.8 --yes'],
    async run(input, output, connect) {
      if (!input.flag('yes')) throw new UsageError('This also deletes the work on each asset; add --yes');
      const workspace = await connect();
      const assets = new Map<number, Asset>();
      for (const name of input.operands) {
        const asset = await findAsset(workspace, name);
        assets.set(asset.id, asset);
      }
      await workspace.tracker.call('POST /pentests/{pentest_id}/assets/bulk-delete', {
        pentest_id: await workspace.pentestId(),
        body: { asset_ids: [...assets.keys()] },
      });
      const deleted = [...assets.values()];
      output.result(
        input.operands.length === 1 ? deleted[0] : deleted,
        ...deleted.map(({ id, value }) => `Deleted asset ${id}, ${value}`),
      );
    },
  },
];
