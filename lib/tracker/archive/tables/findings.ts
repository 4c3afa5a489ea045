import { z } from 'zod';
import { line } from '../../../formats/input/fields.ts';
import { VERSIONED } from '../../findings/row.ts';
import { severities } from '../../findings/severity.ts';
import {
  evidencePrintings,
  findingStatuses,
  occurrenceStates,
  retestResults,
  reviewStates,
} from '../../vocabularies.ts';
import {
  counter,
  file,
  id,
  instant,
  label,
  prose,
  type Renumbering,
  type Row,
  size,
  table,
} from './definition.ts';
import { digestFor, fieldValues, withWriteUp } from './texts.ts';

/** Strict, because restoring a version writes each of its keys to the finding's row. */
export const version = z.strictObject({
  title: label,
  severity: z.enum(severities),
  cvss_vector: label.nullable(),
  cvss_score: z.number().min(0).max(10).nullable(),
  status: z.enum(findingStatuses),
  retest_result: z.enum(retestResults).nullable(),
  affected_asset: label.nullable(),
  cwe: label.nullable(),
  description: prose.nullable(),
  impact: prose.nullable(),
  reproduction: prose.nullable(),
  remediation: prose.nullable(),
  references: prose.nullable(),
  fields: fieldValues,
  tags: prose,
  source: label.nullable(),
  assignee: label.nullable(),
  review: z.enum(reviewStates),
});

export const findings = table({
  row: z
    .strictObject({
      id,
      ref: line(300),
      ...version.shape,
      approved_by: label.nullable(),
      scanner_fields: z.array(z.enum(VERSIONED)),
      written: z.boolean(),
      imported_reproduction_md5: label.nullable(),
      unmasked_reproduction_md5: label.nullable(),
      created_by: label,
      created_by_key: label.nullable(),
      created_at: instant,
      updated_by: label.nullable(),
      updated_by_key: label.nullable(),
      updated_at: instant,
      deleted_at: instant.nullable(),
      merged_into: id.nullable(),
    })
    .refine(
      (row) => row.merged_into === null || (row.deleted_at !== null && row.merged_into !== row.id),
      'must be deleted if it is merged, and merged into another finding',
    ),
  links: { merged_into: 'findings' },
  imported({ id, merged_into, ...row }, to) {
    to.requireValues('finding', row.fields);
    return {
      ...withWriteUp(row, to),
      imported_reproduction_md5: digestFor(row.reproduction, row.imported_reproduction_md5, to),
      unmasked_reproduction_md5: digestFor(row.reproduction, row.unmasked_reproduction_md5, to),
    };
  },
});

export const attachedFile = {
  name: label,
  content_type: z.string().regex(/^[\w.+-]{1,127}\/[\w.+-]{1,127}$/),
  size,
  caption: label.nullable(),
};

export const attachments = table({
  row: z.strictObject({
    id,
    finding_id: id,
    ...attachedFile,
    file,
    unmasked: z.boolean(),
    merged_from: id.nullable(),
    created_at: instant,
  }),
  // An upload that no save has named yet is still its uploader's.
  only: 'finding_id is not null',
  file: `array['attachments', (select ref from tracker_findings where id = t.finding_id), id::text, name]`,
  links: { finding_id: 'findings' },
  traces: { merged_from: 'findings' },
});

/** What a revision keeps of a place. */
export const place = z.strictObject({
  location: label.nullable(),
  position: counter,
  state: z.enum([...occurrenceStates, 'removed']),
  retest_result: z.enum(retestResults).nullable(),
  note: prose.nullable(),
  own_evidence: prose.nullable(),
  answered: z.array(counter),
  accepted: z.array(counter),
  dismissed_with_finding: z.boolean(),
  proof_declined: z.boolean(),
  print_evidence: z.enum(evidencePrintings).nullable(),
  unmasked_md5: label.nullable(),
});

export function evidenceHere({ own_evidence, unmasked_md5 }: z.output<typeof place>, to: Renumbering): Row {
  return {
    own_evidence: own_evidence && to.markdown(own_evidence),
    unmasked_md5: digestFor(own_evidence, unmasked_md5, to),
  };
}

export const occurrences = table({
  row: place.extend({
    id,
    finding_id: id,
    by_hand: z.boolean(),
    proof: label.nullable(),
    created_at: instant,
  }),
  links: { finding_id: 'findings' },
  imported: evidenceHere,
});

export const results = table({
  row: z.strictObject({
    occurrence_id: id,
    number: counter,
    import_id: id.nullable(),
    source: label,
    rule: label,
    evidence: prose.nullable(),
    matches: z.array(prose),
    seen_at: instant.nullable(),
    imported_at: instant,
  }),
  order: 'occurrence_id, number',
  links: { occurrence_id: 'occurrences' },
  traces: { import_id: 'imports' },
});

export const finding_rules = table({
  row: z.strictObject({ id, finding_id: id, origin_id: id, source: label, rule: label }),
  links: { finding_id: 'findings' },
  traces: { origin_id: 'findings' },
});

const ruleText = version.pick({
  title: true,
  severity: true,
  cvss_vector: true,
  cvss_score: true,
  cwe: true,
  description: true,
  impact: true,
  remediation: true,
  references: true,
});

export const rule_texts = table({
  row: z.strictObject({ id, rule_id: id, import_id: id.nullable(), fields: ruleText.partial() }),
  links: { rule_id: 'finding_rules', import_id: 'imports' },
});
