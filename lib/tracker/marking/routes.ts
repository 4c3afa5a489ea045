import { checkedChanges, seenField } from '../../formats/input/seen.ts';
import { assetSchema } from '../assets/schemas.ts';
import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { applyRange } from './apply.ts';
import { markList, markValue, markValues } from './mark.ts';
import { rangeBranch } from './range-branch.ts';
import { rangeMap } from './range-map.ts';
import { changeRange, declareRange, getRange, listHoldingRanges, listRanges, removeRange } from './ranges.ts';
import {
  appliedSchema,
  applyInput,
  branchItem,
  branchQuery,
  bulkMarkedSchema,
  bulkMarkInput,
  holdingQuery,
  listInput,
  markInput,
  rangeChanges,
  rangeInput,
  rangeMapSchema,
  rangeQuery,
  rangeSchema,
  savedRangeSchema,
} from './schemas.ts';

export const markingOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/ip-ranges',
    summary: "List an engagement's IP ranges",
    role: 'viewer',
    query: rangeQuery,
    reply: pageOf(rangeSchema),
    handle: ({ sql, pentest, query }) => listRanges(sql, pentest.id, query),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/ip-ranges',
    summary: 'Declare an IP range',
    role: 'member',
    body: rangeInput,
    reply: savedRangeSchema,
    status: 201,
    handle: ({ sql, caller, pentest, body }) => declareRange(sql, caller, pentest.id, body),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/ip-ranges/apply',
    summary: 'Declare an IP range and mark the known addresses in it',
    role: 'member',
    body: applyInput,
    reply: appliedSchema,
    handle: ({ sql, caller, pentest, body }) => applyRange(sql, caller, pentest.id, body),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/ip-ranges/{range_id}',
    summary: 'Get an IP range',
    role: 'viewer',
    reply: rangeSchema,
    handle: ({ sql, params }) => getRange(sql, params.range_id),
  }),
  operation({
    route: 'PATCH /pentests/{pentest_id}/ip-ranges/{range_id}',
    summary: 'Change an IP range',
    role: 'member',
    body: rangeChanges.safeExtend(seenField),
    reply: savedRangeSchema,
    handle: async ({ sql, caller, params, body }) =>
      changeRange(
        sql,
        caller,
        params.range_id,
        await checkedChanges(body, () => getRange(sql, params.range_id)),
      ),
  }),
  operation({
    route: 'DELETE /pentests/{pentest_id}/ip-ranges/{range_id}',
    summary: 'Remove an IP range',
    role: 'member',
    handle: ({ sql, caller, params }) => removeRange(sql, caller, params.range_id),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/assets/scope',
    summary: 'Mark the scope of a value, creating its asset if needed',
    role: 'member',
    body: markInput,
    reply: assetSchema,
    handle: ({ sql, caller, pentest, body }) => markValue(sql, caller, pentest.id, body),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/assets/scope/bulk',
    summary: 'Mark the scope of many values and ranges',
    role: 'member',
    body: bulkMarkInput,
    reply: bulkMarkedSchema,
    handle: ({ sql, caller, pentest, body }) => markValues(sql, caller, pentest.id, body),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/scope/list',
    summary: "Apply a client's list of what is in and out of scope",
    role: 'member',
    body: listInput,
    reply: bulkMarkedSchema,
    handle: ({ sql, caller, pentest, body }) => markList(sql, caller, pentest.id, body),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/assets/ranges',
    summary: 'List the declared ranges that hold an address',
    role: 'viewer',
    query: holdingQuery,
    reply: pageOf(rangeSchema),
    handle: ({ sql, pentest, query }) => listHoldingRanges(sql, pentest.id, query),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/range-map',
    summary: 'Get ranges, addresses, names and ports as one tree',
    role: 'viewer',
    reply: rangeMapSchema,
    handle: ({ sql, pentest }) => rangeMap(sql, pentest.id),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/range-map/branch',
    summary: 'List what lies directly under one node of the range map',
    role: 'viewer',
    query: branchQuery,
    reply: pageOf(branchItem),
    handle: ({ sql, pentest, query }) => rangeBranch(sql, pentest.id, query),
  }),
];
