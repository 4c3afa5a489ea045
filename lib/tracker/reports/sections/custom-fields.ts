import type { CustomField } from '../../fields/schemas.ts';
import type { FieldValues } from '../../operations/fields.ts';
import type { ReportContent } from '../content/read.ts';
import type { Fact, ReportBlock } from '../document.ts';
import type { Words } from '../words/words.ts';
import { headed } from './blocks.ts';
import type { Figures } from './figures.ts';
import { markdownBlocks } from './markdown-blocks.ts';

/** The fields that the standard layout prints, in their order. */
export function reportedFields(
  { customFields }: ReportContent,
  holder: CustomField['applies_to'],
): CustomField[] {
  return customFields.filter(({ applies_to, in_report }) => in_report && applies_to === holder);
}

/** A date or a number is in the report's language. Empty if the field is not set. */
export function fieldText({ name, type }: CustomField, values: FieldValues, words: Words): string {
  const value = Object.hasOwn(values, name) ? (values[name] as string | number) : '';
  if (typeof value === 'number') return words.number(value);
  return type === 'date' && value ? words.date(value) : value;
}

/** Those that fit a line. */
export function fieldFacts(fields: CustomField[], values: FieldValues, words: Words): Fact[] {
  return fields
    .filter(({ type }) => type !== 'markdown')
    .map((field) => ({ label: field.label, value: fieldText(field, values, words) }))
    .filter(({ value }) => value.trim());
}

/** Those in Markdown, each under its label at `level`. */
export function fieldParts(
  fields: CustomField[],
  values: FieldValues,
  words: Words,
  figures: Figures,
  level: number,
): ReportBlock[] {
  return fields
    .filter(({ type }) => type === 'markdown')
    .flatMap((field) =>
      headed(field.label, markdownBlocks(fieldText(field, values, words), level + 1, figures), level),
    );
}
