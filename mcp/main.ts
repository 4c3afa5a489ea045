#!/usr/bin/env node
import process from 'node:process';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Input } from '../cli/terminal/command.ts';
import { runProgram } from '../cli/terminal/program.ts';
import { messageOf } from '../lib/core/errors.ts';
import { version } from '../package.json';
import { createProxy } from './server.ts';
import { openSession } from './session.ts';
import { visible } from './untrusted.ts';

const DEFAULT_URL = 'http://127.0.0.1:9000';
const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
/** How long calls under way may take once the client has gone. */
const CLOSING_MS = 3000;

function report(error: unknown): void {
  process.stderr.write(`parapet-mcp: ${visible(messageOf(error)).replace(/\s+/g, ' ')}\n`);
}

async function serve(input: Input): Promise<void> {
  const apiKey = input.last('api-key') ?? process.env.SVC_API_KEY;
  if (!apiKey?.trim()) throw new Error('An API key is needed: set SVC_API_KEY or give --api-key');

  const proxy = createProxy(
    await openSession({
      url: input.last('url') ?? (process.env.SVC_URL || DEFAULT_URL),
      apiKey,
      pentest: input.last('pentest') ?? (process.env.SVC_PENTEST || undefined),
      readOnly: input.flag('read-only'),
    }),
  );
  proxy.server.onerror = report;
  // The transport closes only when a message is too large to read.
  proxy.server.onclose = () => process.exit(1);
  process.stdout.on('error', () => process.exit(0));
  process.stdin.on('end', () => setTimeout(() => process.exit(0), CLOSING_MS).unref());
  await proxy.connect(
    new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: MAX_MESSAGE_BYTES }),
  );
  // Returning would exit. The process ends by itself once the input has closed and no call is under way.
  await new Promise(() => {});
}

void runProgram({
  name: 'parapet-mcp',
  version: `parapet-mcp ${version}`,
  summary: 'Let an AI agent work in a running Parapet server, over MCP on standard input and output',
  commands: [],
  defaultCommand: {
    options: {
      '--url <url>': `The server (SVC_URL; default ${DEFAULT_URL})`,
      '--api-key <key>': 'An API key, best one for a single engagement (SVC_API_KEY)',
      '--pentest <id or code>': 'Work in this engagement alone (SVC_PENTEST)',
      '--read-only': 'Offer only the tools that change nothing',
    },
    run: serve,
  },
  options: { '-V, --version': 'Show the version' },
  notes: ['Example: SVC_API_KEY=parapet_... parapet-mcp --pentest ACME'],
});
