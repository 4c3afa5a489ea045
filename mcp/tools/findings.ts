import { z } from 'zod';
import { decodeTextLeniently } from '../../lib/text/encoding.ts';
import { severities } from '../../lib/tracker/findings/severity.ts';
import { retestResults } from '../../lib/tracker/vocabularies.ts';
import { CallError, tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { contentFields, uploadOf } from './content.ts';
import { id, number, optionalText, q, word } from './fields.ts';
import { offset, pageOf, paging, slice, sliceOf, toPage } from './paging.ts';

const LONG_FIELDS = [
  'description',
  'impact',
  'reproduction',
  'remediation',
  'references',
  'locations',
] as const;
const DOWNLOAD = 'GET /findings/{finding_id}/attachments/{attachment_id}';

// An imported finding's text is a scanner's, and a written one often quotes its target.
const rating = {
  id: number,
  ref: word,
  severity: word,
  status: word,
  cvss_score: number.nullable(),
  retest_result: word.nullable(),
};
export const listed = view(rating, ['title', 'affected_asset']);
const finding = view({ ...rating, pentest_id: number, cvss_vector: word.nullable(), updated_at: word }, [
  'title',
  'affected_asset',
  'cwe',
  'tags',
  'source',
  'assignee',
  'created_by',
  ...LONG_FIELDS,
]);
const attachment = view({ id: number, size: number }, ['name', 'content_type', 'caption']);

const severity = z.enum(severities).optional();
const status = z.enum(['draft', 'open', 'fixed', 'accepted_risk', 'false_positive']).optional();
const retest_result = z.enum(retestResults).optional();

export const writeUp = {
  affected_asset: optionalText.describe('A name, address or URL'),
  locations: z.array(z.string()).optional(),
  cvss_vector: optionalText.describe('Starts with CVSS:3.1/'),
  severity: severity.describe('Follows the CVSS score when absent'),
  cwe: optionalText,
  description: optionalText,
  impact: optionalText,
  reproduction: optionalText,
  remediation: optionalText,
  references: optionalText,
  tags: z.array(z.string()).optional().describe('asset:<value> and check:<ref> link to those'),
};

export const findingTools = [
  tool({
    name: 'list_findings',
    description: 'List findings, most severe first.',
    routes: ['GET /pentests/{pentest_id}/findings'],
    input: { q, severity, status, retest_result, asset_id: id.optional(), ...paging },
    output: pageOf(listed.schema),
    run: async (query, api) =>
      toPage(await api.call('GET /pentests/{pentest_id}/findings', { query }), listed.of),
  }),
  tool({
    name: 'get_finding',
    description:
      'Read a finding and list its evidence. With attachment_id or field, read that text whole instead, in slices.',
    routes: ['GET /findings/{finding_id}', 'GET /findings/{finding_id}/attachments', DOWNLOAD],
    engagement: 'optional',
    input: {
      finding_id: id,
      attachment_id: id.optional(),
      field: z.enum(LONG_FIELDS).optional(),
      offset,
      ...paging,
    },
    output: {
      finding: finding.schema.optional(),
      evidence: z.object(pageOf(attachment.schema)).optional(),
      slice: slice.schema.optional(),
    },
    async run({ finding_id, attachment_id, field, offset: start, ...query }, api) {
      if (attachment_id && field) throw new CallError('Give attachment_id or field, not both.');
      if (attachment_id) {
        const bytes = await api.download(DOWNLOAD, { finding_id, attachment_id });
        return { slice: slice.of(sliceOf(decodeTextLeniently(bytes), start)) };
      }
      const found = await api.call('GET /findings/{finding_id}', { finding_id });
      if (field) return { slice: slice.of(sliceOf([found[field]].flat().join('\n'), start)) };
      const evidence = await api.call('GET /findings/{finding_id}/attachments', { finding_id, query });
      return { finding: finding.of(found), evidence: toPage(evidence, attachment.of) };
    },
  }),
  tool({
    name: 'create_finding',
    description:
      'Write up a weakness, as a draft for review. Search for a duplicate first. Long texts are Markdown.',
    routes: ['POST /pentests/{pentest_id}/findings'],
    writes: { destructive: false, idempotent: false },
    input: { title: z.string(), ...writeUp },
    output: listed.schema.shape,
    run: async (input, api) =>
      listed.of(
        await api.call('POST /pentests/{pentest_id}/findings', { body: { ...input, status: 'draft' } }),
      ),
  }),
  tool({
    name: 'update_finding',
    description: 'Replace the given fields of a finding. Take it out of draft only when the user agrees.',
    routes: ['PATCH /findings/{finding_id}'],
    writes: { destructive: true, idempotent: true },
    input: { finding_id: id, title: optionalText, status, retest_result, ...writeUp },
    output: listed.schema.shape,
    run: async ({ finding_id, ...body }, api) =>
      listed.of(await api.call('PATCH /findings/{finding_id}', { finding_id, body })),
  }),
  tool({
    name: 'attach_evidence',
    description:
      'Attach proof to a finding: text such as a request and its response, or an image in base64. Mask secrets.',
    routes: ['POST /findings/{finding_id}/attachments'],
    writes: { destructive: false, idempotent: false },
    input: {
      finding_id: id,
      name: z.string().describe('A file name, such as request.txt'),
      ...contentFields,
      content_type: optionalText.describe('Such as image/png'),
      caption: optionalText,
    },
    output: attachment.schema.shape,
    async run({ finding_id, name, caption, content_type, ...given }, api) {
      const type = content_type ?? (given.encoding === 'text' ? 'text/plain' : undefined);
      const upload = uploadOf(given, { name, caption }, type);
      return attachment.of(await api.call('POST /findings/{finding_id}/attachments', { finding_id, upload }));
    },
  }),
];
