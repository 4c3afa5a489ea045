import { api } from '../../data/client.ts';
import { type Load, useLoad } from '../../data/load.ts';

export interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  format?: string;
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  minimum?: number;
  maximum?: number;
  maxLength?: number;
  maxItems?: number;
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

export type Content = Record<string, { schema?: Schema }>;

export interface Operation {
  method: string;
  path: string;
  operationId: string;
  tags: string[];
  summary: string;
  'x-least-role': string;
  'x-one-engagement-keys': boolean;
  parameters: { name: string; in: string; required: boolean; schema: Schema }[];
  requestBody?: { content: Content };
  responses: Record<string, { description?: string; content?: Content }>;
}

interface OpenApi {
  tags: { name: string }[];
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

export interface Description {
  topics: string[];
  operations: Operation[];
  named: Record<string, Schema>;
}

async function loadDescription(): Promise<Description> {
  const { tags, paths, components } = (await api.call('GET /openapi.json')) as unknown as OpenApi;
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      path,
      method: method.toUpperCase(),
    })),
  );
  return { topics: tags.map(({ name }) => name), operations, named: components.schemas };
}

export function useDescription(): Load<Description> {
  return useLoad(loadDescription, [], { once: true });
}

export function schemaName({ $ref }: Schema): string | undefined {
  return $ref?.split('/').pop();
}

/** What a value may be, with references followed and unions spread. */
export function variantsOf(schema: Schema, named: Description['named']): Schema[] {
  const own = named[schemaName(schema) ?? ''] ?? schema;
  return (own.anyOf ?? own.oneOf)?.flatMap((each) => variantsOf(each, named)) ?? [own];
}
