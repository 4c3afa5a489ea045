import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { portQuery, portSchema } from './schemas.ts';
import { listPorts } from './service.ts';

export const portOperations = [
  operation({
    route: 'GET /pentests/{pentest_id}/ports',
    summary: "Search an engagement's ports and services",
    role: 'viewer',
    query: portQuery,
    reply: pageOf(portSchema),
    handle: ({ sql, pentest, query }) => listPorts(sql, pentest.id, query),
  }),
];
