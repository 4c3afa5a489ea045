import { rangeQuery } from '../marking/schemas.ts';
import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { AddressSet } from '../values/address-set.ts';
import { getFunnel, listRangeFunnels } from './funnel.ts';
import { funnelSchema, markInput, rangeFunnelSchema } from './schemas.ts';
import { recordCoverage } from './store.ts';

export const scanCoverageOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/scan-coverage',
    summary: 'Count the in-scope addresses at each stage of scanning',
    role: 'viewer',
    reply: funnelSchema,
    handle: ({ sql, pentest }) => getFunnel(sql, pentest.id),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/scan-coverage/by-range',
    summary: 'The same counts for each declared range',
    role: 'viewer',
    query: rangeQuery,
    reply: pageOf(rangeFunnelSchema),
    handle: ({ sql, pentest, query }) => listRangeFunnels(sql, pentest.id, query),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/scan-coverage/mark',
    summary: 'Mark addresses or ranges as already covered',
    role: 'member',
    body: markInput,
    reply: funnelSchema,
    handle: async ({ sql, pentest, body }) => {
      await recordCoverage(sql, { pentestId: pentest.id }, body.stage, AddressSet.parse(body.targets));
      return getFunnel(sql, pentest.id);
    },
  }),
];
