import { z } from 'zod';
import { isProposal } from '../../lib/client/tracker.ts';
import type { GivenValues } from '../../lib/tracker/fields/schemas.ts';
import { severities } from '../../lib/tracker/findings/severity.ts';
import { retestResults } from '../../lib/tracker/vocabularies.ts';
import { tool } from '../tool.ts';
import { view } from '../untrusted.ts';
import { contentFields, uploadOf } from './content.ts';
import { assetId, findingId, number, optionalText, q, word } from './fields.ts';
import { pageOf, paging, toPage } from './paging.ts';
import { proposed, proposedFields } from './proposals.ts';

// An imported finding's text is a scanner's, and a written one often quotes its target.
export const rating = {
  id: number,
  ref: word,
  severity: word,
  status: word,
  cvss_score: number.nullable(),
  cvss_version: word.nullable(),
  retest_result: word.nullable(),
};
export const listed = view(rating, ['title', 'affected_asset']);
export const attachment = view({ id: number, size: number }, ['name', 'content_type', 'caption']);

export const severity = z.enum(severities).optional();
export const status = z.enum(['draft', 'open', 'fixed', 'accepted_risk', 'false_positive']).optional();
export const retest_result = z.enum(retestResults).optional();

// The server checks the values against their definitions.
const customFields = z.record(z.string(), z.unknown()) as z.ZodType<GivenValues>;

export const writeUp = {
  affected_asset: optionalText.describe('Name, IP or URL'),
  locations: z.array(z.string()).optional(),
  cvss_vector: optionalText.describe('Starts with CVSS:4.0/ or CVSS:3.1/'),
  severity: severity.describe('Default: from CVSS'),
  cwe: optionalText,
  description: optionalText,
  impact: optionalText,
  reproduction: optionalText,
  remediation: optionalText,
  references: optionalText,
  fields: customFields.optional().describe('See get_overview'),
  tags: z.array(z.string()).optional().describe('asset:<value> and check:<ref> are links'),
};

export const findingTools = [
  tool({
    name: 'list_findings',
    description: 'List findings, most severe first. For triage, list_waiting is far shorter.',
    routes: ['GET /pentests/{pentest_id}/findings'],
    input: {
      q,
      severity,
      status,
      retest_result,
      asset_id: assetId.optional(),
      field: optionalText.describe('Custom: name=value,name>=2'),
      ...paging,
    },
    output: pageOf(listed.schema),
    run: async (input, api, refs) =>
      toPage(
        await api.call('GET /pentests/{pentest_id}/findings', { query: await refs.withAsset(input) }),
        listed.of,
      ),
  }),
  tool({
    name: 'create_finding',
    description:
      'Write up a weakness for the client to read, as a draft. Search for a duplicate first. Long texts are Markdown.',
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
    description:
      'Replace the given fields of a finding, which the client reads. Take it out of draft only when the user agrees.',
    routes: ['PATCH /findings/{finding_id}', 'GET /findings/{finding_id}'],
    writes: { destructive: true, idempotent: true },
    input: { finding_id: findingId, title: optionalText, status, retest_result, ...writeUp },
    output: { ...proposedFields, ...listed.schema.shape },
    async run({ finding_id: name, ...body }, api, refs) {
      const finding_id = await refs.finding(name);
      const reply = await api.call('PATCH /findings/{finding_id}', { finding_id, body });
      if (!isProposal(reply)) return listed.of(reply);
      return {
        ...proposed(reply),
        ...listed.of(await api.call('GET /findings/{finding_id}', { finding_id })),
      };
    },
  }),
  tool({
    name: 'attach_evidence',
    description:
      'Attach proof for the client: text such as a request and its response, or an image in base64. Mask secrets.',
    routes: ['POST /findings/{finding_id}/attachments'],
    writes: { destructive: false, idempotent: false },
    input: {
      finding_id: findingId,
      name: z.string().describe('A file name, such as request.txt'),
      ...contentFields,
      content_type: optionalText.describe('Such as image/png'),
      caption: optionalText,
    },
    output: { ...proposedFields, ...attachment.schema.shape },
    async run({ finding_id: finding, name, caption, content_type, ...given }, api, refs) {
      const type = content_type ?? (given.encoding === 'text' ? 'text/plain' : undefined);
      const upload = uploadOf(given, { name, caption }, type);
      const finding_id = await refs.finding(finding);
      const reply = await api.call('POST /findings/{finding_id}/attachments', { finding_id, upload });
      // The result must have an id and a size, and there is no attachment yet.
      return isProposal(reply) ? { ...proposed(reply), id: 0, size: 0, untrusted: {} } : attachment.of(reply);
    },
  }),
  tool({
    name: 'add_comment',
    description: 'Comment on a finding, for the team. The client never sees it.',
    routes: ['POST /findings/{finding_id}/comments'],
    writes: { destructive: false, idempotent: false },
    input: { finding_id: findingId, body: z.string() },
    output: { id: number },
    async run({ finding_id: name, ...body }, api, refs) {
      const finding_id = await refs.finding(name);
      return { id: (await api.call('POST /findings/{finding_id}/comments', { finding_id, body })).id };
    },
  }),
];
