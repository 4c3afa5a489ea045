import { Refusal } from '../../core/refusal.ts';
import { guardingAccess } from '../assignments/guarded-changes.ts';
import { pentestChanges } from '../engagements/schemas.ts';
import { operation } from '../operations/definition.ts';
import { pentestSchema } from '../operations/pentest.ts';
import { getDiff, getLimitedDiff, visibleOriginal } from './diff/service.ts';
import { stageEvidence } from './findings.ts';
import { diffQuery, diffSchema } from './schemas.ts';
import { openRetest } from './service.ts';

export const retestOperations = [
  operation({
    route: 'POST /pentests/{pentest_id}/retest',
    summary: 'Open a retest with the same scope and assets, and the unresolved findings',
    role: 'member',
    agents: false,
    whenArchived: true,
    body: pentestChanges,
    reply: pentestSchema,
    status: 201,
    creates: 'pentest',
    prepare: ({ db, host, pentest, stageFile }) => stageEvidence(db, host.files, pentest.id, stageFile),
    handle: ({ sql, caller, pentest, body, prepared }) =>
      guardingAccess({ sql, caller }, { restricted: pentest.restricted }, body, () =>
        openRetest(sql, caller.org.id, pentest, body, prepared),
      ),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/diff',
    summary: 'Compare hosts, ports and findings with an earlier engagement',
    role: 'viewer',
    query: diffQuery,
    reply: diffSchema,
    handle: async ({ sql, caller, pentest, query }) => {
      const against = query.against ?? (await visibleOriginal(sql, caller, pentest));
      if (against !== undefined) return getDiff(sql, pentest.id, against, query);
      if (pentest.retest_of !== null) return getLimitedDiff(sql, pentest.id, pentest.retest_of, query);
      throw new Refusal(
        'invalid',
        `Engagement ${pentest.code} has no original; name one to compare with in against`,
      );
    },
  }),
];
