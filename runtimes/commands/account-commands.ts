import process from 'node:process';
import type { CAC } from 'cac';
import { readNewPassword } from '../../cli/terminal/password.ts';
import { HttpClient } from '../../lib/client/http.ts';
import { lastValue } from '../../lib/config/arguments.ts';
import { quote } from '../../lib/core/refusal.ts';
import type { OperatorKey } from '../../lib/tracker/index.ts';
import { localCommand, openLocal } from './local.ts';
import type { Flags } from './settings.ts';

const DEFAULT_KEY_NAME = 'command line';

async function askOperator<Reply>(flags: Flags, path: string, json: object): Promise<Reply> {
  const { fetch, close } = await openLocal({ flags, environment: process.env, only: 'tracker' });
  return new HttpClient({ url: 'http://localhost', fetch })
    .call<Reply>('POST', path, { json })
    .finally(close);
}

async function createApiKey(flags: Flags): Promise<void> {
  const { key, id, username, org, role, pentest_id } = await askOperator<OperatorKey>(
    flags,
    '/operator/api-keys',
    {
      name: lastValue(flags.name) ?? DEFAULT_KEY_NAME,
      username: lastValue(flags.username),
      org: lastValue(flags.org),
      role: lastValue(flags.role),
      pentest: lastValue(flags.pentest),
      can_change_scope: lastValue(flags.canChangeScope),
      can_publish: lastValue(flags.canPublish),
      expires_at: lastValue(flags.expiresAt),
    },
  );
  const reach = pentest_id === null ? org : `engagement ${pentest_id} of ${org}`;
  process.stderr.write(
    `Key ${id} acts for ${quote(username)} as ${role} in ${reach}. It is shown only once.\n`,
  );
  process.stdout.write(`${key}\n`);
}

async function resetPassword(flags: Flags): Promise<void> {
  if (flags.username === undefined) throw new Error('name the user with --username');
  const { username } = await askOperator<{ username: string }>(flags, '/operator/password-resets', {
    username: lastValue(flags.username),
    password: lastValue(flags.password) ?? (await readNewPassword()),
  });
  process.stdout.write(
    `Reset the password of ${quote(username)} and ended their sessions. Their API keys still work.\n`,
  );
}

/** Gives a program the commands that let the operator into the tracker without credentials. */
export function addAccountCommands(cli: CAC): void {
  localCommand(cli, 'create-api-key', 'Issue a tracker API key, and print it')
    .option('--name <name>', `What the key is for (default: ${DEFAULT_KEY_NAME})`)
    .option('--username <name>', 'The user it acts for (default: the only owner)')
    .option('--org <slug>', 'Its organization (default: the only one that fits)')
    .option('--role <role>', "viewer, member, admin or owner (default: the user's)")
    .option('--pentest <id or code>', 'Limit it to one engagement, for an agent')
    .option('--can-change-scope', "Let a key for one engagement widen that engagement's scope")
    .option('--can-publish', 'Let a key for one engagement change findings without proposing')
    .option('--expires-at <time>', 'A date or an RFC 3339 timestamp (default: never)')
    .action(createApiKey);

  localCommand(cli, 'reset-password', "Set a tracker user's password, and end their sessions")
    .option('--username <name>', 'The user')
    .option('--password <password>', 'The new password (default: standard input, or a prompt)')
    .action(resetPassword);
}
