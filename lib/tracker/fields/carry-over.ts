import { quote, Refusal } from '../../core/refusal.ts';
import type { Sql } from '../../platform/db.ts';
import type { Caller } from '../operations/caller.ts';
import { readValue, requireValue, type Value } from './checking.ts';
import { describeHolders, type Held, isHeldOutOfSight, lockRecords, readHeld, replaceHeld } from './held.ts';
import { deleteAttachmentsOf } from './internal.ts';
import { MAX_CHOICES } from './limits.ts';
import type { CustomField, GivenValues } from './schemas.ts';

const MAX_VALUES_NAMED = 5;

/** Undefined if it does not fit, or would no longer read the same: version 1.10 is not the number 1.1. */
export function carried(field: CustomField, held: Value): Value | undefined {
  const { value } = readValue(field, String(held));
  return typeof value === 'number' && String(value) !== String(held) ? undefined : value;
}

function readReplacements(
  before: CustomField,
  after: CustomField,
  held: Held[],
  given: GivenValues,
): Map<string, Value> {
  const known = new Set([...before.choices, ...held.map(({ value }) => String(value))]);
  return new Map(
    Object.entries(given).map(([old, value]) => {
      if (!known.has(old))
        throw new Refusal(
          'invalid',
          `replace names ${quote(old)}, which is neither a choice nor a value that a record holds`,
        );
      return [old, requireValue(after, value, `replace for ${quote(old)}`)];
    }),
  );
}

function refuseMisfits(field: CustomField, misfits: Held[]): never {
  const values = [...new Set(misfits.map(({ value }) => String(value)))];
  const more = values.length > MAX_VALUES_NAMED ? [`and ${values.length - MAX_VALUES_NAMED} more`] : [];
  const named = [...values.slice(0, MAX_VALUES_NAMED).map(quote), ...more].join(', ');
  throw new Refusal(
    'conflict',
    `${quote(field.label)} would lose its value in ${describeHolders(misfits)}: ${named}. Nothing was changed. Say what replaces each value, or that it is cleared`,
    {},
    { unfit_values: values.slice(0, MAX_CHOICES) },
  );
}

/** Refuses whatever the hidden values are, since a refusal that depended on them would let them be guessed. */
async function lockAndRead(sql: Sql, caller: Caller, field: CustomField): Promise<Held[]> {
  await lockRecords(sql, caller.org.id);
  if (await isHeldOutOfSight(sql, caller, field))
    throw new Refusal(
      'forbidden',
      `Ask an owner to make this change to ${quote(field.label)}, which may rewrite its values`,
    );
  return readHeld(sql, caller.org.id, field);
}

/** Makes the values that records hold fit a changed definition, or refuses where one would be lost. */
export async function carryOver(
  sql: Sql,
  caller: Caller,
  before: CustomField,
  after: CustomField,
  replace: GivenValues = {},
): Promise<void> {
  const allStillFit =
    before.type === after.type && before.choices.every((choice) => after.choices.includes(choice));
  if (allStillFit && Object.keys(replace).length === 0) return;
  const held = await lockAndRead(sql, caller, before);
  const given = readReplacements(before, after, held, replace);
  const replacements: Held[] = [];
  const misfits: Held[] = [];
  for (const each of held) {
    const old = String(each.value);
    const next = given.has(old) ? given.get(old) : carried(after, each.value);
    if (next === undefined) {
      if (each.store.noun) misfits.push(each);
    } else if (next !== each.value) replacements.push({ ...each, value: next });
  }
  if (misfits.length > 0) refuseMisfits(before, misfits);
  await replaceHeld(sql, replacements);
  if (!before.in_report) await deleteAttachmentsOf(sql, held);
}

/** For a field that is being deleted. */
export async function clearValues(
  sql: Sql,
  caller: Caller,
  field: CustomField,
  isConfirmed: boolean,
): Promise<void> {
  const held = await lockAndRead(sql, caller, field);
  const holders = describeHolders(held);
  if (holders && !isConfirmed)
    throw new Refusal(
      'conflict',
      `${quote(field.label)} has a value in ${holders}. To delete it all the same, set discard_values`,
      {},
      { held_by: holders },
    );
  await replaceHeld(
    sql,
    held.map((each) => ({ ...each, value: null })),
  );
  if (!field.in_report) await deleteAttachmentsOf(sql, held);
}
