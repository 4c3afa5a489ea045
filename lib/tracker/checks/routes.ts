import { checkedChanges, seenField } from '../../formats/input/seen.ts';
import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { atLeast } from '../operations/roles.ts';
import { getCoverage } from './coverage.ts';
import {
  bulkChanges,
  bulkResultSchema,
  checkChanges,
  checkQuery,
  checkSchema,
  coverageQuery,
  coverageSchema,
} from './schemas.ts';
import { getCheck, listChecks, openForListing, updateCheck, updateChecks } from './service.ts';

export const checkOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/checks',
    summary: "List checks; a member's first listing for an asset creates its catalogue",
    role: 'viewer',
    query: checkQuery,
    reply: pageOf(checkSchema),
    prepare: async ({ db, caller, pentest, query: { asset_id, open } }) => {
      // Creating checks lowers the coverage, so a viewer's request never does it.
      const mayChange =
        atLeast(caller.role, 'member') && !(caller.key?.pentestId && pentest.status === 'completed');
      if (asset_id && open && mayChange) await openForListing(db, pentest.id, asset_id);
    },
    handle: ({ sql, pentest, query }) => listChecks(sql, pentest.id, query),
  }),
  operation({
    route: 'PATCH /pentests/{pentest_id}/checks/{check_id}',
    summary: "Set a check's status and notes",
    role: 'member',
    body: checkChanges.safeExtend(seenField),
    reply: checkSchema,
    handle: async ({ sql, params, body }) =>
      updateCheck(sql, params.check_id, await checkedChanges(body, () => getCheck(sql, params.check_id))),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/assets/{asset_id}/checks/bulk',
    summary: "Set the status of many of an asset's checks",
    role: 'member',
    body: bulkChanges,
    reply: bulkResultSchema,
    handle: ({ sql, pentest, params, body }) => updateChecks(sql, pentest.id, params.asset_id, body),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/coverage',
    summary: 'Count the checks that are done, in all and for each opened asset',
    role: 'viewer',
    query: coverageQuery,
    reply: coverageSchema,
    handle: ({ sql, pentest, query }) => getCoverage(sql, pentest.id, query),
  }),
];
