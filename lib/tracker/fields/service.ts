import { quote, Refusal } from '../../core/refusal.ts';
import { whenTaken } from '../../db/errors.ts';
import { slugify } from '../../formats/text/words.ts';
import type { Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import { carryOver, clearValues } from './carry-over.ts';
import { getField, readFields } from './definitions.ts';
import { MAX_FIELDS, MAX_NAME_LENGTH } from './limits.ts';
import {
  type CustomField,
  type FieldChanges,
  type FieldHolder,
  type FieldInput,
  fieldName,
} from './schemas.ts';

function nameFrom(label: string): string {
  const { data } = fieldName.safeParse(slugify(label)?.replaceAll('-', '_').slice(0, MAX_NAME_LENGTH));
  if (data) return data;
  throw new Refusal('invalid', `name is required, because none can be made from the label ${quote(label)}`);
}

function requireChoices({ type, choices }: Pick<CustomField, 'type' | 'choices'>): void {
  if (type === 'choice' && choices.length === 0) throw new Refusal('invalid', 'choices must not be empty');
  if (type !== 'choice' && choices.length > 0)
    throw new Refusal('invalid', `choices must be empty, because the type is ${type} and not choice`);
}

/** Numbers the fields from 1, with one of them moved. */
async function renumber(
  sql: Sql,
  orgId: number,
  holder: FieldHolder,
  moved?: Pick<CustomField, 'id' | 'position'>,
): Promise<void> {
  const ids = (await readFields(sql, orgId, holder)).map(({ id }) => id).filter((id) => id !== moved?.id);
  if (moved) ids.splice(moved.position - 1, 0, moved.id);
  await sql`
    update tracker_custom_fields set position = array_position(${ids}::bigint[], id) where id = any(${ids}::bigint[])`;
}

export async function createField(sql: Sql, orgId: number, input: FieldInput): Promise<CustomField> {
  const { applies_to, label, choices = [], name = nameFrom(label), position = MAX_FIELDS } = input;
  const { type = choices.length > 0 ? 'choice' : 'text' } = input;
  requireChoices({ type, choices });
  if ((await readFields(sql, orgId, applies_to)).length >= MAX_FIELDS)
    throw new Refusal(
      'conflict',
      `An organization has at most ${MAX_FIELDS} custom fields for ${applies_to}s`,
    );
  const [{ id }] = await sql<[{ id: number }]>`
    insert into tracker_custom_fields ${sql({ ...input, name, type, choices, position, org_id: orgId })}
    returning id`.catch(whenTaken(`The name ${quote(name)} is taken by another field of ${applies_to}s`));
  await renumber(sql, orgId, applies_to, { id, position });
  return getField(sql, id);
}

export async function updateField(
  sql: Sql,
  caller: Caller,
  before: CustomField,
  { replace, ...changes }: FieldChanges,
): Promise<CustomField> {
  const keepsChoices = (changes.type ?? before.type) === 'choice';
  const after = { ...before, choices: keepsChoices ? before.choices : [], ...changes };
  requireChoices(after);
  await carryOver(sql, caller, before, after, replace);
  await sql`
    update tracker_custom_fields set ${sql(after, 'label', 'type', 'choices', 'required', 'in_report')}
    where id = ${before.id}`;
  if (after.position !== before.position) await renumber(sql, caller.org.id, before.applies_to, after);
  return getField(sql, before.id);
}

export async function deleteField(
  sql: Sql,
  caller: Caller,
  id: number,
  discardsValues = false,
): Promise<void> {
  const field = await getField(sql, id);
  await clearValues(sql, caller, field, discardsValues);
  await sql`delete from tracker_custom_fields where id = ${id}`;
  await renumber(sql, caller.org.id, field.applies_to);
}
