import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { assetPortQuery, pentestPortQuery, portSchema } from './schemas.ts';
import { listAssetPorts, listPorts } from './service.ts';

export const portOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/ports',
    summary: "Search an engagement's ports and services",
    role: 'viewer',
    query: pentestPortQuery,
    reply: pageOf(portSchema),
    handle: ({ sql, pentest, query }) => listPorts(sql, pentest.id, query),
  }),
  operation({
    route: 'GET /pentests/{pentest_id}/assets/ports',
    summary: "List one asset's ports",
    role: 'viewer',
    query: assetPortQuery,
    reply: pageOf(portSchema),
    handle: ({ sql, pentest, query }) => listAssetPorts(sql, pentest.id, query),
  }),
];
