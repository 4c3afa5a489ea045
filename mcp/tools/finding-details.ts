import { z } from 'zod';
import { decodeTextLeniently } from '../../lib/formats/text/encoding.ts';
import { binaryTypeOf, describeBinary } from '../files.ts';
import { CallError, tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { findingId, id, number, word } from './fields.ts';
import { attachment, rating } from './findings.ts';
import { COMMENTS, commentOf, event, REVISIONS, revisionOf } from './history.ts';
import { evidence_length, PLACES, place } from './occurrences.ts';
import { offset, pageOf, paging, slice, sliceOf, toPage } from './paging.ts';

const FINDING = 'GET /findings/{finding_id}';
const ATTACHMENTS = 'GET /findings/{finding_id}/attachments';
const DOWNLOAD = 'GET /findings/{finding_id}/attachments/{attachment_id}';
const PLACE = 'GET /findings/{finding_id}/occurrences/{occurrence_id}';

const LONG_FIELDS = [
  'description',
  'impact',
  'reproduction',
  'remediation',
  'references',
  'locations',
  'fields',
] as const;

const finding = view(
  {
    ...rating,
    pentest_id: number,
    cvss_vector: word.nullable(),
    updated_at: word,
    review: word,
    proposals: number,
  },
  [
    'title',
    'affected_asset',
    'cwe',
    'tags',
    'source',
    'assignee',
    'created_by',
    'created_by_key',
    ...LONG_FIELDS,
  ],
);

export const findingDetailTools = [
  tool({
    name: 'get_finding',
    description:
      "Read a finding with its places and attachments. Or, in slices, one whole field, occurrence's evidence or attachment (images too). Or list its history or comments.",
    routes: [FINDING, ATTACHMENTS, DOWNLOAD, PLACES, PLACE, REVISIONS, COMMENTS],
    engagement: 'optional',
    input: {
      finding_id: findingId,
      attachment_id: id.optional(),
      occurrence_id: id.optional(),
      field: z.enum(LONG_FIELDS).optional(),
      list: z.enum(['history', 'comments']).optional(),
      offset,
      ...paging,
    },
    output: {
      finding: finding.schema.optional(),
      places: z.object(pageOf(place.schema)).optional(),
      evidence: z.object(pageOf(attachment.schema)).optional(),
      events: z.object(pageOf(event.schema)).optional(),
      slice: slice.schema.optional(),
      file: word.optional(),
    },
    async run(input, api, refs) {
      const { finding_id: name, attachment_id, occurrence_id, field, list, offset: start, ...query } = input;
      if ([attachment_id, occurrence_id, field, list].filter(Boolean).length > 1)
        throw new CallError('Give only one of attachment_id, occurrence_id, field and list.');
      const finding_id = await refs.finding(name);
      const sliced = (text: string): { slice: z.input<typeof slice.schema> } => ({
        slice: slice.of(sliceOf(text, start)),
      });

      if (list === 'history')
        return { events: toPage(await api.call(REVISIONS, { finding_id, query }), revisionOf) };
      if (list) return { events: toPage(await api.call(COMMENTS, { finding_id, query }), commentOf) };
      if (attachment_id) {
        const bytes = await api.download(DOWNLOAD, { finding_id, attachment_id });
        const type = binaryTypeOf(bytes);
        return type ? describeBinary(bytes, type) : sliced(decodeTextLeniently(bytes));
      }
      if (occurrence_id) {
        const { evidence, later_evidence } = await api.call(PLACE, { finding_id, occurrence_id });
        const later = later_evidence ? `\n\n# Later evidence\n\n${later_evidence}` : '';
        return sliced((evidence ?? '') + later);
      }
      const found = await api.call(FINDING, { finding_id });
      if (field === 'fields') return sliced(JSON.stringify(found.fields));
      if (field) return sliced([found[field]].flat().join('\n'));
      const [places, attachments] = await Promise.all([
        api.call(PLACES, { finding_id, query: { ...query, evidence_length } }),
        api.call(ATTACHMENTS, { finding_id, query }),
      ]);
      return {
        finding: finding.of(found),
        places: toPage(places, place.of),
        evidence: toPage(attachments, attachment.of),
      };
    },
  }),
];
