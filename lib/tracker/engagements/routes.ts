import { seenField } from '../../formats/input/seen.ts';
import { guardingAccess } from '../assignments/guarded-changes.ts';
import { operation } from '../operations/definition.ts';
import { requireMatch, withEtag } from '../operations/etag.ts';
import { pageOf } from '../operations/lists.ts';
import { type Pentest, pentestSchema } from '../operations/pentest.ts';
import { pentestChanges, pentestInput, pentestQuery } from './schemas.ts';
import { createPentest, listPentests, updatePentest } from './service.ts';

/** `updated_at` is left out, because it also changes with the instructions, which have their own ETag. */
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
    handle: ({ sql, caller, body }) =>
      guardingAccess({ sql, caller }, {}, body, () => createPentest(sql, caller.org.id, body)),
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
    body: pentestChanges.safeExtend(seenField),
    reply: pentestSchema,
    async handle({ sql, caller, pentest, body: { seen, ...changes }, request, replyHeaders }) {
      requireMatch(request, `Engagement ${pentest.code}`, contentOf(pentest));
      const updated = await guardingAccess({ sql, caller }, pentest, changes, () =>
        updatePentest(sql, pentest, changes, seen),
      );
      return withEtag(replyHeaders, updated, contentOf(updated));
    },
  }),
];
