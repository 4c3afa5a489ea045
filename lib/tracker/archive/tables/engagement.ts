import { z } from 'zod';
import { line } from '../../../formats/input/fields.ts';
import { type Entry, sentenceOf } from '../../audit/sentence.ts';
import { pentestChanges } from '../../engagements/schemas.ts';
import { fieldInput, fieldName } from '../../fields/schemas.ts';
import { fieldHolders, phaseStatuses } from '../../vocabularies.ts';
import { author, counter, file, id, instant, label, prose, size, table } from './definition.ts';
import { fieldValues, withFields } from './texts.ts';

const { label: fieldLabel, type, choices, required, in_report } = fieldInput.required().shape;
export const fieldRow = z.strictObject({
  applies_to: z.enum(fieldHolders),
  name: fieldName,
  label: fieldLabel,
  type,
  choices,
  required,
  in_report,
});

export const custom_fields = table({ row: fieldRow, order: 'applies_to, position, id' });

export const templateRow = z.strictObject({ name: line(255), size, file });

export const report_templates = table({
  row: templateRow,
  file: `array['template', regexp_replace(name, '(?<![.]do[ct]x)$', '.docx', 'i')]`,
});

export const pentestRow = pentestChanges
  .pick({ code: true, name: true, status: true, time_zone: true, scan_windows: true, excluded_ports: true })
  .required()
  .extend({
    id,
    client: label.nullable(),
    description: prose.nullable(),
    executive_summary: prose.nullable(),
    instructions: prose.nullable(),
    starts_on: z.iso.date().nullable(),
    ends_on: z.iso.date().nullable(),
    review_required: z.boolean(),
    restricted: z.boolean(),
    standard_template: z.boolean(),
    fields: fieldValues,
    last_finding_number: counter,
    last_result_number: counter,
    created_at: instant,
    updated_at: instant,
  });

export const pentests = table({
  row: pentestRow,
  imported(row, to) {
    to.requireValues('engagement', row.fields);
    return { fields: withFields('engagement', row.fields, to), scans_paused: true };
  },
});

export const phases = table({
  row: z.strictObject({
    id,
    name: label,
    position: counter,
    status: z.enum(phaseStatuses),
    notes: prose.nullable(),
  }),
});

/** An entry tells what happened on another server, so its path and details keep that server's ids. */
export const audit_log = table({
  row: z.strictObject({
    id,
    ...author,
    address: label.nullable(),
    action: label.regex(/^([A-Z]+ \/|parapet )/),
    summary: label,
    sentence: prose,
    more_names: prose.nullable(),
    path: label,
    details: z.record(z.string(), z.unknown()),
    created_at: instant,
  }),
  exported: (row) => ({ ...row, sentence: row.sentence ?? sentenceOf({ ...row, user_id: null } as Entry) }),
  imported: () => ({ imported: true }),
});
