import { AjvJsonSchemaValidator } from '@modelcontextprotocol/client/validators/ajv';
import { beforeAll, expect, test } from 'vitest';
import { useScanServer } from '../tracker/scans/scan-server.ts';
import { connect, runProxy, settingsFor } from './proxy.ts';

const tracker = useScanServer();
let settings = {};

beforeAll(async () => {
  settings = await settingsFor(tracker.server, tracker.owner);
});

test('the tool list is short, and its schemas name no dialect and compile as JSON Schema 2020-12', async () => {
  const { tools } = await connect(settings);
  expect(JSON.stringify({ tools }).length).toBeLessThan(30_000);
  expect(JSON.stringify(tools)).not.toContain('$schema');
  const validator = new AjvJsonSchemaValidator();
  for (const { name, description, inputSchema } of tools) {
    expect(description, name).toMatch(/\w/);
    const check = validator.getValidator(inputSchema);
    expect(check({}).valid, name).toBe(inputSchema.required === undefined);
  }
});

test('a call is checked against what the list leaves out', async () => {
  const { refusal } = await connect(settings);
  expect(await refusal('list_engagements', { serach: 'acme' })).toContain('serach');
  expect(await refusal('list_engagements', { page: 0 })).toMatch(/>=1 at page/);
});

test.each(['2024-11-05', '2025-06-18'])('a client of revision %s connects', async (protocolVersion) => {
  const clientInfo = { name: 'test', version: '1' };
  const requests = [
    { id: 1, method: 'initialize', params: { protocolVersion, capabilities: {}, clientInfo } },
    { id: 2, method: 'tools/list' },
  ].map((request) => `${JSON.stringify({ jsonrpc: '2.0', ...request })}\n`);
  const { stdout } = await runProxy(settings, [], requests.join(''));
  const replies = stdout.trim().split('\n');
  const results = Object.assign({}, ...replies.map((line) => JSON.parse(line).result));
  expect(results.protocolVersion).toBe(protocolVersion);
  expect(results.tools.map(({ name }) => name)).toContain('get_finding');
});
