import { z } from 'zod';
import { createYielder } from '../../core/time-slices.ts';
import { type Operation, splitRoute } from '../operations/definition.ts';
import { allowsAgents } from './access.ts';
import { takesIdempotencyKey } from './idempotency.ts';

type Json = Record<string, unknown>;

/** Converts schemas, and gathers the named ones as components. */
class Schemas {
  readonly named: Json = {
    Error: { type: 'object', properties: { error: { type: 'string' } }, required: ['error'] },
  };

  convert(schema: z.ZodType, io: 'input' | 'output'): Json {
    // Inside a list, so that a named schema is referred to rather than written out.
    const converted = JSON.stringify(z.toJSONSchema(z.array(schema), { io, unrepresentable: 'any' }));
    const { items, $defs } = JSON.parse(converted, (key, value) => {
      if (key === '$ref' && typeof value === 'string')
        return value.replace('#/$defs/', '#/components/schemas/');
      // Replies may gain fields, and every integer has these bounds.
      if (io === 'output' && key === 'additionalProperties' && value === false) return undefined;
      return typeof value === 'number' && Math.abs(value) === Number.MAX_SAFE_INTEGER ? undefined : value;
    });
    Object.assign(this.named, $defs);
    return items;
  }
}

function parametersOf(path: string, operation: Operation, schemas: Schemas): Json[] {
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'integer' },
  }));
  const inQuery = Object.entries<z.ZodType>(operation.query?.shape ?? {}).map(([name, field]) => {
    const schema = schemas.convert(field, 'input');
    return {
      name,
      in: 'query',
      required: !field.safeParse(undefined).success,
      schema,
      ...(schema.type === 'array' && { explode: false }),
    };
  });
  const retryKey = {
    name: 'Idempotency-Key',
    in: 'header',
    required: false,
    description: operation.secretReply
      ? 'Random text. For a day, a repeat issues nothing, and gets 422 with the id of the first key.'
      : 'Random text. For a day, a repeat changes nothing, and gets the first reply.',
    schema: { type: 'string' },
  };
  return [...inPath, ...inQuery, ...(takesIdempotencyKey(operation) ? [retryKey] : [])];
}

function requestBodyOf({ body, upload, bareUpload }: Operation, schemas: Schemas): Json | undefined {
  if (bareUpload) return { required: true, content: { [bareUpload]: {} } };
  if (body)
    return { required: true, content: { 'application/json': { schema: schemas.convert(body, 'input') } } };
  if (!upload) return undefined;
  const file = z.string().meta({ contentMediaType: 'application/octet-stream' });
  const content: Json = {
    'multipart/form-data': { schema: schemas.convert(upload.fields.extend({ file }), 'input') },
  };
  if (upload.orBare) {
    content['application/octet-stream'] = {};
    content['application/json'] = {
      schema: schemas.convert(upload.fields.extend({ content: z.string() }), 'input'),
    };
  }
  return { required: true, content };
}

function successOf({ reply, download, status }: Operation, schemas: Schemas): Json {
  if (download) return { 200: { description: 'The file', content: { [download]: {} } } };
  if (!reply) return { 204: { description: 'Done' } };
  const description = status === 201 ? 'Created' : 'Done';
  return {
    [status ?? 200]: {
      description,
      content: { 'application/json': { schema: schemas.convert(reply, 'output') } },
    },
  };
}

function deferralOf({ deferred }: Operation, schemas: Schemas): Json {
  if (!deferred) return {};
  const content = { 'application/json': { schema: schemas.convert(deferred, 'output') } };
  return { 202: { description: 'Stored as a proposal, for a person to accept or reject', content } };
}

/** Describes operations, by topic, as OpenAPI 3.1. */
export async function describeApi(api: Record<string, readonly Operation[]>): Promise<Json> {
  const pause = createYielder();
  const schemas = new Schemas();
  const paths: Record<string, Json> = {};
  for (const [topic, operations] of Object.entries(api)) {
    for (const operation of operations) {
      const [method, path] = splitRoute(operation.route);
      paths[path] ??= {};
      paths[path][method.toLowerCase()] = {
        operationId: `${method.toLowerCase()}${path.replace(/\{\w+\}/g, 'one').replace(/\W+/g, '_')}`,
        tags: [topic],
        summary: operation.summary,
        'x-least-role': operation.role,
        'x-one-engagement-keys': allowsAgents(operation),
        ...(operation.role === 'public' && { security: [] }),
        parameters: parametersOf(path, operation, schemas),
        requestBody: requestBodyOf(operation, schemas),
        responses: {
          ...successOf(operation, schemas),
          ...deferralOf(operation, schemas),
          default: { $ref: '#/components/responses/Error' },
        },
      };
      await pause();
    }
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Parapet engagement tracker', version: '1' },
    tags: Object.keys(api).map((name) => ({ name })),
    security: [{ apiKey: [] }, { session: [] }],
    paths,
    components: {
      schemas: schemas.named,
      responses: {
        Error: {
          description: 'Refused; nothing was changed',
          content: { 'application/json': { schema: { $ref: '#/components/schemas/Error' } } },
        },
      },
      securitySchemes: {
        apiKey: { type: 'http', scheme: 'bearer' },
        session: { type: 'apiKey', in: 'cookie', name: 'parapet_session' },
      },
    },
  };
}
