import { Refusal } from '../../core/refusal.ts';
import { requireUnchanged, type Seen } from '../../formats/input/seen.ts';
import { isJsonObject } from '../../formats/json/object.ts';
import type { FieldValues } from '../operations/fields.ts';
import type { GivenValues } from './schemas.ts';
import { byPath } from './values.ts';

/**
 * `seen` for a record with custom fields, each of which conflicts alone, under its path. One that is being
 * changed and is absent from `seen.fields` was read without a value.
 */
export function requireValuesSeen(
  { fields: read, ...seen }: Seen,
  stored: { fields: FieldValues },
  wanted: { fields?: GivenValues },
): void {
  if (read !== undefined && !isJsonObject(read))
    throw new Refusal('invalid', 'seen.fields must be an object');
  const names = read ? Object.keys({ ...read, ...wanted.fields }) : [];
  requireUnchanged(
    { ...seen, ...byPath(read ?? {}, names) },
    { ...stored, ...byPath(stored.fields, names) },
    { ...wanted, ...byPath(wanted.fields ?? {}) },
  );
}
