import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { destroyOrg, destroyPentest } from './destroy.ts';
import { recordPage } from './page.ts';
import { countOrg, previewPentest } from './preview.ts';
import { getByReceipt, getRecord, listRecords } from './records.ts';
import {
  destroyQuery,
  destructionQuery,
  destructionSchema,
  orgPreviewSchema,
  previewSchema,
  receiptQuery,
  recordQuery,
} from './schemas.ts';

export const destructionOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/destruction',
    summary: 'Preview the destruction of an engagement, with the retests and write-ups that came from it',
    role: 'admin',
    agents: false,
    reply: previewSchema,
    handle: ({ sql, caller, pentest }) => previewPentest(sql, caller, pentest),
  }),
  operation({
    route: 'DELETE /pentests/{pentest_id}',
    summary: 'Destroy an archived engagement and everything in it',
    role: 'admin',
    agents: false,
    whenArchived: true,
    query: destroyQuery,
    async handle({ sql, caller, pentest, query, peer, replyHeaders }) {
      const id = await destroyPentest(sql, caller, pentest, query, peer.address);
      replyHeaders.set('Location', `${peer.baseUrl}/api/v1/destructions?id=${id}`);
    },
  }),
  operation({
    route: 'GET /orgs/{org_id}/destruction',
    summary: 'Preview the destruction of an organization',
    role: 'owner',
    reply: orgPreviewSchema,
    handle: async ({ sql, caller: { org } }) => ({ code: org.slug, counts: await countOrg(sql, org.id) }),
  }),
  operation({
    route: 'DELETE /orgs/{org_id}',
    summary: 'Destroy an organization and everything in it',
    role: 'owner',
    async handle({ sql, caller, peer, replyHeaders }) {
      const token = await destroyOrg(sql, caller);
      replyHeaders.set('Location', `${peer.baseUrl}/api/v1/destructions/receipt.html?token=${token}`);
    },
  }),
  operation({
    route: 'GET /destructions',
    summary: 'List the records of destruction that you may read, newest first',
    role: 'viewer',
    query: destructionQuery,
    reply: pageOf(destructionSchema),
    handle: ({ sql, caller, query }) => listRecords(sql, caller, query),
  }),
  operation({
    route: 'GET /destructions/record.html',
    summary: 'Get a record of destruction as a page to print',
    role: 'viewer',
    query: recordQuery,
    download: 'text/html',
    handle: async ({ sql, caller, query }) => recordPage(await getRecord(sql, caller, query.id)),
  }),
  operation({
    route: 'GET /destructions/receipt.html',
    summary: "Get a destroyed organization's record, by the link that its destruction gave",
    role: 'public',
    query: receiptQuery,
    download: 'text/html',
    handle: async ({ sql, query }) => recordPage(await getByReceipt(sql, query.token)),
  }),
];
