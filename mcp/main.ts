#!/usr/bin/env node
import process from 'node:process';
import { parseArgs } from 'node:util';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { version } from '../package.json';
import { createProxy } from './server.ts';
import { openSession } from './session.ts';
import { visible } from './untrusted.ts';

const DEFAULT_URL = 'http://127.0.0.1:9000';
const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
/** How long calls under way may take once the client has gone. */
const CLOSING_MS = 3000;

const HELP = `parapet-mcp: lets an AI agent work in a running Parapet server, over MCP on standard input and output

  --url <url>             The server (SVC_URL; default ${DEFAULT_URL})
  --api-key <key>         An API key, best one for a single engagement (SVC_API_KEY)
  --pentest <id or code>  Work in this engagement alone (SVC_PENTEST)
  --read-only             Offer only the tools that change nothing
  -h, --help              Show this help
  -V, --version           Show the version

Example: SVC_API_KEY=parapet_... parapet-mcp --pentest ACME`;

function report(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  process.stderr.write(`parapet-mcp: ${visible(message).replace(/\s+/g, ' ')}\n`);
}

async function main(): Promise<void> {
  const { values: flags } = parseArgs({
    options: {
      url: { type: 'string' },
      'api-key': { type: 'string' },
      pentest: { type: 'string' },
      'read-only': { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
      version: { type: 'boolean', short: 'V' },
    },
  });
  if (flags.help || flags.version) {
    process.stdout.write(`${flags.help ? HELP : `parapet-mcp ${version}`}\n`);
    return;
  }
  const apiKey = flags['api-key'] ?? process.env.SVC_API_KEY;
  if (!apiKey?.trim()) throw new Error('An API key is needed: set SVC_API_KEY or give --api-key');

  const proxy = createProxy(
    await openSession({
      url: flags.url ?? (process.env.SVC_URL || DEFAULT_URL),
      apiKey,
      pentest: flags.pentest ?? (process.env.SVC_PENTEST || undefined),
      readOnly: flags['read-only'] ?? false,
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
}

await main().catch((error) => {
  report(error);
  process.exit(1);
});
