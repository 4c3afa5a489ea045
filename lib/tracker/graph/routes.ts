import { operation } from '../operations/definition.ts';
import { createEdge, deleteEdge } from './edges.ts';
import { findPaths } from './paths.ts';
import {
  edgeInput,
  edgeSchema,
  neighborsQuery,
  neighborsSchema,
  pathsQuery,
  pathsSchema,
} from './schemas.ts';
import { findNeighbors } from './walk.ts';

export const graphOperations = [
  operation({
    route: 'POST /edges',
    summary: 'Link two nodes of the graph',
    role: 'member',
    agents: true,
    body: edgeInput,
    reply: edgeSchema,
    status: 201,
    handle: ({ sql, body }) => createEdge(sql, body),
  }),
  operation({
    route: 'DELETE /edges/{edge_id}',
    summary: 'Delete an edge',
    role: 'member',
    handle: ({ sql, member, params }) => deleteEdge(sql, member, params.edge_id),
  }),
  operation({
    route: 'GET /graph/neighbors',
    summary: 'The nodes and edges around one node',
    role: 'viewer',
    agents: true,
    query: neighborsQuery,
    reply: neighborsSchema,
    handle: ({ sql, caller, query }) => findNeighbors({ sql, caller, kinds: query.kind }, query),
  }),
  operation({
    route: 'GET /graph/paths',
    summary: 'The paths between two nodes, shortest first',
    role: 'viewer',
    agents: true,
    query: pathsQuery,
    reply: pathsSchema,
    handle: ({ sql, caller, query }) => findPaths({ sql, caller, kinds: query.kind }, query),
  }),
];
