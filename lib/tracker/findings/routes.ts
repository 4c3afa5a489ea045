import { BYTES_TYPE, fileResponse } from '../files/download.ts';
import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import {
  addAttachment,
  attachmentChanges,
  attachmentFields,
  attachmentQuery,
  attachmentSchema,
  deleteAttachment,
  getAttachmentFile,
  listAttachments,
  setCaption,
  stageAttachment,
} from './attachments.ts';
import { requireMatch, withEtag } from './etag.ts';
import { XLSX_TYPE } from './excel/workbook.ts';
import { exportFindings } from './export.ts';
import {
  cvssQuery,
  cvssScoreSchema,
  findingChanges,
  findingFilters,
  findingInput,
  findingQuery,
  findingSchema,
  MAX_FINDING_BYTES,
  orgFindingFilters,
  orgFindingQuery,
} from './schemas.ts';
import { createFinding, deleteFinding, getFinding, listFindings, updateFinding } from './service.ts';

export const findingOperations = [
  operation({
    route: 'GET /cvss/score',
    summary: 'Score a CVSS 3.1 vector',
    role: 'public',
    query: cvssQuery,
    reply: cvssScoreSchema,
    handle: async ({ query }) => query.vector,
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/findings',
    summary: "List an engagement's findings",
    role: 'viewer',
    query: findingQuery,
    reply: pageOf(findingSchema),
    handle: ({ sql, caller, params, query }) => listFindings(sql, caller, { ...query, ...params }),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/findings',
    summary: 'Create a finding',
    role: 'member',
    body: findingInput,
    maxBodyBytes: MAX_FINDING_BYTES,
    reply: findingSchema,
    status: 201,
    handle: async ({ sql, caller, pentest, body, replyHeaders }) =>
      withEtag(replyHeaders, await createFinding(sql, pentest.id, caller.user.username, body)),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/findings.xlsx',
    summary: "Export an engagement's findings to Excel",
    role: 'viewer',
    query: findingFilters,
    download: XLSX_TYPE,
    heavy: true,
    handle: ({ sql, caller, pentest, params, query }) =>
      exportFindings(sql, caller, { ...query, ...params }, pentest.code),
  }),
  operation({
    route: 'GET /findings',
    summary: "List the organization's findings",
    role: 'viewer',
    agents: true,
    query: orgFindingQuery,
    reply: pageOf(findingSchema),
    handle: ({ sql, caller, query }) => listFindings(sql, caller, query),
  }),
  operation({
    route: 'GET /findings.xlsx',
    summary: "Export the organization's findings to Excel",
    role: 'viewer',
    agents: true,
    query: orgFindingFilters,
    download: XLSX_TYPE,
    heavy: true,
    handle: ({ sql, caller, query }) => exportFindings(sql, caller, query),
  }),
  operation({
    route: 'GET /findings/{finding_id}',
    summary: 'Get a finding, with its ETag',
    role: 'viewer',
    reply: findingSchema,
    handle: async ({ sql, params, replyHeaders }) =>
      withEtag(replyHeaders, await getFinding(sql, params.finding_id)),
  }),
  operation({
    route: 'PATCH /findings/{finding_id}',
    summary: 'Change a finding',
    role: 'member',
    body: findingChanges,
    maxBodyBytes: MAX_FINDING_BYTES,
    reply: findingSchema,
    handle: async ({ sql, params, body, request, replyHeaders }) => {
      const finding = requireMatch(request, await getFinding(sql, params.finding_id));
      return withEtag(replyHeaders, await updateFinding(sql, finding, body));
    },
  }),
  operation({
    route: 'DELETE /findings/{finding_id}',
    summary: 'Delete a finding and its attachments',
    role: 'member',
    handle: async ({ sql, params, request }) => {
      const finding = requireMatch(request, await getFinding(sql, params.finding_id));
      await deleteFinding(sql, finding);
      // For the audit log, where the ref and title are all that is left of it.
      return finding;
    },
  }),
  operation({
    route: 'GET /findings/{finding_id}/attachments',
    summary: "List a finding's evidence",
    role: 'viewer',
    query: attachmentQuery,
    reply: pageOf(attachmentSchema),
    handle: ({ sql, params, query }) => listAttachments(sql, params.finding_id, query),
  }),
  operation({
    route: 'POST /findings/{finding_id}/attachments',
    summary: 'Attach evidence to a finding',
    role: 'member',
    upload: { fields: attachmentFields },
    reply: attachmentSchema,
    status: 201,
    prepare: ({ request, host, stageFile }) =>
      stageAttachment(request, host.settings.max_upload_bytes, stageFile),
    handle: ({ sql, pentest, params, prepared }) =>
      addAttachment(sql, pentest.id, params.finding_id, prepared),
  }),
  operation({
    route: 'GET /findings/{finding_id}/attachments/{attachment_id}',
    summary: 'Download an attachment',
    role: 'viewer',
    download: BYTES_TYPE,
    handle: async ({ sql, host, params }) =>
      fileResponse(host.files, await getAttachmentFile(sql, params.attachment_id)),
  }),
  operation({
    route: 'PATCH /findings/{finding_id}/attachments/{attachment_id}',
    summary: "Change an attachment's caption",
    role: 'member',
    body: attachmentChanges,
    reply: attachmentSchema,
    handle: ({ sql, params, body }) => setCaption(sql, params.attachment_id, body.caption),
  }),
  operation({
    route: 'DELETE /findings/{finding_id}/attachments/{attachment_id}',
    summary: 'Delete an attachment',
    role: 'member',
    handle: ({ sql, params }) => deleteAttachment(sql, params.attachment_id),
  }),
];
