import { z } from 'zod';
import { integer, line, text } from '../../formats/input/fields.ts';
import { commaList } from '../operations/lists.ts';
import { asReference } from '../operations/resources.ts';
import { nodeTypes, referenceOf } from './nodes.ts';

const MAX_KIND_LENGTH = 100;
const MAX_NOTE_LENGTH = 10_000;
const MAX_DEPTH = 10;
const MAX_PATHS = 100;
export const MAX_NODES = 2000;

const nodeInput = asReference(
  z
    .string()
    .trim()
    .toLowerCase()
    .regex(
      new RegExp(`^(${nodeTypes.join('|')}):(0|[1-9][0-9]{0,14})$`),
      `must be <type>:<id>, such as asset:12; the types are ${nodeTypes.join(', ')}`,
    ),
  referenceOf,
);

const nodeSchema = z
  .object({
    id: z.string(),
    type: z.enum(nodeTypes),
    resource_id: z.int(),
    pentest_id: z.int(),
    kind: z.string().nullable(),
    label: z.string(),
  })
  .meta({ id: 'Node' });
export type GraphNode = z.output<typeof nodeSchema>;

export const edgeSchema = z
  .object({
    id: z.int().nullable(),
    from: z.string(),
    to: z.string(),
    kind: z.string(),
    note: z.string().nullable(),
    implied: z.boolean(),
  })
  .meta({ id: 'Edge' });
export type Edge = z.output<typeof edgeSchema>;

export const edgeInput = z.strictObject({
  from: nodeInput,
  to: nodeInput,
  kind: line(MAX_KIND_LENGTH),
  note: text(MAX_NOTE_LENGTH).nullish(),
});
export type EdgeInput = z.output<typeof edgeInput>;

export const neighborsQuery = z.strictObject({
  node: nodeInput,
  depth: integer(0, MAX_DEPTH).default(1),
  kind: commaList(line(MAX_KIND_LENGTH)),
  limit: integer(1, MAX_NODES).default(500),
});
export type NeighborsQuery = z.output<typeof neighborsQuery>;

export const neighborsSchema = z.object({
  nodes: z.array(nodeSchema.extend({ depth: z.int() })),
  edges: z.array(edgeSchema),
  truncated: z.boolean(),
});
export type Neighbors = z.output<typeof neighborsSchema>;

export const pathsQuery = z.strictObject({
  from: nodeInput,
  to: nodeInput,
  max_depth: integer(1, MAX_DEPTH).default(6),
  kind: commaList(line(MAX_KIND_LENGTH)),
  limit: integer(1, MAX_PATHS).default(20),
});
export type PathsQuery = z.output<typeof pathsQuery>;

export const pathsSchema = z.object({
  paths: z.array(z.object({ length: z.int(), nodes: z.array(nodeSchema), edges: z.array(edgeSchema) })),
  truncated: z.boolean(),
});
export type Paths = z.output<typeof pathsSchema>;
