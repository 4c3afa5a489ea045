import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { auditEntrySchema, auditQuery, listAuditEntries } from './entries.ts';

export const auditOperations = [
  operation({
    route: 'GET /audit',
    summary: 'List who changed what, newest first',
    role: 'admin',
    query: auditQuery,
    reply: pageOf(auditEntrySchema),
    handle: ({ sql, caller, query }) => listAuditEntries(sql, caller, query),
  }),
];
