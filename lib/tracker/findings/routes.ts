import { Refusal } from '../../core/refusal.ts';
import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import type { FindingAction } from './actions.ts';
import { attachmentsInput } from './attachments.ts';
import { requireFindingsSeen, requireUnchanged, taggedFinding } from './etag.ts';
import { CSV_TYPE } from './excel/csv.ts';
import { XLSX_TYPE } from './excel/workbook.ts';
import { exportFindings } from './export.ts';
import { groupQuery, groupSchema, listGroups } from './groups/listing.ts';
import { proposalSchema } from './proposals/schemas.ts';
import { submit, submitAttachments, submitMany, submitNewFinding } from './requests.ts';
import {
  bulkInput,
  bulkResultSchema,
  cvssQuery,
  cvssScoreSchema,
  findingChanges,
  findingFilters,
  findingInput,
  findingQuery,
  findingSchema,
  MAX_FINDING_BYTES,
  mergeInput,
  orgFindingFilters,
  orgFindingQuery,
} from './schemas.ts';
import { getFinding, listFindings } from './service.ts';

export const findingOperations = [
  operation({
    route: 'GET /cvss/score',
    summary: 'Score a CVSS 4.0, 3.1, 3.0 or 2.0 vector',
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
    body: findingInput.extend({ attachments: attachmentsInput }),
    maxBodyBytes: MAX_FINDING_BYTES,
    reply: findingSchema,
    status: 201,
    handle: async ({ sql, caller, pentest, body: { attachments, ...input }, replyHeaders }) =>
      taggedFinding(sql, await submitNewFinding(sql, caller, pentest.id, input, attachments), replyHeaders),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/findings/bulk',
    summary: 'Change or delete many findings',
    role: 'member',
    body: bulkInput,
    reply: bulkResultSchema,
    deferred: bulkResultSchema,
    async handle(call) {
      const { finding_ids, delete: deletes = false, reason, seen, ...changes } = call.body;
      if (seen) await requireFindingsSeen(call.sql, finding_ids, seen);
      if (deletes === Object.keys(changes).length > 0)
        throw new Refusal('invalid', 'Send either delete or the fields to change');
      const action: FindingAction = deletes ? { kind: 'delete' } : { kind: 'edit', changes };
      return submitMany(
        call,
        [...new Set(finding_ids)].map((id) => [id, action]),
        reason,
      );
    },
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/findings/groups',
    summary: 'Suggest findings that could be merged',
    role: 'viewer',
    query: groupQuery,
    reply: pageOf(groupSchema),
    handle: ({ sql, pentest, query }) => listGroups(sql, pentest.id, query),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/findings.xlsx',
    summary: "Export an engagement's findings to Excel",
    role: 'viewer',
    query: findingFilters,
    download: XLSX_TYPE,
    heavy: true,
    handle: (call) => exportFindings(call, { ...call.query, ...call.params }, 'xlsx', call.pentest.code),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/findings.csv',
    summary: "Export an engagement's findings as CSV",
    role: 'viewer',
    query: findingFilters,
    download: CSV_TYPE,
    heavy: true,
    handle: (call) => exportFindings(call, { ...call.query, ...call.params }, 'csv', call.pentest.code),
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
    handle: (call) => exportFindings(call, call.query, 'xlsx'),
  }),
  operation({
    route: 'GET /findings/{finding_id}',
    summary: 'Get a finding, with its ETag',
    role: 'viewer',
    reply: findingSchema,
    handle: ({ sql, params, replyHeaders }) => taggedFinding(sql, params.finding_id, replyHeaders),
  }),
  operation({
    route: 'PATCH /findings/{finding_id}',
    summary: 'Change a finding',
    role: 'member',
    body: findingChanges.extend({ attachments: attachmentsInput }),
    dropsFiles: true,
    maxBodyBytes: MAX_FINDING_BYTES,
    reply: findingSchema,
    deferred: proposalSchema,
    async handle(call) {
      const { sql, params, request, replyHeaders } = call;
      const { attachments, ...changes } = call.body;
      await requireUnchanged(sql, request, params.finding_id);
      await submitAttachments(call, params.finding_id, attachments);
      return (
        (await submit(call, params.finding_id, { kind: 'edit', changes })) ??
        taggedFinding(sql, params.finding_id, replyHeaders)
      );
    },
  }),
  operation({
    route: 'DELETE /findings/{finding_id}',
    summary: 'Delete a finding, which can be brought back',
    role: 'member',
    deferred: proposalSchema,
    async handle(call) {
      const { sql, params, request } = call;
      await requireUnchanged(sql, request, params.finding_id);
      // The finding gives the audit log its ref and title.
      return (
        (await submit(call, params.finding_id, { kind: 'delete' })) ?? getFinding(sql, params.finding_id)
      );
    },
  }),
  operation({
    route: 'POST /findings/{finding_id}/merge',
    summary: 'Merge other findings into this one',
    role: 'member',
    body: mergeInput,
    reply: findingSchema,
    deferred: proposalSchema,
    async handle(call) {
      const { sql, params, body, request, replyHeaders } = call;
      await requireUnchanged(sql, request, params.finding_id);
      const deferred = await submit(call, params.finding_id, { kind: 'merge', from: body.from }, body.reason);
      return deferred ?? taggedFinding(sql, params.finding_id, replyHeaders);
    },
  }),
];
