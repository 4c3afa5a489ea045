import { z } from 'zod';
import { Refusal } from '../../lib/core/refusal.ts';
import type { Scope } from '../../lib/tracker/scope/decision.ts';
import { readOneSide } from '../../lib/tracker/scope/reading/one-side.ts';
import type { Gateway } from '../gateway.ts';
import { CallError, tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { asset } from './assets.ts';
import { addressCount, assetKind, number, word } from './fields.ts';
import { pageOf, paging, toPage } from './paging.ts';

const MARK = 'POST /pentests/{pentest_id}/assets/scope/bulk';

const CHECK = 'GET /pentests/{pentest_id}/scope/check';

const range = view({ id: number, cidr: word, size: addressCount, scope: word, effective_scope: word }, [
  'label',
  'notes',
]);
const verdict = view({ allowed: z.boolean(), scope: word, excluded_ports: z.array(number) }, [
  'value',
  'reason',
  'notes',
]);
const marked = view({ created: number, updated: number }, ['passed_over', 'warnings', 'skipped']);

const marking = {
  values: z.array(z.string()).optional().describe('Names, *.wildcards, addresses, ranges or URLs'),
  list: z.string().optional().describe('Or the text of a list or CSV file, not prose'),
  column: z.string().optional().describe('CSV column: number or heading'),
  kind: assetKind.optional(),
};
type Marking = z.output<z.ZodObject<typeof marking>>;

function readValues(
  { values = [], list, column, kind }: Marking,
  scope: Scope,
): { values: string[]; skipped: string[] } {
  if (values.length === 0 && !list) throw new CallError('Give values or list');
  try {
    const read = list
      ? readOneSide(list, { kind, scope, column, columnOption: 'column' })
      : { values: [], skipped: [] };
    return {
      values: [...values, ...read.values.map(({ text }) => text)],
      skipped: read.skipped.map(({ line, text }) => `line ${line}: ${text}`),
    };
  } catch (error) {
    throw error instanceof Refusal ? new CallError(`list: ${error.message}`) : error;
  }
}

async function mark(
  api: Gateway<typeof MARK>,
  input: Marking,
  scope: Scope,
): Promise<z.input<typeof marked.schema>> {
  const { values, skipped } = readValues(input, scope);
  const reply = await api.call(MARK, {
    body: { values, scope, kind: input.kind, keep_exclusions: Boolean(input.list) },
  });
  return marked.of({ ...reply, passed_over: reply.passed_over.map(({ reason }) => reason), skipped });
}

export const scopeTools = [
  tool({
    name: 'get_scope',
    description:
      'List IP ranges and assets marked in or out of scope. An exclusion always wins. check_scope says what may be tested.',
    routes: ['GET /pentests/{pentest_id}/ip-ranges', 'GET /pentests/{pentest_id}/assets'],
    input: paging,
    output: { ranges: z.object(pageOf(range.schema)), assets: z.object(pageOf(asset.schema)) },
    async run(query, api) {
      const [ranges, assets] = await Promise.all([
        api.call('GET /pentests/{pentest_id}/ip-ranges', { query }),
        api.call('GET /pentests/{pentest_id}/assets', {
          query: { ...query, scope: 'in_scope,out_of_scope' },
        }),
      ]);
      return { ranges: toPage(ranges, range.of), assets: toPage(assets, asset.of) };
    },
  }),
  tool({
    name: 'check_scope',
    description:
      'Say whether an address, range, name, URL or host:port may be tested, and why. Ask before you send traffic.',
    routes: [CHECK],
    input: { value: z.string(), kind: marking.kind },
    output: verdict.schema.shape,
    run: async (query, api) => verdict.of(await api.call(CHECK, { query })),
  }),
  tool({
    name: 'narrow_scope',
    description: 'Mark values out of scope, which also stops scans of them. It can never add to the scope.',
    routes: [MARK],
    writes: { destructive: true, idempotent: true },
    input: marking,
    output: marked.schema.shape,
    // Not `undecided`, which would lift an exclusion.
    run: (input, api) => mark(api, input, 'out_of_scope'),
  }),
  tool({
    name: 'widen_scope',
    description:
      'Mark values in scope, or clear their marking with undecided. One value alone loses its exclusion; among several, exclusions are passed over. Use it only when the user asks for this change.',
    routes: [MARK],
    writes: { destructive: true, idempotent: true },
    input: { ...marking, scope: z.enum(['in_scope', 'undecided']).default('in_scope') },
    output: marked.schema.shape,
    run: (input, api) => mark(api, input, input.scope),
  }),
];
