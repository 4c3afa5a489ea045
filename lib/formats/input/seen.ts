import { z } from 'zod';
import { quote, Refusal } from '../../core/refusal.ts';
import { isJsonObject } from '../json/object.ts';

/** Fields of a record, each with the value that the caller read. */
export type Seen = Record<string, unknown>;

export const seenField = {
  seen: z
    .record(z.string(), z.unknown())
    .optional()
    .describe('Fields as they were read. If one has changed since, 412 gives its value under `current`'),
};

/** Equal for equal values, in whatever order their keys come. */
function spell(value: unknown): string {
  return JSON.stringify(value, (_, part) =>
    isJsonObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );
}

/** A field that already has the wanted value is no conflict, so a request can be repeated after a lost reply. */
export function requireUnchanged(seen: Seen, stored: Seen, wanted: Seen): void {
  const unknown = Object.keys(seen).find((name) => !Object.hasOwn(stored, name));
  if (unknown !== undefined)
    throw new Refusal('invalid', `seen has ${quote(unknown)}, which is no field of this record`);
  const changed = Object.keys(seen).filter(
    (name) => ![seen[name], wanted[name]].map(spell).includes(spell(stored[name])),
  );
  if (changed.length === 0) return;
  throw new Refusal(
    'precondition_failed',
    `Someone has changed ${changed.join(', ')} since you read it, so nothing was changed`,
    {},
    { current: Object.fromEntries(changed.map((name) => [name, stored[name]])) },
  );
}

/** The body without `seen`, unless someone has changed a field that it names. Call it under the record's lock. */
export async function checkedChanges<Body extends { seen?: Seen }>(
  { seen, ...changes }: Body,
  read: () => object | Promise<object>,
): Promise<Omit<Body, 'seen'>> {
  if (seen) requireUnchanged(seen, { ...(await read()) }, changes);
  return changes;
}
