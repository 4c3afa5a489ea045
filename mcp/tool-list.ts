import type { Tool as ListedTool } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import type { Session } from './session.ts';
import type { Tool } from './tool.ts';
import { id } from './tools/fields.ts';

export function isOffered({ writes, engagement }: Tool, { pin, readOnly }: Session): boolean {
  return !(pin && engagement === 'none') && !(readOnly && writes && !writes.unlessReadOnly);
}

export function argumentsSchema({ engagement, input }: Tool, { pin }: Session): z.ZodObject {
  if (pin || engagement === 'none') return z.strictObject(input);
  return z.strictObject({ pentest_id: engagement === 'optional' ? id.optional() : id, ...input });
}

export function resultSchema({ output }: Tool): z.ZodObject {
  return z.object({ ...output, truncated: z.string().optional() });
}

/** Drops the keywords that tell a model nothing. Calls are still checked against them. */
function shorten({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
  if (jsonSchema.minimum === 0 || jsonSchema.minimum === 1) delete jsonSchema.minimum;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}

/**
 * A tool's entry in `tools/list`. The list takes up a model's context in every conversation, so it has
 * no output schemas, which would double it. Without `$schema`, every client reads a schema in its own dialect.
 */
export function listEntry(tool: Tool, session: Session): ListedTool {
  const writes = session.readOnly ? undefined : tool.writes;
  const { $schema, ...schema } = z.toJSONSchema(argumentsSchema(tool, session), {
    io: 'input',
    override: shorten,
  });
  return {
    name: tool.name,
    description: tool.description,
    inputSchema: schema as ListedTool['inputSchema'],
    annotations: {
      readOnlyHint: !writes,
      destructiveHint: writes?.destructive ?? false,
      idempotentHint: writes?.idempotent ?? true,
      openWorldHint: writes?.openWorld ?? false,
    },
  };
}
