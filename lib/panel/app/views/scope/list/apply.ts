import type { BulkMarked } from '../../../../../tracker/marking/schemas.ts';
import { api } from '../../../data/client.ts';
import type { Value } from './choices.ts';

/** All or nothing. A refusal names the line. */
export async function applyList(pentest_id: number, values: Value[]): Promise<BulkMarked> {
  const chosen = values.flatMap(({ line, text, side, label }) =>
    side && side !== 'left' ? { line, item: { value: text, scope: side, label } } : [],
  );
  if (chosen.length === 0) throw new Error('Every value is left, so there is nothing to save.');
  const body = { items: chosen.map(({ item }) => item) };
  try {
    return await api.call('POST /pentests/{pentest_id}/scope/list', { pentest_id, body });
  } catch (error) {
    const [place, at] = /^items\[(\d+)\] /.exec((error as Error).message) ?? [];
    if (!place) throw error;
    const cause = (error as Error).message.slice(place.length);
    throw new Error(`Nothing was changed. Line ${chosen[Number(at)]?.line}: ${cause}`);
  }
}
