import { operation } from '../operations/definition.ts';
import { severityCountsSchema, severityQuery, summarySchema } from './schemas.ts';
import { countSeverities, countWaiting, getSummary } from './service.ts';

export const summaryOperations = [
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
