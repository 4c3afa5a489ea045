import { api } from '../../data/api.ts';
import type { Reading } from './reader/list.ts';
import type { Side } from './reader/wording.ts';

/** The values that are marked out of scope already. */
export async function loadExclusions(pentest_id: number): Promise<Set<string>> {
  const excluded = new Set<string>();
  const input = { pentest_id, query: { scope: 'out_of_scope' } };
  for await (const { cidr } of api.items('GET /pentests/{pentest_id}/ip-ranges', input)) excluded.add(cidr);
  for await (const { value } of api.items('GET /pentests/{pentest_id}/assets', input)) excluded.add(value);
  return excluded;
}

/** Exclusions go first, so that a failure never leaves more in scope than the list allows. */
export async function applyList(pentest_id: number, chosen: Reading[]): Promise<void> {
  const valuesOn = (side: Side): string[] =>
    chosen.flatMap((each) => (each.side === side && each.value) || []);
  const excluded = new Set(valuesOn('out_of_scope'));
  const included = valuesOn('in_scope').filter((value) => !excluded.has(value));
  const labels = new Map(chosen.filter(({ label }) => label).map(({ value, label }) => [value, label]));
  const labelling: (() => Promise<unknown>)[] = [];
  let done = 'Nothing was changed.';

  async function mark(scope: Side, values: string[]): Promise<void> {
    if (values.length === 0) return;
    const body = { scope, values };
    const { items, ranges } = await api.call('POST /pentests/{pentest_id}/assets/scope/bulk', {
      pentest_id,
      body,
    });
    for (const { id, cidr } of ranges.filter((range) => !range.label && labels.has(range.cidr))) {
      const input = { pentest_id, range_id: id, body: { label: labels.get(cidr) } };
      labelling.push(() => api.call('PATCH /pentests/{pentest_id}/ip-ranges/{range_id}', input));
    }
    for (const { id, value } of items.filter((asset) => !asset.notes && labels.has(asset.value))) {
      const input = { asset_id: id, body: { notes: labels.get(value) } };
      labelling.push(() => api.call('PATCH /assets/{asset_id}', input));
    }
    done = 'The exclusions were saved, and nothing was put in scope.';
  }

  try {
    await mark('out_of_scope', [...excluded]);
    await mark('in_scope', included);
    done = 'The scope was saved, but not every label.';
    for (const label of labelling) await label();
  } catch (error) {
    throw new Error(`${done} ${(error as Error).message.replace(/^values\[\d+\] /, '')}`);
  }
}
