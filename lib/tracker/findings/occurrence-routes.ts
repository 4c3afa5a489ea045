import { operation } from '../operations/definition.ts';
import { requireSeen, requireVersion } from '../operations/etag.ts';
import { pageOf } from '../operations/lists.ts';
import { attachmentsInput } from './attachments.ts';
import { getOccurrence, listOccurrences, placeVersions } from './occurrences/reading.ts';
import {
  occurrenceBulkInput,
  occurrenceChanges,
  occurrenceQuery,
  occurrenceSchema,
} from './occurrences/schemas.ts';
import { proposalSchema } from './proposals/schemas.ts';
import { submit, submitAttachments, submitMany } from './requests.ts';
import { bulkResultSchema } from './schemas.ts';

export const occurrenceOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/occurrences',
    summary: "List the places of an engagement's findings; state=proposed is everything that waits",
    role: 'viewer',
    query: occurrenceQuery,
    reply: pageOf(occurrenceSchema),
    handle: ({ sql, pentest, query }) => listOccurrences(sql, pentest.id, query),
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/occurrences/bulk',
    summary: 'Change many occurrences',
    role: 'member',
    body: occurrenceBulkInput,
    reply: bulkResultSchema,
    deferred: bulkResultSchema,
    async handle(call) {
      const { occurrence_ids, reason, seen, ...changes } = call.body;
      if (seen) requireSeen(seen, await placeVersions(call.sql, occurrence_ids));
      const groups = await call.sql<{ finding_id: number; ids: number[] }[]>`
        select finding_id, json_agg(id order by id) as ids from tracker_occurrences
        where id = any(${occurrence_ids}::bigint[]) group by finding_id order by finding_id`;
      return submitMany(
        call,
        groups.map(({ finding_id, ids }) => [finding_id, { kind: 'occurrences', ids, changes }, ids.length]),
        reason,
      );
    },
  }),
  operation({
    route: 'GET /findings/{finding_id}/occurrences',
    summary: 'List the places where a finding was seen, with their evidence',
    role: 'viewer',
    query: occurrenceQuery,
    reply: pageOf(occurrenceSchema),
    handle: ({ sql, pentest, params, query }) => listOccurrences(sql, pentest.id, query, params.finding_id),
  }),
  operation({
    route: 'GET /findings/{finding_id}/occurrences/{occurrence_id}',
    summary: 'Get an occurrence',
    role: 'viewer',
    reply: occurrenceSchema,
    handle: ({ sql, pentest, params }) => getOccurrence(sql, pentest.id, params.occurrence_id),
  }),
  operation({
    route: 'PATCH /findings/{finding_id}/occurrences/{occurrence_id}',
    summary: 'Change an occurrence',
    role: 'member',
    body: occurrenceChanges.extend({ attachments: attachmentsInput }),
    dropsFiles: true,
    reply: occurrenceSchema,
    deferred: proposalSchema,
    async handle(call) {
      const { sql, pentest, params, request } = call;
      const { attachments, ...changes } = call.body;
      for (const { name, version } of await placeVersions(sql, [params.occurrence_id]))
        requireVersion(request, name, version);
      await submitAttachments(call, params.finding_id, attachments);
      const deferred = await submit(call, params.finding_id, {
        kind: 'occurrences',
        ids: [params.occurrence_id],
        changes,
      });
      return deferred ?? getOccurrence(sql, pentest.id, params.occurrence_id);
    },
  }),
];
