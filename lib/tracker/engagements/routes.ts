import { operation } from '../operations/definition.ts';
import { requireMatch, withEtag } from '../operations/etag.ts';
import { pageOf } from '../operations/lists.ts';
import { type Pentest, pentestChanges, pentestInput, pentestQuery, pentestSchema } from './schemas.ts';
import { createPentest, destroyPentest, listPentests, updatePentest } from './service.ts';
import { countSeverities, countWaiting, getSummary } from './summary.ts';
import { severityCountsSchema, severityQuery, summarySchema } from './summary-schemas.ts';

/** Its instructions move `updated_at` too, and have an ETag of their own. */
function contentOf({ updated_at, ...content }: Pentest): object {
  return content;
}

export const engagementOperations = [
  operation({
    route: 'GET /pentests',
    summary: 'List engagements',
    role: 'viewer',
    agents: true,
    query: pentestQuery,
    reply: pageOf(pentestSchema),
    handle: ({ sql, caller, query }) => listPentests(sql, caller, query),
  }),
  operation({
    route: 'POST /pentests',
    summary: 'Create an engagement',
    role: 'member',
    body: pentestInput,
    reply: pentestSchema,
    status: 201,
    creates: 'pentest',
    handle: ({ sql, caller, body }) => createPentest(sql, caller.org.id, body),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}',
    summary: 'Get an engagement, with its ETag',
    role: 'viewer',
    reply: pentestSchema,
    handle: async ({ pentest, replyHeaders }) => withEtag(replyHeaders, pentest, contentOf(pentest)),
  }),
  operation({
    route: 'PATCH /pentests/{pentest_id}',
    summary: 'Change an engagement',
    role: 'member',
    agents: false,
    whenArchived: true,
    body: pentestChanges,
    reply: pentestSchema,
    async handle({ sql, pentest, body, request, replyHeaders }) {
      requireMatch(request, `Engagement ${pentest.code}`, contentOf(pentest));
      const updated = await updatePentest(sql, pentest, body);
      return withEtag(replyHeaders, updated, contentOf(updated));
    },
  }),
  operation({
    route: 'DELETE /pentests/{pentest_id}',
    summary: 'Destroy an archived engagement and everything in it',
    role: 'admin',
    agents: false,
    whenArchived: true,
    handle: ({ sql, pentest }) => destroyPentest(sql, pentest),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/summary',
    summary: "Get an engagement's counts, severities, coverage, phases and recent items",
    role: 'viewer',
    reply: summarySchema,
    handle: ({ sql, pentest }) => getSummary(sql, pentest.id),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/triage',
    summary: 'Count what waits for a person',
    role: 'viewer',
    reply: summarySchema.shape.triage,
    handle: ({ sql, pentest }) => countWaiting(sql, pentest.id),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/severity',
    summary: 'Count findings by severity, without false positives',
    role: 'viewer',
    query: severityQuery,
    reply: severityCountsSchema,
    handle: ({ sql, pentest, query }) => countSeverities(sql, pentest.id, query.drafts),
  }),
];
