import { z } from 'zod';
import { nearest } from '../../config/nearest.ts';
import { quote, Refusal } from '../../core/refusal.ts';
import { line, text } from '../../formats/input/fields.ts';
import { describe } from '../../formats/input/parse.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { dateInput } from '../operations/fields.ts';
import { readFields } from './definitions.ts';
import { MAX_DIGITS, MAX_MARKDOWN_LENGTH, MAX_TEXT_LENGTH } from './limits.ts';
import type { CustomField, FieldHolder, GivenValues } from './schemas.ts';
import { NUMBER, pathOf } from './values.ts';

export type Value = GivenValues[string];
type Definition = Pick<CustomField, 'name' | 'type' | 'choices'>;
/** The value as it is stored, or the rule that it breaks. */
type Reading = { value: Value; rule?: undefined } | { value?: undefined; rule: string };

const TEXTS = {
  text: line(MAX_TEXT_LENGTH),
  markdown: text(MAX_MARKDOWN_LENGTH),
  date: z.preprocess((given) => String(given).trim(), dateInput),
};

/** Forms and the command line send a number as text. */
function readNumber(given: string | number): Reading {
  const digits = NUMBER.exec(String(given).trim())?.[1];
  if (digits === undefined) return { rule: `must be a number such as 2.5, not ${quote(String(given))}` };
  const value = Number(given);
  const significant = digits.replace('.', '').replace(/^0+/, '');
  if (
    /[1-9]/.test(significant.slice(MAX_DIGITS)) ||
    Math.abs(value) >= 10 ** MAX_DIGITS ||
    (value === 0 && significant !== '')
  )
    return { rule: `must have at most ${MAX_DIGITS} digits` };
  return { value };
}

/** Plain words go without quotes, as a vocabulary's do, which lets the MCP proxy pass them on. */
function spelled(choice: string): string {
  return /^[\p{L}\p{N} .-]+$/u.test(choice) ? choice : quote(choice);
}

function readChoice(choices: string[], given: string): Reading {
  const plain = (choice: string): string => choice.trim().normalize().toLowerCase();
  const value = choices.find((choice) => plain(choice) === plain(given));
  return value
    ? { value }
    : { rule: `must be one of ${choices.map(spelled).join(', ')}, not ${quote(given)}` };
}

/** Empty text clears a value, as null does. */
export function readValue({ type, choices }: Definition, given: Value): Reading {
  if (given === null || String(given).trim() === '') return { value: null };
  if (type === 'number') return readNumber(given);
  if (type === 'choice') return readChoice(choices, String(given));
  const { data, error } = TEXTS[type].safeParse(given, { error: describe });
  return error ? { rule: error.issues.map(({ message }) => message).join(', and ') } : { value: data };
}

/** `path` is what the refusal calls it. */
export function requireValue(field: Definition, given: Value, path: string = pathOf(field.name)): Value {
  const { value, rule } = readValue(field, given);
  if (rule !== undefined) throw new Refusal('invalid', `${path} ${rule}`);
  return value;
}

export function requireDefined(fields: CustomField[], holder: FieldHolder, name: string): CustomField {
  const field = fields.find((each) => each.name === name);
  if (field) return field;
  const names = fields.map((each) => each.name);
  const advice =
    names.length > 0
      ? `; did you mean ${nearest(name, names)}? (defined: ${names.join(', ')})`
      : '. An admin defines them in the settings, or with POST /org/fields';
  throw new Refusal('invalid', `${quote(name)} is not a custom field of ${holder}s${advice}`);
}

/** The given values as they are stored, with null for those to clear. Call it under the record's lock. */
export async function checkedValues(
  sql: Sql,
  orgId: number | Fragment,
  holder: FieldHolder,
  given: GivenValues = {},
): Promise<GivenValues> {
  if (Object.keys(given).length === 0) return given;
  const fields = await readFields(sql, orgId, holder);
  return Object.fromEntries(
    Object.entries(given).map(([name, value]) => [
      name,
      requireValue(requireDefined(fields, holder, name), value),
    ]),
  );
}
