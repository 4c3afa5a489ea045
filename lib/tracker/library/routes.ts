import { taggedFinding } from '../findings/etag.ts';
import { submitNewFinding } from '../findings/requests.ts';
import { findingSchema, MAX_FINDING_BYTES } from '../findings/schemas.ts';
import { getFinding } from '../findings/service.ts';
import { operation } from '../operations/definition.ts';
import { requireMatch, withEtag } from '../operations/etag.ts';
import { pageOf } from '../operations/lists.ts';
import { cleanWriteUp, previewWriteUp } from './cleaning/write-up.ts';
import {
  entryChanges,
  entryInput,
  entryQuery,
  entrySchema,
  previewSchema,
  saveInput,
  startInput,
} from './schemas.ts';
import {
  columnsOf,
  createEntry,
  deleteEntry,
  findingFor,
  getEntry,
  listEntries,
  updateEntry,
} from './service.ts';

export const libraryOperations = [
  operation({
    route: 'GET /library',
    summary: "Search the organization's library of write-ups",
    role: 'viewer',
    agents: true,
    query: entryQuery,
    reply: pageOf(entrySchema),
    handle: ({ sql, caller, query }) => listEntries(sql, caller.org.id, query),
  }),
  operation({
    route: 'POST /library',
    summary: 'Add a write-up to the library',
    role: 'member',
    shared: 'change the library',
    body: entryInput,
    maxBodyBytes: MAX_FINDING_BYTES,
    reply: entrySchema,
    status: 201,
    handle: async ({ sql, caller, body, replyHeaders }) =>
      withEtag(replyHeaders, await createEntry(sql, caller, await columnsOf(sql, caller.org.id, body))),
  }),
  operation({
    route: 'GET /library/{entry_id}',
    summary: 'Get a write-up, with its ETag',
    role: 'viewer',
    agents: true,
    reply: entrySchema,
    handle: async ({ sql, params, replyHeaders }) =>
      withEtag(replyHeaders, await getEntry(sql, params.entry_id)),
  }),
  operation({
    route: 'PATCH /library/{entry_id}',
    summary: 'Change a write-up',
    role: 'member',
    shared: 'change the library',
    body: entryChanges,
    maxBodyBytes: MAX_FINDING_BYTES,
    reply: entrySchema,
    async handle({ sql, caller, params, body, request, replyHeaders }) {
      const entry = await getEntry(sql, params.entry_id);
      requireMatch(request, 'The write-up', entry);
      return withEtag(replyHeaders, await updateEntry(sql, caller.org.id, entry, body));
    },
  }),
  operation({
    route: 'DELETE /library/{entry_id}',
    summary: 'Delete a write-up',
    role: 'member',
    shared: 'change the library',
    async handle({ sql, params, request }) {
      requireMatch(request, 'The write-up', await getEntry(sql, params.entry_id));
      await deleteEntry(sql, params.entry_id);
    },
  }),
  operation({
    route: 'GET /findings/{finding_id}/library-preview',
    summary: 'Show a finding as the library would keep it, without its client details',
    role: 'viewer',
    reply: previewSchema,
    handle: async ({ sql, pentest, params }) =>
      previewWriteUp(sql, pentest, await getFinding(sql, params.finding_id)),
  }),
  operation({
    route: 'POST /findings/{finding_id}/library',
    summary: 'Save a finding to the library, without its client details',
    role: 'member',
    shared: 'change the library',
    agents: false,
    whenArchived: true,
    body: saveInput,
    maxBodyBytes: MAX_FINDING_BYTES,
    reply: entrySchema,
    status: 201,
    async handle({ sql, caller, pentest, params, body: { keep = [], ...body } }) {
      const finding = await getFinding(sql, params.finding_id);
      const corrected = { ...finding, ...(await columnsOf(sql, caller.org.id, body, finding)) };
      return createEntry(sql, caller, await cleanWriteUp(sql, pentest, corrected, keep), pentest.id);
    },
  }),
  operation({
    route: 'POST /pentests/{pentest_id}/findings/from-library',
    summary: 'Start a finding from a write-up, with [client] and [engagement] filled in',
    role: 'member',
    body: startInput,
    reply: findingSchema,
    status: 201,
    async handle({ sql, caller, pentest, body: { entry_id, ...given }, replyHeaders }) {
      const input = await findingFor(sql, pentest, await getEntry(sql, entry_id), given);
      return taggedFinding(sql, await submitNewFinding(sql, caller, pentest.id, input), replyHeaders);
    },
  }),
];
