import { ApiError } from '../../lib/client/http.ts';
import type { BodyOf, TrackerClient } from '../../lib/client/tracker.ts';
import { quote } from '../../lib/http/errors.ts';
import type { Asset } from '../../lib/tracker/assets/schemas.ts';
import type { Scope } from '../../lib/tracker/scope/decision.ts';
import type { Command } from '../terminal/command.ts';
import { counted } from '../terminal/text.ts';
import { collect } from './listing.ts';
import { exportCommand } from './scope-export.ts';
import { explainPlace, readScopeValues, refuseHeadings, type ScopeValue } from './scope-values.ts';
import type { Workspace } from './workspace.ts';

const MARK = 'POST /pentests/{pentest_id}/assets/scope/bulk';
const ASSETS = 'GET /pentests/{pentest_id}/assets';
const RANGES = 'GET /pentests/{pentest_id}/ip-ranges';
const MARKED = { scope: 'in_scope,out_of_scope' };

interface Marking extends Pick<Asset, 'id' | 'value' | 'scope'> {
  kind: Asset['kind'] | 'range';
  /** Null for a range, whose addresses may differ. */
  effective_scope: Scope | null;
}

async function listMarkings(tracker: TrackerClient, pentest_id: number): Promise<Marking[]> {
  const ranges = await collect(tracker.items(RANGES, { pentest_id, query: MARKED }));
  const assets = await collect(tracker.items(ASSETS, { pentest_id, query: MARKED }));
  return [
    ...ranges.map(
      ({ id, cidr, scope }): Marking => ({ id, kind: 'range', value: cidr, scope, effective_scope: null }),
    ),
    ...assets.map(({ id, kind, value, scope, effective_scope }) => ({
      id,
      kind,
      value,
      scope,
      effective_scope,
    })),
  ];
}

/** The server says by 400 that the text is not of the sort that was asked for. */
function noneIfInvalid(error: unknown): undefined {
  if (!(error instanceof ApiError) || error.status !== 400) throw error;
}

/** Marking creates what is missing, so a mistyped value would otherwise seem to have been removed. */
async function requireMarked(
  tracker: TrackerClient,
  pentest_id: number,
  values: ScopeValue[],
): Promise<void> {
  const marked = new Set((await listMarkings(tracker, pentest_id)).map(({ value }) => value));
  for (const value of values.filter(({ text }) => !marked.has(text))) {
    const { text, place } = value;
    const assets = await tracker
      .call(ASSETS, { pentest_id, query: { ...MARKED, value: text } })
      .catch(noneIfInvalid);
    if (text.trim() && assets?.total) continue;
    const ranges = await tracker
      .call(RANGES, { pentest_id, query: { ...MARKED, cidr: text } })
      .catch(noneIfInvalid);
    const range = text.trim() ? ranges?.items[0] : undefined;
    if (!range) throw new Error(`${place}${quote(text)} has no marking of its own; see "scope list"`);
    value.text = range.cidr;
  }
}

function markCommand(verb: string, scope: Scope, summary: string, example: string): Command<Workspace> {
  return {
    name: `scope ${verb}`,
    operands: '[...values]',
    summary,
    options: {
      '-f, --file <file>': 'Read one value a line; # starts a comment',
      '--kind <kind>': 'domain, ip, url, api or mobile (default: by the look of each value)',
    },
    examples: [example, '--file list.txt', '- < list.txt'],
    async run(input, output, connect) {
      const values = await readScopeValues(input);
      if (scope !== 'undecided') refuseHeadings(values);
      const { tracker, pentestId } = await connect();
      const pentest_id = await pentestId();
      if (scope === 'undecided') await requireMarked(tracker, pentest_id, values);
      const kind = input.text('kind') as BodyOf<typeof MARK>['kind'];
      const body = { values: values.map(({ text }) => text), scope, kind };
      const marked = await tracker.call(MARK, { pentest_id, body }).catch(explainPlace(values));
      const count = counted(marked.items.length + marked.ranges.length, 'value');
      output.result(marked, `Marked ${count} ${scope}: ${marked.created} new, ${marked.updated} changed`);
      for (const { value, effective_scope } of marked.items)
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
  exportCommand,
];
