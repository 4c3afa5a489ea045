import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import {
  type CallToolResult,
  type ImageContent,
  ListToolsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { version } from '../package.json';
import { explainFailure } from './failure.ts';
import { IMAGE } from './files.ts';
import { Gateway } from './gateway.ts';
import { instructionsFor, registerPrompts } from './guidance.ts';
import { Refs } from './refs.ts';
import type { Session } from './session.ts';
import { fitResult } from './size-cap.ts';
import type { Tool } from './tool.ts';
import { argumentsSchema, isOffered, listEntry, resultSchema } from './tool-list.ts';
import { tools } from './tools/index.ts';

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
  const offered = tools.filter((tool) => isOffered(tool, session));
  for (const tool of offered)
    server.registerTool(
      tool.name,
      { inputSchema: argumentsSchema(tool, session), outputSchema: resultSchema(tool) },
      (input, { signal }) => answer(tool, session, input, signal),
    );
  // Replaces the SDK's own list, which is marked as draft-07 and is more than twice as long.
  server.server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: offered.map((tool) => listEntry(tool, session)),
  }));
  registerPrompts(server, session);
  return server;
}
