import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { getDefaultEnvironment, StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished } from 'vitest';
import { resultSchema } from '../../mcp/tool-list.ts';
import { tools as definitions } from '../../mcp/tools/index.ts';
import { buildFolder } from '../support/paths.ts';
import { launcher } from '../support/program.ts';

// Not `spawnProgram`, whose guard would end the proxy when its standard input closes.
const [command, ...launch] = [...launcher(), join(buildFolder, 'parapet-mcp.js')];

const resultSchemas = Object.fromEntries(definitions.map((tool) => [tool.name, resultSchema(tool)]));

const environment = (env) => ({ ...getDefaultEnvironment(), DENO_NO_UPDATE_CHECK: '1', ...env });

/** The current MCP client on the built proxy, until the test ends. */
export async function connect(env, ...args) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command, args: [...launch, ...args], env: environment(env) }),
  );
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  return {
    client,
    tools,
    async call(name, input = {}) {
      const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
      expect(isError, `${name}: ${content[0].text}`).toBeFalsy();
      expect(JSON.parse(content[0].text)).toEqual(structuredContent);
      // Parsing drops the fields that the tool does not declare.
      expect(resultSchemas[name].parse(structuredContent)).toEqual(structuredContent);
      return structuredContent;
    },
    async refusal(name, input = {}) {
      const { isError, content } = await client.callTool({ name, arguments: input });
      expect(isError, `${name}: ${content[0].text}`).toBe(true);
      return content[0].text;
    },
  };
}

/** Runs the proxy to its end, on a standard input that closes after `input`. */
export function runProxy(env, args, input = '') {
  const child = spawn(command, [...launch, ...args], { env: environment(env) });
  const text = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'])
    child[stream].setEncoding('utf8').on('data', (chunk) => {
      text[stream] += chunk;
    });
  child.stdin.on('error', () => {}).end(input);
  return new Promise((resolve) => child.on('close', (code) => resolve({ code, ...text })));
}

/** The variables for a proxy with a new key. */
export async function settingsFor(server, owner, fields = {}) {
  const { key } = await owner.post('/api-keys', { name: 'agent', ...fields });
  return { SVC_URL: server.url, SVC_API_KEY: key };
}
