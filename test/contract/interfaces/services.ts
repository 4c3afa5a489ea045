import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { z } from 'zod';
import { api } from '../../../lib/client/served-operations.ts';
import { CONFIG_VARIABLE, environmentAssignments } from '../../../lib/config/environment.ts';
import { settingsSchema } from '../../../lib/config/settings.ts';
import { describeApi } from '../../../lib/tracker/server/openapi.ts';
import { createProxy } from '../../../mcp/server.ts';
import { resultSchema } from '../../../mcp/tool-list.ts';
import { tools as definitions } from '../../../mcp/tools/index.ts';
import { projectRoot } from '../../support/paths.ts';
import { fieldName, type Shape, type Surface, shapeOfSchema } from './shape.ts';

export const apiDocument = await describeApi(api);

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object ?? {}).map(([name, value]) => [name, change(value)]));

function shapeOfContent(content): Shape {
  const forms = Object.entries(content ?? {}).map(([type, { schema = {} }]) => [type, shapeOfSchema(schema)]);
  return { fields: Object.fromEntries(forms) };
}

function shapeOfOperation({ operationId, parameters, requestBody, responses, ...rest }): Shape {
  const inputs = parameters.map(({ name, required, schema }) => [
    fieldName(name, required),
    shapeOfSchema(schema),
  ]);
  // A caller picks one of the body's forms, so a further form obliges nobody.
  const forms = Object.entries(shapeOfContent(requestBody?.content).fields).map(([type, form]) => [
    `${type}?`,
    form,
  ]);
  const { default: _errors, ...successes } = responses;
  return {
    values: [operationId, rest['x-least-role'], ...(rest['x-one-engagement-keys'] ? ['agents'] : [])],
    takes: {
      fields: {
        ...Object.fromEntries(inputs),
        ...(requestBody && { body: { fields: Object.fromEntries(forms) } }),
      },
    },
    gives: { fields: mapValues(successes, ({ content }) => shapeOfContent(content)) },
  };
}

export function openApi(document = apiDocument): Surface {
  const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, each]) => [
      `${method.toUpperCase()} ${path}`,
      shapeOfOperation(each),
    ]),
  );
  const named = Object.entries(document.components.schemas).map(([name, each]) => [
    `#${name}`,
    shapeOfSchema(each),
  ]);
  return { ...Object.fromEntries([...operations, ...named]), error: { gives: '#Error' } };
}

export async function mcp(): Promise<Surface> {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'contract', version: '1' });
  await Promise.all([createProxy({ pin: undefined, readOnly: false }).connect(far), client.connect(near)]);
  const [{ tools }, { prompts }] = await Promise.all([client.listTools(), client.listPrompts()]);
  await client.close();
  const surface: Surface = {};
  for (const { name, inputSchema } of tools) {
    // The list has no output schemas, so these are the ones that the proxy checks its results against.
    const outputSchema = z.toJSONSchema(resultSchema(definitions.find((tool) => tool.name === name)));
    surface[name] = { takes: shapeOfSchema(inputSchema), gives: shapeOfSchema(outputSchema) };
  }
  for (const { name, arguments: inputs = [] } of prompts) {
    const fields = Object.fromEntries(inputs.map((each) => [fieldName(each.name, each.required), 'string']));
    surface[`prompt ${name}`] = { takes: { fields } };
  }
  return surface;
}

/** The variables that the programs read by name. */
function namedVariables(): string[] {
  const sources = ['cli', 'mcp', 'runtimes/bin', 'runtimes/commands'].flatMap((folder) =>
    readdirSync(join(projectRoot, folder), { recursive: true })
      .filter((file) => file.endsWith('.ts'))
      .map((file) => readFileSync(join(projectRoot, folder, file), 'utf8')),
  );
  const names = sources.join().matchAll(/env(?:ironment)?\.(SVC_\w+|RUST_LOG|DATABASE_URL|NO_COLOR)/g);
  return [CONFIG_VARIABLE, ...[...names].map(([, name]) => name).sort()];
}

export function settings(): Surface {
  const { fields } = shapeOfSchema(z.toJSONSchema(settingsSchema, { io: 'input' }));
  const everyVariableSet = new Proxy({}, { get: () => '1' });
  return Object.fromEntries([
    ...Object.entries(fields).map(([name, shape]) => [
      name.replace('?', ''),
      { takes: { fields: { [name]: shape } } },
    ]),
    ...environmentAssignments(everyVariableSet).map(({ source, key }) => [source, key]),
    ...namedVariables().map((name) => [name, 'variable']),
  ]);
}
