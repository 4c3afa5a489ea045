import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult, ImageContent } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { version } from '../package.json';
import { explainFailure } from './failure.ts';
import { IMAGE } from './files.ts';
import { Gateway } from './gateway.ts';
import { instructionsFor, registerPrompts } from './guidance.ts';
import { Refs } from './refs.ts';
import type { Session } from './session.ts';
import { fitResult } from './size-cap.ts';
import type { Tool } from './tool.ts';
import { id } from './tools/fields.ts';
import { tools } from './tools/index.ts';

function isOffered({ writes, engagement }: Tool, { pin, readOnly }: Session): boolean {
  return !(pin && engagement === 'none') && !(readOnly && writes && !writes.unlessReadOnly);
}

function engagementField({ engagement }: Tool, { pin }: Session): z.ZodRawShape {
  if (pin || engagement === 'none') return {};
  const field = id.describe('From list_engagements');
  return { pentest_id: engagement === 'optional' ? field.optional() : field };
}

async function answer(
  tool: Tool,
  session: Session,
  { pentest_id, ...input }: Record<string, unknown>,
  signal: AbortSignal,
): Promise<CallToolResult> {
  try {
    const api = new Gateway(session, pentest_id as number | undefined, signal);
    const result: { [IMAGE]?: ImageContent } = await tool.run(input, api, new Refs(api));
    const structuredContent = fitResult(result);
    const images = result[IMAGE] ? [result[IMAGE]] : [];
    return {
      structuredContent,
      content: [{ type: 'text', text: JSON.stringify(structuredContent) }, ...images],
    };
  } catch (error) {
    const explained = explainFailure(error, tool, input);
    if (!explained && !signal.aborted) console.error(`parapet-mcp: ${tool.name} failed:`, error);
    const text =
      explained ?? "The proxy failed unexpectedly. Tell the user; the cause is in the proxy's log.";
    return { isError: true, content: [{ type: 'text', text }] };
  }
}

export function createProxy(session: Session): McpServer {
  const server = new McpServer({ name: 'parapet', version }, { instructions: instructionsFor(session) });
  for (const tool of tools.filter((each) => isOffered(each, session))) {
    const writes = session.readOnly ? undefined : tool.writes;
    server.registerTool(
      tool.name,
      {
        description: tool.description,
        inputSchema: z.strictObject({ ...engagementField(tool, session), ...tool.input }),
        outputSchema: z.object({ ...tool.output, truncated: z.string().optional() }),
        annotations: {
          readOnlyHint: !writes,
          destructiveHint: writes?.destructive ?? false,
          idempotentHint: writes?.idempotent ?? true,
          openWorldHint: writes?.openWorld ?? false,
        },
      },
      (input, { signal }) => answer(tool, session, input, signal),
    );
  }
  registerPrompts(server, session);
  return server;
}
