import process from 'node:process';
import type { TaxiiClient } from '../../lib/client/taxii.ts';
import { quote } from '../../lib/core/refusal.ts';
import type { Account } from '../../lib/taxii/accounts/accounts.ts';
import type { Right } from '../../lib/taxii/accounts/permissions.ts';
import type { Command, Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { askHidden, readNewPassword } from '../terminal/password.ts';
import { locateCollection, ROOT_OPTION } from './locate.ts';

export const USERNAME = {
  '--username <name>': 'The account (required). To sign in, use it before "account"',
};
const PASSWORD = { '--password <password>': 'Its new password (default: standard input, or a prompt)' };
const MAX_TLP = {
  '--max-tlp <level>': 'The most that it reads: clear, green, amber, amber+strict, red or all',
};

const RIGHTS_BY_WORD = new Map<string, Right[]>([
  ['read', ['read']],
  ['write', ['write']],
  ['curate', ['curate']],
  ['modify', ['read', 'write']],
  ['none', []],
]);

function parseRights(text: string): Right[] {
  const rights = text.split(',').flatMap((word) => {
    const meaning = RIGHTS_BY_WORD.get(word.trim().toLowerCase());
    if (meaning) return meaning;
    throw new UsageError(
      `--rights must be none, or any of read, write and curate with commas between, not ${quote(text)}`,
    );
  });
  return [...new Set(rights)];
}

function describePermissions({ permissions }: Account, titles: Map<string, string | null>): string {
  return Object.entries(permissions)
    .map(([key, grant]) => `${key}=${grant}${titles.get(key) ? ` (${titles.get(key)})` : ''}`)
    .join(' ');
}

function maxTlpOf(input: Input): string | null | undefined {
  const level = input.text('max-tlp');
  return level?.toLowerCase() === 'all' ? null : level;
}

/** Rights are stored by TAXII 1 name or by UUID. A TAXII 1 name wins over an alias, unless a root is given. */
async function collectionKeys(
  { management, taxii2 }: TaxiiClient,
  names: string[],
  root: string | undefined,
): Promise<string[]> {
  const [current, older] = await Promise.all([
    management.listCollections(),
    management.listDataCollections(),
  ]);
  const isAlias = (name: string): boolean =>
    current.some(({ alias }) => alias === name) && !older.some((collection) => collection.name === name);
  const keys: string[] = [];
  for (const name of names)
    keys.push(root || isAlias(name) ? (await locateCollection(taxii2, name, root)).collection : name);
  return keys;
}

async function readCurrentPassword(input: Input): Promise<string> {
  let password = input.text('current-password') ?? process.env.SVC_PASSWORD;
  if (!password && process.stdin.isTTY) [password] = await askHidden('Current password: ');
  if (!password) throw new UsageError('Give the current password: --current-password or SVC_PASSWORD');
  return password;
}

function suspensionCommand(verb: string, summary: string, suspended: boolean): Command<TaxiiClient> {
  return {
    name: `account ${verb}`,
    summary,
    options: USERNAME,
    examples: ['--username analyst'],
    async run(input, output, connect) {
      const username = input.required('username');
      const account = await (await connect()).management.updateAccount(username, { suspended });
      output.result(account, `${suspended ? 'Suspended' : 'Resumed'} account ${account.username}`);
    },
  };
}

export const accountCommands: Command<TaxiiClient>[] = [
  {
    name: 'account list',
    summary: 'List the accounts',
    examples: ['', '--json'],
    async run(_input, output, connect) {
      const { management } = await connect();
      const titles = new Map((await management.listCollections()).map(({ id, title }) => [id, title]));
      output.table('account', await management.listAccounts(), {
        ID: (account) => account.id,
        USERNAME: (account) => account.username,
        ADMIN: (account) => account.is_admin,
        PERMISSIONS: (account) => describePermissions(account, titles),
        'MAX TLP': (account) => account.max_tlp ?? 'all',
        SUSPENDED: (account) => account.suspended,
      });
    },
  },
  {
    name: 'account add',
    summary: 'Create an account',
    options: { ...USERNAME, ...PASSWORD, '--admin': 'Give it every right', ...MAX_TLP },
    examples: ['--username analyst', '--username ops --admin < password.txt'],
    async run(input, output, connect) {
      const username = input.required('username');
      const password = input.text('password') ?? (await readNewPassword());
      const { management } = await connect();
      const account = await management.addAccount({
        username,
        password,
        is_admin: input.flag('admin'),
        max_tlp: maxTlpOf(input),
      });
      output.result(account, `Created account ${account.username}`);
    },
  },
  {
    name: 'account passwd',
    summary: "Change an account's password",
    options: { ...USERNAME, ...PASSWORD },
    examples: ['--username admin'],
    async run(input, output, connect) {
      const username = input.required('username');
      const password = input.text('password') ?? (await readNewPassword());
      const account = await (await connect()).management.updateAccount(username, { password });
      output.result(account, `Changed the password of ${account.username}`);
    },
  },
  {
    name: 'account change-password',
    summary: 'Change the password of the account that is signed in',
    options: {
      '--current-password <password>': 'Its password now (default: SVC_PASSWORD, or a prompt)',
      '--new-password <password>': 'Its new password (default: standard input, or a prompt)',
    },
    examples: [''],
    async run(input, output, connect) {
      const current_password = await readCurrentPassword(input);
      const new_password = input.text('new-password') ?? (await readNewPassword());
      const account = await (await connect()).management.changeOwnPassword({
        current_password,
        new_password,
      });
      output.result(account, `Changed the password of ${account.username}`);
    },
  },
  {
    name: 'account edit',
    summary: "Set an account's TLP limit, or whether it is an administrator",
    options: {
      ...USERNAME,
      ...MAX_TLP,
      '--admin': 'Give it every right',
      '--not-admin': 'Leave it only the rights that it was granted',
    },
    examples: ['--username analyst --max-tlp green', '--username ops --not-admin'],
    async run(input, output, connect) {
      const [username, max_tlp] = [input.required('username'), maxTlpOf(input)];
      const change = { max_tlp, is_admin: input.either('admin', 'not-admin') };
      if (max_tlp === undefined && change.is_admin === undefined)
        throw new UsageError('Give --max-tlp, --admin or --not-admin');
      const account = await (await connect()).management.updateAccount(username, change);
      output.result(account, `Updated account ${account.username}`);
    },
  },
  suspensionCommand('suspend', "Stop an account's password, tokens and keys", true),
  suspensionCommand('resume', "Let a suspended account's password and keys work again", false),
  {
    name: 'account grant',
    summary: "Set an account's rights on collections",
    options: {
      ...USERNAME,
      '-c, --collection <collection>':
        'A TAXII 1 name, or a TAXII 2 UUID or alias (required; repeat it for more)',
      ...ROOT_OPTION,
      '--rights <rights>': 'Any of read, write and curate, with commas between, or none (required)',
    },
    examples: [
      '--username analyst -c intel -c attack --rights read,write',
      '--username analyst -c intel --rights none',
    ],
    async run(input, output, connect) {
      const [username, names] = [input.required('username'), input.all('collection')];
      if (names.length === 0) throw new UsageError('--collection is required');
      const rights = parseRights(input.required('rights'));
      const client = await connect();
      const keys = await collectionKeys(client, names, input.text('api-root-id'));
      const account = await client.management.setRights(
        username,
        Object.fromEntries(keys.map((key) => [key, rights])),
      );
      output.result(
        account,
        ...names.map((name) => `Rights of ${account.username} on ${name}: ${rights.join(', ') || 'none'}`),
      );
    },
  },
  {
    name: 'account delete',
    summary: 'Delete an account',
    options: USERNAME,
    examples: ['--username analyst'],
    async run(input, output, connect) {
      const username = input.required('username');
      const account = await (await connect()).management.deleteAccount(username);
      output.result(account, `Deleted account ${account.username}`);
    },
  },
];
