#!/usr/bin/env node
import { version } from '../package.json';
import type { Command } from './terminal/command.ts';
import { runCli } from './terminal/program.ts';
import { openWorkspace, type Workspace } from './tracker/workspace.ts';

const commands: Command<Workspace>[] = [
  // In the order of the help page.
];

// Not awaited: the bundle must also load as CommonJS.
void runCli({
  name: 'parapet-cli',
  version,
  summary: 'Work on the engagements and the TAXII exchange of a Parapet server',
  commands,
  options: {
    '--url <url>': 'The server (SVC_URL, the saved login, or http://127.0.0.1:9000)',
    '--api-key <key>': 'An API key (SVC_API_KEY, or the saved login)',
    '-p, --pentest <id|code>': 'The engagement (SVC_PENTEST, or the one of "pentest use")',
  },
  notes: ['Begin with "login", then "pentest use". A file named - is standard input.'],
  connect: async (globals) => ({ client: await openWorkspace(globals) }),
});
