import { operation } from '../../operations/definition.ts';
import type { TrackerHost } from '../../operations/host.ts';
import { checkValue, notNowNotes } from './check.ts';
import { targetLists } from './lists.ts';
import { type DeadlineResolver, lookUpKeptOut, withDeadline } from './look-ups.ts';
import { scopeCheckQuery, targetListsSchema, verdictSchema } from './schemas.ts';

/** A host that runs no scans has no resolver, and uses only the addresses that the engagement knows. */
function resolverOf({ tools }: Pick<TrackerHost, 'tools'>): DeadlineResolver {
  return withDeadline(async (name) => (await tools?.resolve(name)) ?? []);
}

export const guardOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/scope/check',
    summary: 'Say whether a value may be tested, and why',
    role: 'viewer',
    query: scopeCheckQuery,
    reply: verdictSchema,
    async handle({ sql, host, pentest, query }) {
      const { resolve, notes } = resolverOf(host);
      const verdict = await checkValue(sql, host.settings, pentest, query, resolve);
      return { ...verdict, notes: [...notes(), ...verdict.notes] };
    },
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/scope/targets',
    summary: 'List what a scanner may be aimed at, and what it must keep out of',
    role: 'viewer',
    reply: targetListsSchema,
    async handle({ sql, host, pentest }) {
      const { resolve, notes } = resolverOf(host);
      const lists = await targetLists(sql, pentest, await lookUpKeptOut(sql, pentest.id, resolve));
      return { ...lists, warnings: [...notes(), ...lists.warnings], notes: notNowNotes(pentest) };
    },
  }),
];
