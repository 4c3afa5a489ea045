import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createToolRunner } from '../../runtimes/adapters/tool-runner.ts';
import { isRunning, standInTool } from '../support/stand-in.ts';

const run = (program, more = {}) =>
  createToolRunner().run({ program, args: [], maxOutputBytes: 100, graceMs: 200, ...more });
const text = ({ output }) => Buffer.from(output).toString();

test('arguments arrive as they are, in a private folder and environment', async () => {
  const tool = standInTool({ output: 'found', errors: 'careful', exitCode: 3 });
  const args = ['$(touch x); a b', '-iL', 'targets.txt'];
  const result = await run(tool.path, {
    args,
    inputFiles: { 'targets.txt': '192.0.2.1', 'scripts/script.db': 'index' },
  });
  expect([text(result), result]).toMatchObject([
    'found',
    { exitCode: 3, errors: 'careful', overflowed: false },
  ]);
  const [call] = tool.calls();
  expect(call).toMatchObject({ args, files: { 'targets.txt': '192.0.2.1', 'scripts/script.db': 'index' } });
  expect(call.environment).not.toHaveProperty('VITEST');
  expect(existsSync(call.environment.HOME)).toBe(false);
});

test('a missing program is not installed', async () => {
  expect(await run('parapet-no-such-tool')).toBeUndefined();
});

test('a tool that ignores the interrupt is killed with its child, and its output kept', async () => {
  const tool = standInTool({ output: 'so far', hang: true, stubborn: true });
  const stop = new AbortController();
  const running = run(tool.path, { signal: stop.signal });
  await expect.poll(tool.calls, { timeout: 20_000 }).toHaveLength(1);
  stop.abort();
  expect(text(await running)).toBe('so far');
  const [{ pid, childPid }] = tool.calls();
  expect([pid, childPid].filter(isRunning)).toEqual([]);
});

test('too much output stops a tool', async () => {
  const result = await run(standInTool({ output: 'x'.repeat(500), hang: true }).path);
  expect([text(result), result.overflowed]).toEqual(['x'.repeat(100), true]);
});
