#!/usr/bin/env node
import { version } from '../package.json';
import { taxiiCommands } from './taxii/commands.ts';
import { connectToExchange, SIGN_IN_OPTIONS } from './taxii/remote.ts';
import type { Command } from './terminal/command.ts';
import { runCli } from './terminal/program.ts';
import { apiCommand } from './tracker/api-command.ts';
import { archiveCommands } from './tracker/archive.ts';
import { assetCommands } from './tracker/assets.ts';
import { assignmentCommands } from './tracker/assignments.ts';
import { auditCommand } from './tracker/audit.ts';
import { checkCommands } from './tracker/checks.ts';
import { commentCommands } from './tracker/comments.ts';
import { destructionCommands } from './tracker/destruction.ts';
import { fieldCommands } from './tracker/fields.ts';
import { fileCommands } from './tracker/files.ts';
import { findingCommands } from './tracker/findings.ts';
import { importCommands } from './tracker/imports.ts';
import { invitationCommands } from './tracker/invitations.ts';
import { issuedReportCommands } from './tracker/issued-reports.ts';
import { keptImportCommands } from './tracker/kept-imports.ts';
import { keyCommands } from './tracker/keys.ts';
import { libraryCommands } from './tracker/library.ts';
import { loginCommands } from './tracker/login.ts';
import { findingMaskingCommands, occurrenceMaskingCommands } from './tracker/masking.ts';
import { matchCommands } from './tracker/matches.ts';
import { memberCommands } from './tracker/members.ts';
import { occurrenceChangeCommands } from './tracker/occurrence-changes.ts';
import { occurrenceCommands } from './tracker/occurrences.ts';
import { pentestCommands } from './tracker/pentests.ts';
import { portListCommand } from './tracker/ports.ts';
import { proposalCommands } from './tracker/proposals.ts';
import { remediationCommand } from './tracker/remediation.ts';
import { reportCommand } from './tracker/report.ts';
import { reportCheckCommands } from './tracker/report-checks.ts';
import { reportTemplateCommands } from './tracker/report-template.ts';
import { retestCommands } from './tracker/retests.ts';
import { scanCommands } from './tracker/scans.ts';
import { scopeCommands } from './tracker/scope.ts';
import { searchCommand } from './tracker/search.ts';
import { secondFactorCommands } from './tracker/second-factor.ts';
import { windowCommands } from './tracker/windows.ts';
import { openWorkspace, type Workspace } from './tracker/workspace.ts';

// The exchange has accounts of its own, so it is never sent the API key.
const exchangeCommands = taxiiCommands.map(
  (command): Command<Workspace> => ({
    ...command,
    name: `taxii ${command.name}`,
    run: (input, output, connect) =>
      command.run(input, output, async () => {
        const { tracker, globals } = await connect();
        return connectToExchange(globals.text('url') ?? tracker.http.url, globals);
      }),
  }),
);

const commands: Command<Workspace>[] = [
  // In the order of the help page.
  ...loginCommands,
  ...pentestCommands,
  ...assignmentCommands,
  ...archiveCommands,
  ...retestCommands,
  ...scopeCommands,
  ...windowCommands,
  ...assetCommands,
  portListCommand,
  ...checkCommands,
  ...findingCommands,
  ...findingMaskingCommands,
  ...occurrenceCommands,
  ...occurrenceChangeCommands,
  ...occurrenceMaskingCommands,
  ...commentCommands,
  ...proposalCommands,
  ...libraryCommands,
  ...importCommands,
  ...keptImportCommands,
  ...scanCommands,
  ...fileCommands,
  // These come before `report` itself, since the first command that fits is taken.
  ...reportCheckCommands,
  ...issuedReportCommands,
  reportCommand,
  ...reportTemplateCommands,
  remediationCommand,
  searchCommand,
  ...matchCommands,
  ...fieldCommands,
  ...memberCommands,
  ...secondFactorCommands,
  ...invitationCommands,
  ...keyCommands,
  auditCommand,
  ...destructionCommands,
  ...exchangeCommands,
  apiCommand,
];

// Not awaited: the bundle must also load as CommonJS.
void runCli({
  name: 'parapet-cli',
  version: `parapet-cli ${version}`,
  summary: 'Work on the engagements and the TAXII exchange of a Parapet server',
  commands,
  options: {
    '--url <url>': 'The server (SVC_URL, the saved login, or http://127.0.0.1:9000)',
    '--api-key <key>': 'An API key (SVC_API_KEY, or the saved login)',
    '-p, --pentest <id|code>': 'The engagement (SVC_PENTEST, or the one of "pentest use")',
    ...SIGN_IN_OPTIONS,
    '--username <name>': 'Sign in as this TAXII account (SVC_USERNAME) or, for "login", this user',
  },
  notes: [
    'Begin with "login", then "pentest use". A file named - is standard input.',
    'The taxii commands sign in with --username or --token, and the others with an API key.',
  ],
  connect: async (globals) => ({ client: await openWorkspace(globals) }),
});
