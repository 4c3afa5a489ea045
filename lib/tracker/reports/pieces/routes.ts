import { Refusal } from '../../../core/refusal.ts';
import type { Sql } from '../../../platform/db.ts';
import { editorOf } from '../../findings/author.ts';
import {
  type MaskingChange,
  setAttachmentMasking,
  setPlaceMasking,
  setReproductionMasking,
} from '../../findings/unmasking.ts';
import type { Caller } from '../../operations/caller.ts';
import { operation } from '../../operations/definition.ts';
import { requireVersion } from '../../operations/etag.ts';
import { previewAttachment, previewPlace, previewReproduction, readPlace } from './preview.ts';
import { maskingInput, type Piece, pieceSchema } from './schemas.ts';

interface MaskingCall {
  sql: Sql;
  caller: Caller;
  request: Request;
  params: { finding_id: number };
  body: { unmasked: boolean };
}

/** Refuses to unmask other text than the caller read. Masking is always safe. */
function changeOf(
  { sql, caller, request, params, body }: MaskingCall,
  { etag }: Pick<Piece, 'etag'>,
): MaskingChange {
  if (body.unmasked) requireVersion(request, 'The text', etag);
  return { sql, editor: editorOf(caller), findingId: params.finding_id, unmasked: body.unmasked };
}

const PREVIEW = { role: 'viewer', reply: pieceSchema } as const;
const MASKING = { role: 'member', agents: false, body: maskingInput } as const;

export const pieceOperations = [
  operation({
    ...PREVIEW,
    route: 'GET /findings/{finding_id}/reproduction/printed',
    summary: "Show a finding's reproduction as the report prints it",
    handle: ({ sql, params }) => previewReproduction(sql, params.finding_id),
  }),
  operation({
    ...MASKING,
    route: 'PATCH /findings/{finding_id}/reproduction/printed',
    summary: "Unmask the secrets in a finding's reproduction, or mask them again",
    handle: async (call) =>
      setReproductionMasking(changeOf(call, await previewReproduction(call.sql, call.params.finding_id))),
  }),
  operation({
    ...PREVIEW,
    route: 'GET /findings/{finding_id}/occurrences/{occurrence_id}/printed',
    summary: "Show a place's evidence as the report prints it",
    handle: (call) => previewPlace(call, call.params.finding_id, call.params.occurrence_id),
  }),
  operation({
    ...MASKING,
    route: 'PATCH /findings/{finding_id}/occurrences/{occurrence_id}/printed',
    summary: "Unmask the secrets in a place's evidence, or mask them again",
    async handle(call) {
      const { occurrence_id } = call.params;
      await setPlaceMasking(changeOf(call, await readPlace(call.sql, occurrence_id)), occurrence_id);
    },
  }),
  operation({
    ...PREVIEW,
    route: 'GET /findings/{finding_id}/attachments/{attachment_id}/printed',
    summary: 'Show a text attachment as the report prints it',
    handle: ({ sql, host, params }) => previewAttachment(sql, host.files, params.attachment_id),
  }),
  operation({
    ...MASKING,
    route: 'PATCH /findings/{finding_id}/attachments/{attachment_id}/printed',
    summary: 'Unmask the secrets in a text attachment, or mask them again',
    prepare: ({ db, host, params }) => previewAttachment(db, host.files, params.attachment_id),
    async handle(call) {
      if (call.body.unmasked && call.prepared.text === null)
        throw new Refusal('conflict', 'There is nothing to unmask: the attachment is not printed as text');
      await setAttachmentMasking(changeOf(call, call.prepared), call.params.attachment_id);
    },
  }),
];
