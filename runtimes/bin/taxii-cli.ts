#!/usr/bin/env node
import process from 'node:process';
import { taxiiCommands } from '../../cli/taxii/commands.ts';
import type { FeedClient } from '../../cli/taxii/feed-runs.ts';
import { connectToExchange, type Exchange, exchangeAt, SIGN_IN_OPTIONS } from '../../cli/taxii/remote.ts';
import type { Input } from '../../cli/terminal/command.ts';
import { UsageError } from '../../cli/terminal/failure.ts';
import { type OpenClient, runCli } from '../../cli/terminal/program.ts';
import { version } from '../../package.json';
import { LOCAL_OPTIONS, openLocal } from '../commands/local.ts';
import { importOpenTaxiiCommand } from '../opentaxii/command.ts';
import { openTaxiiDatabaseUrl } from '../opentaxii/import.ts';

async function connect(globals: Input, input: Input): Promise<OpenClient<Exchange & FeedClient>> {
  const flags = {
    config: globals.text('config'),
    'database-url': globals.text('database-url'),
    'data-dir': globals.text('data-dir'),
  };
  const isLocal = Object.values(flags).some((value) => value !== undefined);
  if (isLocal && globals.flag('url'))
    throw new UsageError('--url cannot be used with --config, --database-url or --data-dir');
  const url = globals.text('url') ?? (isLocal ? undefined : process.env.SVC_URL || undefined);
  if (url !== undefined) return { client: await connectToExchange(url, globals) };
  // A user who gives credentials intends to reach a server, and would not expect a local database to change.
  if (['username', 'password', 'token'].some((option) => globals.flag(option)))
    throw new UsageError('Signing in needs --url or SVC_URL; a local database needs no credentials');

  if (!isLocal) {
    const openTaxiiFile = input.text('from');
    flags['database-url'] = process.env.DATABASE_URL || undefined;
    if (openTaxiiFile) flags['database-url'] ??= await openTaxiiDatabaseUrl(openTaxiiFile);
  }
  const { server, opened, close } = await openLocal(flags, 'taxii', !isLocal && !!process.env.DATABASE_URL);
  return { client: { ...exchangeAt(server), opened }, close };
}

await runCli({
  name: 'taxii-cli',
  version: `taxii-cli ${version}`,
  summary: 'Administer a TAXII exchange, and move STIX in and out of it',
  commands: [...taxiiCommands, importOpenTaxiiCommand],
  options: {
    '--url <url>': 'Work through this running server (SVC_URL)',
    ...SIGN_IN_OPTIONS,
    ...LOCAL_OPTIONS,
    '--database-url <url>': 'Work on this PostgreSQL directly (DATABASE_URL)',
  },
  notes: ['With no address, it finds the database as the server does, and needs no credentials.'],
  connect,
});
