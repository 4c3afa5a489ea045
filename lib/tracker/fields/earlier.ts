import type { Fragment, Sql } from '../../platform/db.ts';
import type { FieldValues } from '../operations/fields.ts';
import { carried } from './carry-over.ts';
import { readFields } from './definitions.ts';
import type { GivenValues } from './schemas.ts';
import { namesThatDiffer } from './values.ts';

/** The changes that take a finding's values back to earlier ones, and the fields that no longer take theirs. */
export async function changesBackTo(
  sql: Sql,
  orgId: Fragment,
  now: FieldValues,
  earlier: FieldValues,
): Promise<{ changes: GivenValues; unfit: string[] }> {
  const fields = await readFields(sql, orgId, 'finding');
  const changes: GivenValues = {};
  const unfit: string[] = [];
  for (const name of namesThatDiffer(now, earlier)) {
    const [field, held] = [fields.find((each) => each.name === name), earlier[name]];
    const value = held === undefined ? null : field && carried(field, held);
    if (value === undefined) unfit.push(name);
    else changes[name] = value;
  }
  return { changes, unfit };
}
