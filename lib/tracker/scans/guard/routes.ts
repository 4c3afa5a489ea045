import type { TrackerHost } from '../../host.ts';
import { operation } from '../../operations/definition.ts';
import { checkValue } from './check.ts';
import { targetLists } from './lists.ts';
import { lookUpExcluded, type Resolve } from './look-ups.ts';
import { checkQuery, targetListsSchema, verdictSchema } from './schemas.ts';

/** A host that runs no scans has no resolver, and goes by what the engagement knows. */
function resolverOf({ tools }: Pick<TrackerHost, 'tools'>): Resolve {
  return async (name) => (await tools?.resolve(name)) ?? [];
}

export const guardOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/scope/check',
    summary: 'Say whether a value may be tested, and why',
    role: 'viewer',
    query: checkQuery,
    reply: verdictSchema,
    handle: ({ sql, host, pentest, query }) =>
      checkValue(sql, host.settings, pentest, query, resolverOf(host)),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/scope/targets',
    summary: 'List what a scanner may be aimed at, and what it must keep out of',
    role: 'viewer',
    reply: targetListsSchema,
    handle: async ({ sql, host, pentest }) =>
      targetLists(sql, pentest, await lookUpExcluded(sql, pentest.id, resolverOf(host))),
  }),
];
