import { plainTextOf } from '../../../formats/markdown/plain-text.ts';
import type { CustomField } from '../../fields/schemas.ts';
import type { FieldValues } from '../../operations/fields.ts';
import type { ReportFinding } from '../content/findings.ts';
import type { Fact } from '../document.ts';
import { fieldText } from '../sections/custom-fields.ts';
import { Figures } from '../sections/figures.ts';
import { markdownBlocks } from '../sections/markdown-blocks.ts';
import { type Definition, type Scope, texts } from './definition.ts';
import type { Part, Report } from './report.ts';

interface Found {
  field: CustomField;
  values: FieldValues;
  value: string | number;
}

export const factScope: Scope<Fact> = { prefix: 'field', names: texts('label', 'value') };

/** The finding's field of this name if one is defined, and else the engagement's. Nothing if it is not set. */
function findField(name: string, { content }: Report, finding?: ReportFinding): Found | undefined {
  const named = content.customFields.filter((field) => field.name === name);
  const own = finding && named.find(({ applies_to }) => applies_to === 'finding');
  const field = own ?? named.find(({ applies_to }) => applies_to === 'engagement');
  const values = own && finding ? finding.fields : content.pentest.fields;
  return field && Object.hasOwn(values, name)
    ? { field, values, value: values[name] as string | number }
    : undefined;
}

function markdownOf(found: Found | undefined): string | null {
  return found?.field.type === 'markdown' ? String(found.value) : null;
}

/** A field's type is known only when the report is made, since it can change after the template's upload. */
export function customField(name: string): Definition<ReportFinding | undefined> {
  const part: Part = {
    name: `fields.${name}`,
    layOut: (finding, report, figures, level) =>
      markdownBlocks(markdownOf(findField(name, report, finding)), level, figures),
  };
  return {
    part,
    isDate: true,
    key: (finding, report) => String(findField(name, report, finding)?.value ?? ''),
    isSet: (finding, report) => String(findField(name, report, finding)?.value ?? '').trim() !== '',
    text(finding, report, format) {
      const found = findField(name, report, finding);
      if (!found) return null;
      const { field, values, value } = found;
      if (field.type === 'markdown') return plainTextOf(String(value));
      return field.type === 'date'
        ? report.words.date(String(value), format)
        : fieldText(field, values, report.words);
    },
    blocks(finding, report, level) {
      const markdown = markdownOf(findField(name, report, finding));
      if (markdown === null) return undefined;
      return finding
        ? report.part(finding, part)
        : markdownBlocks(markdown, level, new Figures(report.words));
    },
  };
}
