import { checkedChanges, seenField } from '../../formats/input/seen.ts';
import { BYTES_TYPE, fileResponse } from '../files/download.ts';
import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import {
  attachmentChanges,
  attachmentFields,
  attachmentQuery,
  attachmentSchema,
  getAttachment,
  getAttachmentFile,
  getStoredAttachment,
  listAttachments,
  stageAttachment,
} from './attachments.ts';
import { authorOf } from './author.ts';
import { proposalSchema } from './proposals/schemas.ts';
import { submit } from './requests.ts';
import { addUpload, uploadSchema } from './uploads.ts';

export const attachmentOperations = [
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
    deferred: proposalSchema,
    status: 201,
    prepare: ({ request, host, stageFile }) =>
      stageAttachment(request, host.settings.max_upload_bytes, stageFile),
    async handle(call) {
      const { sql, params, prepared: file } = call;
      return (
        (await submit(call, params.finding_id, { kind: 'attach', file })) ??
        getStoredAttachment(sql, params.finding_id, file)
      );
    },
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/uploads',
    summary: 'Upload evidence, to be attached when a finding is saved',
    role: 'member',
    upload: { fields: attachmentFields },
    reply: uploadSchema,
    status: 201,
    prepare: ({ request, host, stageFile }) =>
      stageAttachment(request, host.settings.max_upload_bytes, stageFile),
    handle: ({ sql, caller, pentest, prepared }) => addUpload(sql, authorOf(caller), pentest.id, prepared),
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
    body: attachmentChanges.safeExtend(seenField),
    reply: attachmentSchema,
    deferred: proposalSchema,
    async handle(call) {
      const { finding_id, attachment_id } = call.params;
      const deferred = await submit(call, finding_id, {
        kind: 'caption',
        attachment_id,
        ...(await checkedChanges(call.body, () => getAttachment(call.sql, finding_id, attachment_id))),
      });
      return deferred ?? getAttachment(call.sql, finding_id, attachment_id);
    },
  }),
  operation({
    route: 'DELETE /findings/{finding_id}/attachments/{attachment_id}',
    summary: 'Delete an attachment',
    role: 'member',
    deferred: proposalSchema,
    handle: (call) =>
      submit(call, call.params.finding_id, {
        kind: 'detach',
        attachment_id: call.params.attachment_id,
      }),
  }),
];
