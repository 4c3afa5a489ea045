import type { CustomField } from '../../../../tracker/fields/schemas.ts';
import type { FieldValues } from '../../../../tracker/operations/fields.ts';
import { formatDate } from '../../ui/format.ts';

/** For `Facts`: every value but those in Markdown. */
export function customFacts(fields: CustomField[], values: FieldValues): [label: string, value: string][] {
  return fields
    .filter(({ type, name }) => type !== 'markdown' && values[name] !== undefined)
    .map(({ type, name, label }) => [
      label,
      type === 'date' ? formatDate(String(values[name])) : String(values[name]),
    ]);
}

export function customProse(fields: CustomField[], values: FieldValues): [label: string, text: string][] {
  return fields
    .filter(({ type, name }) => type === 'markdown' && values[name] !== undefined)
    .map(({ name, label }) => [label, String(values[name])]);
}
