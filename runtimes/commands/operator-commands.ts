import type { Command, Input } from '../../cli/terminal/command.ts';
import { UsageError } from '../../cli/terminal/failure.ts';
import { readNewPassword } from '../../cli/terminal/password.ts';
import { explain } from '../../lib/core/errors.ts';
import { quote } from '../../lib/core/refusal.ts';
import type { OperatorKey } from '../../lib/tracker/index.ts';
import { destructionsCommand } from './destructions.ts';
import { LOCAL_OPTIONS, openLocal } from './local.ts';
import { flagsOf } from './settings.ts';

const DEFAULT_KEY_NAME = 'command line';

async function postAsOperator<Reply>(input: Input, path: string, json: object): Promise<Reply> {
  const { http, close } = await openLocal(flagsOf(input), 'tracker');
  return http.call<Reply>('POST', path, { json }).finally(close);
}

/** Run on the server's machine, without credentials. Backup code is imported on use, to keep the start quick. */
export const operatorCommands: Command[] = [
  {
    name: 'create-api-key',
    summary: 'Issue a tracker API key, and print it',
    options: {
      ...LOCAL_OPTIONS,
      '--name <name>': `What the key is for (default: ${DEFAULT_KEY_NAME})`,
      '--username <name>': 'The user it acts for (default: the only owner)',
      '--org <slug>': 'Its organization (default: the only one that fits)',
      '--role <role>': "viewer, member, admin or owner (default: the user's)",
      '--pentest <id or code>': 'Limit it to one engagement, for an agent',
      '--can-change-scope': "Let a key for one engagement widen that engagement's scope",
      '--can-publish': 'Let a key for one engagement change findings without proposing',
      '--expires-at <time>': 'A date or an RFC 3339 timestamp (default: never)',
    },
    async run(input, output) {
      const issued = await postAsOperator<OperatorKey>(input, '/operator/api-keys', {
        name: input.last('name') ?? DEFAULT_KEY_NAME,
        username: input.last('username'),
        org: input.last('org'),
        role: input.last('role'),
        pentest: input.last('pentest'),
        can_change_scope: input.flag('can-change-scope') || undefined,
        can_publish: input.flag('can-publish') || undefined,
        expires_at: input.last('expires-at'),
      });
      const { key, id, username, org, role, pentest_id } = issued;
      const reach = pentest_id === null ? org : `engagement ${pentest_id} of ${org}`;
      output.note(`Key ${id} acts for ${quote(username)} as ${role} in ${reach}. It is shown only once.`);
      output.lines([key]);
    },
  },
  {
    name: 'reset-password',
    summary: "Set a tracker user's password, and end their sessions",
    options: {
      ...LOCAL_OPTIONS,
      '--username <name>': 'The user',
      '--password <password>': 'The new password (default: standard input, or a prompt)',
    },
    async run(input, output) {
      if (!input.flag('username')) throw new UsageError('name the user with --username');
      const { username } = await postAsOperator<{ username: string }>(input, '/operator/password-resets', {
        username: input.last('username'),
        password: input.last('password') ?? (await readNewPassword()),
      });
      output.lines([
        `Reset the password of ${quote(username)} and ended their sessions. Their API keys still work.`,
      ]);
    },
  },
  destructionsCommand,
  {
    name: 'reset-second-factor',
    summary: "Remove a tracker user's second factor, and end their sessions",
    options: { ...LOCAL_OPTIONS, '--username <name>': 'The user' },
    async run(input, output) {
      if (!input.flag('username')) throw new UsageError('name the user with --username');
      const { username } = await postAsOperator<{ username: string }>(
        input,
        '/operator/second-factor-resets',
        {
          username: input.last('username'),
        },
      );
      output.lines([
        `Removed the second factor of ${quote(username)} and ended their sessions. Their API keys still work.`,
      ]);
    },
  },
  {
    name: 'link-identity',
    summary: 'Link a tracker user to their account at the identity provider',
    options: {
      ...LOCAL_OPTIONS,
      '--username <name>': 'The user',
      '--subject <subject>': "The provider's id for them, which a refused sign-in shows",
    },
    async run(input, output) {
      if (!input.flag('username') || !input.flag('subject'))
        throw new UsageError('give --username and --subject');
      const json = { username: input.last('username'), subject: input.last('subject') };
      const { username } = await postAsOperator<{ username: string }>(
        input,
        '/operator/identity-links',
        json,
      );
      output.lines([`${quote(username)} can now sign in through the identity provider.`]);
    },
  },
  {
    name: 'unlink-identity',
    summary: "Remove a tracker user's link to the identity provider, and end their sessions",
    options: { ...LOCAL_OPTIONS, '--username <name>': 'The user' },
    async run(input, output) {
      if (!input.flag('username')) throw new UsageError('name the user with --username');
      const json = { username: input.last('username') };
      const { username } = await postAsOperator<{ username: string }>(
        input,
        '/operator/identity-unlinks',
        json,
      );
      output.lines([`Unlinked ${quote(username)} and ended their sessions. Their API keys still work.`]);
    },
  },
  {
    name: 'backup',
    operands: '<file>',
    summary: 'Write all rows and files to one archive, while the server runs or not',
    options: {
      ...LOCAL_OPTIONS,
      '--force': 'Replace the file if it exists',
      '--allow-missing-files': 'Go on when the file store has lost a file',
    },
    run: async (input) => (await import('./backup.ts')).backup(input.operands[0] as string, input),
  },
  {
    name: 'restore',
    operands: '<file>',
    summary: 'Load a backup into a new data directory or an empty database',
    options: {
      ...LOCAL_OPTIONS,
      '--check': 'Only check that the backup is intact',
      '--claim-store': 'Take the file store from the database that this one replaces',
    },
    async run(input) {
      const file = input.operands[0] as string;
      const { restore } = await import('./backup.ts');
      await restore(file, input).catch(explain(`cannot restore ${file}`));
    },
  },
  {
    name: 'claim-store',
    summary: 'Give the file store to this database, which replaces the one that had it',
    options: { ...LOCAL_OPTIONS, '--force': 'Take it although this database does not know its files' },
    run: async (input) => (await import('./store-owner.ts')).claimStore(input),
  },
];
