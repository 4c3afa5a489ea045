import { operation } from '../../operations/definition.ts';
import { listQuery, pageOf } from '../../operations/lists.ts';
import { editorOf } from '../author.ts';
import { requireUnchanged, taggedFinding } from '../etag.ts';
import { findingSchema } from '../schemas.ts';
import { listRevisions } from './reading.ts';
import { restoreRevision, undeleteFinding } from './restore.ts';
import { revisionSchema } from './schemas.ts';

export const historyOperations = [
  operation({
    route: 'GET /findings/{finding_id}/revisions',
    summary: "List a finding's changes, newest first, each with the version before it",
    role: 'viewer',
    whenDeleted: true,
    query: listQuery,
    reply: pageOf(revisionSchema),
    handle: ({ sql, params, query }) => listRevisions(sql, params.finding_id, query),
  }),
  operation({
    route: 'POST /findings/{finding_id}/revisions/{revision_id}/restore',
    summary: 'Return a finding to the version before a change',
    role: 'member',
    agents: false,
    whenDeleted: true,
    reply: findingSchema,
    async handle({ sql, caller, params: { finding_id, revision_id }, request, replyHeaders }) {
      await requireUnchanged(sql, request, finding_id);
      await restoreRevision(sql, editorOf(caller), finding_id, revision_id);
      return taggedFinding(sql, finding_id, replyHeaders);
    },
  }),
  operation({
    route: 'POST /findings/{finding_id}/restore',
    summary: 'Bring back a deleted or merged finding',
    role: 'member',
    agents: false,
    whenDeleted: true,
    reply: findingSchema,
    async handle({ sql, caller, params, replyHeaders }) {
      await undeleteFinding(sql, editorOf(caller), params.finding_id);
      return taggedFinding(sql, params.finding_id, replyHeaders);
    },
  }),
];
