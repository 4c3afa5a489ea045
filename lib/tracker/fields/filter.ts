import { quote, Refusal } from '../../core/refusal.ts';
import type { Fragment, Sql } from '../../platform/db.ts';
import { readValue, requireDefined, requireValue, type Value } from './checking.ts';
import { readFields } from './definitions.ts';
import type { CustomField, FieldHolder } from './schemas.ts';
import { readTerm, splitTerms } from './terms.ts';

// Every fragment here reads a table that has `fields`.

function asJson(sql: Sql, value: Value): Fragment {
  return sql`${JSON.stringify(value)}::text::jsonb`;
}

function isEqual(sql: Sql, field: CustomField, typed: string): Fragment {
  // As the other filters do, a choice takes a list.
  const isList = field.type === 'choice' && readValue(field, typed).rule !== undefined;
  const conditions = (isList ? typed.split(',') : [typed]).map((part) => {
    const value = requireValue(field, part);
    if (value === null) return sql`fields -> ${field.name}::text is null`;
    return field.type === 'text' || field.type === 'markdown'
      ? sql`lower(fields ->> ${field.name}::text) = lower(${value})`
      : sql`fields -> ${field.name}::text = ${asJson(sql, value)}`;
  });
  return sql`or`.join(conditions);
}

function isWithin(sql: Sql, field: CustomField, operator: string, typed: string): Fragment {
  if (field.type !== 'number' && field.type !== 'date')
    throw new Refusal(
      'invalid',
      `field can use ${operator} only on a number or a date, which ${field.name} is not`,
    );
  const bound = requireValue(field, typed);
  if (bound === null) throw new Refusal('invalid', `field needs a value after ${field.name}${operator}`);
  return sql`fields -> ${field.name}::text ${sql.unsafe(operator)} ${asJson(sql, bound)}`;
}

/** For `likelihood=High,due<=2030-01-31`. Of one field's values any may match, and everything else must. */
export async function filterConditions(
  sql: Sql,
  orgId: number,
  holder: FieldHolder,
  filter: string,
): Promise<Fragment[]> {
  const fields = await readFields(sql, orgId, holder);
  const bounds: Fragment[] = [];
  const alternatives = new Map<string, Fragment[]>();
  for (const text of splitTerms(filter)) {
    const term = readTerm(text);
    if (!term)
      throw new Refusal('invalid', `field must be like name=value or name>=value, not ${quote(text)}`);
    const { name, operator, value: typed } = term;
    const field = requireDefined(fields, holder, name);
    if (operator === '=')
      alternatives.set(name, [...(alternatives.get(name) ?? []), isEqual(sql, field, typed)]);
    else bounds.push(isWithin(sql, field, operator, typed));
  }
  return [...bounds, ...[...alternatives.values()].map((any) => sql`(${sql`or`.join(any)})`)];
}

/** For a search: all of a record's values as one text. */
export function valuesText(sql: Sql): Fragment {
  return sql`case when fields <> '{}' then (select string_agg(value, ' ') from jsonb_each_text(fields)) end`;
}
