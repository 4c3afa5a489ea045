import type { CustomField } from '../../fields/schemas.ts';
import type { FieldValues } from '../../operations/fields.ts';
import type { SheetColumn } from './sheet.ts';

/** Excel counts days rightly only from here on, so an earlier date stays text. */
const FIRST_DAY = '1900-03-01';

const WIDTHS: Record<CustomField['type'], number> = {
  text: 28,
  markdown: 50,
  choice: 18,
  number: 14,
  date: 14,
};

/** A label that another column has too gets the field's name added. */
export function fieldColumns(
  fields: CustomField[],
  otherTitles: string[],
): SheetColumn<{ fields: FieldValues }>[] {
  const titles = [...otherTitles, ...fields.map(({ label }) => label)];
  return fields.map(({ name, label, type }) => ({
    title: titles.indexOf(label) === titles.lastIndexOf(label) ? label : `${label} (${name})`,
    width: WIDTHS[type],
    value({ fields: { [name]: value = null } }) {
      return type === 'date' && value !== null && value >= FIRST_DAY ? new Date(value) : value;
    },
    style: () => (type === 'date' ? 'day' : 'text'),
  }));
}
