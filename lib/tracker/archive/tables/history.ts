import { z } from 'zod';
import { isJsonObject } from '../../../formats/json/object.ts';
import { fieldName } from '../../fields/schemas.ts';
import { nameIn, pathOf } from '../../fields/values.ts';
import { revisionSchema } from '../../findings/history/schemas.ts';
import { occurrenceChanges } from '../../findings/occurrences/schemas.ts';
import { describeProposal, getProposalRow } from '../../findings/proposals/reading.ts';
import { findingChanges } from '../../findings/schemas.ts';
import { proposalStatuses } from '../../vocabularies.ts';
import { author, file, id, instant, label, prose, type Renumbering, type Row, table } from './definition.ts';
import { attachedFile, evidenceHere, place, version } from './findings.ts';
import { withWriteUp } from './texts.ts';

export const revisions = table({
  row: z.strictObject({
    id,
    finding_id: id,
    action: revisionSchema.shape.action,
    detail: prose.nullable(),
    version,
    changed: version.partial(),
    merged: z.array(id),
    import_id: id.nullable(),
    ...author,
    accepted_by: label.nullable(),
    created_at: instant,
  }),
  links: { finding_id: 'findings', import_id: 'imports' },
  imported: (row, to) => ({
    version: withWriteUp(row.version, to),
    changed: withWriteUp(row.changed, to),
    merged: row.merged.map((each) => to.trace('findings', each)),
  }),
});

export const revision_places = table({
  row: z.strictObject({ revision_id: id, occurrence_id: id, before: place, after: place.nullable() }),
  order: 'revision_id, occurrence_id',
  links: { revision_id: 'revisions', occurrence_id: 'occurrences' },
  imported: ({ before, after }, to) => ({
    before: { ...before, ...evidenceHere(before, to) },
    after: after && { ...after, ...evidenceHere(after, to) },
  }),
});

export const comments = table({
  row: z.strictObject({ id, finding_id: id, body: prose, ...author, created_at: instant }),
  links: { finding_id: 'findings' },
  imported: ({ body }, to) => ({ body: to.markdown(body) }),
});

/** A stored vector comes with its score, which is worked out again. */
const changes = findingChanges.extend({
  cvss_vector: z
    .preprocess((given) => (isJsonObject(given) ? given.vector : given), findingChanges.shape.cvss_vector)
    .optional(),
  fields: z.record(fieldName, z.union([prose, z.number(), z.null()])).optional(),
});

const request = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('edit'), changes }),
  z.strictObject({ kind: z.literal('delete') }),
  z.strictObject({ kind: z.literal('merge'), from: z.array(id).min(1) }),
  z.strictObject({ kind: z.literal('occurrences'), ids: z.array(id).min(1), changes: occurrenceChanges }),
  z.strictObject({ kind: z.literal('attach'), file: z.strictObject(attachedFile) }),
  z.strictObject({ kind: z.literal('caption'), attachment_id: id, caption: label.nullable() }),
  z.strictObject({ kind: z.literal('detach'), attachment_id: id }),
]);

function requestHere(asked: z.output<typeof request>, path: string | null, to: Renumbering): Row {
  switch (asked.kind) {
    case 'edit':
      return { changes: withWriteUp(asked.changes, to) };
    case 'delete':
      return {};
    case 'merge':
      return { from: asked.from.map((each) => to.trace('findings', each)) };
    case 'occurrences': {
      const { evidence } = asked.changes;
      return {
        ids: asked.ids.map((each) => to.trace('occurrences', each)),
        changes: { ...asked.changes, evidence: evidence && to.markdown(evidence) },
      };
    }
    case 'attach':
      return { file: { ...asked.file, file_key: path && to.fileKey(path) } };
    default:
      return { attachment_id: to.trace('attachments', asked.attachment_id) };
  }
}

export const proposals = table({
  row: z
    .strictObject({
      id,
      finding_id: id,
      request,
      /** The fields that changed after it was made. */
      outdated: z.array(label),
      reason: label.nullable(),
      file: file.nullable(),
      status: z.enum(proposalStatuses),
      ...author,
      created_at: instant,
      decided_by: label.nullable(),
      decided_at: instant.nullable(),
    })
    .refine(
      (row) => (row.file !== null) === (row.request.kind === 'attach' && row.status === 'pending'),
      'must have a file if, and only if, it waits to attach one',
    ),
  computed: { request: `request #- '{file,file_key}'`, outdated: `'[]'::json` },
  file: `array['proposals', id::text, request #>> '{file,name}']`,
  // Its digests are of texts that hold ids, so the archive says what they show.
  async exported(row, sql) {
    if (row.status !== 'pending') return row;
    const { outdated } = await describeProposal(sql, await getProposalRow(sql, row.id as number));
    return { ...row, outdated };
  },
  links: { finding_id: 'findings' },
  imported: (row, to) => ({
    request: { ...row.request, ...requestHere(row.request, row.file, to) },
    outdated: undefined,
    // Until `rebaseProposals` has run.
    base: row.outdated.map((field) => {
      const name = nameIn(field);
      return name ? pathOf(to.field('finding', name)) : field;
    }),
  }),
});
