import { operation } from '../operations/definition.ts';
import { pageOf } from '../operations/lists.ts';
import { hitSchema, searchQuery } from './schemas.ts';
import { search } from './service.ts';

export const searchOperations = [
  operation({
    route: 'GET /search',
    summary: 'Search all engagements for a piece of text',
    role: 'viewer',
    agents: true,
    query: searchQuery,
    reply: pageOf(hitSchema),
    handle: ({ sql, caller, query }) => search(sql, caller, query),
  }),
];
