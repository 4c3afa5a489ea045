import type { BodyOf, TrackerClient } from '../../lib/client/tracker.ts';
import { quote } from '../../lib/core/refusal.ts';
import type { Asset, ListedAsset } from '../../lib/tracker/assets/schemas.ts';
import type { Scope } from '../../lib/tracker/scope/decision.ts';
import { readRange, readRanges } from '../../lib/tracker/scope/reading/ranges.ts';
import { isRangeValue } from '../../lib/tracker/scope/reading/value.ts';
import { possibleValues, tryAssetValue } from '../../lib/tracker/values/asset-value.ts';
import type { Command } from '../terminal/command.ts';
import { counted } from '../terminal/text.ts';
import { collect } from './listing.ts';
import { scopeCheckCommand } from './scope-check.ts';
import { scopeExportCommand } from './scope-export.ts';
import { nameTheLine, readScopeValues, type ScopeValue } from './scope-values.ts';
import type { Workspace } from './workspace.ts';

const MARK = 'POST /pentests/{pentest_id}/assets/scope/bulk';
const ASSETS = 'GET /pentests/{pentest_id}/assets';
const RANGES = 'GET /pentests/{pentest_id}/ip-ranges';
const MARKED = { scope: 'in_scope,out_of_scope' };

interface Marking extends Pick<ListedAsset, 'id' | 'value' | 'scope' | 'kept_out'> {
  kind: Asset['kind'] | 'range';
  effective_scope: Scope;
}

async function listMarkings(tracker: TrackerClient, pentest_id: number): Promise<Marking[]> {
  const ranges = await collect(tracker.items(RANGES, { pentest_id, query: MARKED }));
  const assets = await collect(tracker.items(ASSETS, { pentest_id, query: MARKED }));
  return [
    ...ranges.map(
      ({ id, cidr, scope, effective_scope }): Marking => ({
        id,
        kind: 'range',
        value: cidr,
        scope,
        effective_scope,
      }),
    ),
    ...assets.map(({ id, kind, value, scope, effective_scope, kept_out }) => ({
      kept_out,
      id,
      kind,
      value,
      scope,
      effective_scope,
    })),
  ];
}

/** Marking creates what is missing, so a mistyped value would otherwise seem to have been removed. */
async function requireMarked(
  tracker: TrackerClient,
  pentest_id: number,
  values: ScopeValue[],
  kind: Asset['kind'] | undefined,
): Promise<void> {
  const marked = new Set((await listMarkings(tracker, pentest_id)).map(({ value }) => value));
  for (const value of values.filter(({ text }) => !marked.has(text))) {
    const { text, origin } = value;
    const cidrs = isRangeValue(text, kind) ? readRanges(text).cidrs : undefined;
    if (
      cidrs
        ? cidrs.every((cidr) => marked.has(cidr))
        : possibleValues(text, kind).some((each) => marked.has(each))
    )
      continue;
    // One address can also be marked as a range.
    const address = tryAssetValue(text, 'ip')?.value;
    const block = address && readRange(address).cidr;
    if (!block || !marked.has(block))
      throw new Error(`${origin}${quote(text)} has no marking of its own; see "scope list"`);
    value.text = block;
  }
}

function markCommand(verb: string, scope: Scope, summary: string, example: string): Command<Workspace> {
  return {
    name: `scope ${verb}`,
    operands: '[...values]',
    summary,
    options: {
      '-f, --file <file>': 'Read a list or a CSV file; # starts a comment',
      '--column <column>': 'Its number or heading, where several columns hold values',
      '--kind <kind>': 'domain, ip, url, api or mobile (default: by the look of each value)',
    },
    examples: [example, '--file list.txt', '--file hosts.csv --column 2', '- < list.txt'],
    async run(input, output, connect) {
      const kind = input.text('kind')?.toLowerCase() as BodyOf<typeof MARK>['kind'];
      const { values, skipped } = await readScopeValues(input, {
        kind,
        scope,
        wordsAreNames: scope === 'undecided',
      });
      const { tracker, pentestId } = await connect();
      const pentest_id = await pentestId();
      if (scope === 'undecided') await requireMarked(tracker, pentest_id, values, kind);
      // Only a value typed by itself lifts an exclusion. A list never does, even one of a single value.
      const keep_exclusions = scope === 'in_scope' && values.some(({ origin }) => origin);
      const body = { values: values.map(({ text }) => text), scope, kind, keep_exclusions };
      const marked = await tracker.call(MARK, { pentest_id, body }).catch(nameTheLine(values));
      const { items, ranges, passed_over, warnings } = marked;
      const count = counted(items.length + ranges.length, 'value');
      output.result(marked, `Marked ${count} ${scope}: ${marked.created} new, ${marked.updated} changed`);
      for (const { origin, text } of skipped) output.note(`Skipped ${origin}${quote(text)}`);
      for (const { reason } of passed_over)
        output.note(`Passed over: ${reason}. To change that, name it alone`);
      for (const warning of warnings) output.note(warning);
      for (const { value, effective_scope } of [
        ...ranges.map((range) => ({ ...range, value: range.cidr })),
        ...items,
      ])
        if (effective_scope !== scope) output.note(`${value} is ${effective_scope} through another marking`);
    },
  };
}

export const scopeCommands: Command<Workspace>[] = [
  {
    name: 'scope list',
    summary: 'List the ranges and assets that are marked in or out of scope',
    examples: ['', '--json'],
    async run(_input, output, connect) {
      const { tracker, pentestId } = await connect();
      output.table('marking', await listMarkings(tracker, await pentestId()), {
        VALUE: (marking) => marking.value,
        KIND: (marking) => marking.kind,
        MARKED: (marking) => marking.scope,
        EFFECTIVE: (marking) => marking.effective_scope,
        NOTE: (marking) =>
          marking.scope === marking.effective_scope ? marking.kept_out && 'kept out' : 'overruled',
      });
    },
  },
  markCommand(
    'add',
    'in_scope',
    'Put names, addresses, ranges or URLs in scope',
    "192.0.2.0/24 '*.example.com'",
  ),
  markCommand('exclude', 'out_of_scope', 'Put them out of scope; an exclusion always wins', '192.0.2.1'),
  markCommand('remove', 'undecided', 'Take their marking away', '192.0.2.1'),
  scopeCheckCommand,
  scopeExportCommand,
];
