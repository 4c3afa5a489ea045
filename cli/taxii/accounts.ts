import { ApiError } from '../../lib/client/http.ts';
import type { TaxiiClient } from '../../lib/client/taxii.ts';
import { quote } from '../../lib/http/errors.ts';
import type { Account } from '../../lib/taxii/accounts/accounts.ts';
import type { Right } from '../../lib/taxii/accounts/permissions.ts';
import type { Command } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { readNewPassword } from '../terminal/password.ts';
import { locateCollection, ROOT_OPTION } from './locate.ts';

const USERNAME = { '--username <name>': 'The account (required). To sign in, use it before "account"' };
const PASSWORD = { '--password <password>': 'Its new password (default: standard input, or a prompt)' };

const RIGHTS_BY_WORD = new Map<string, Right[]>([
  ['read', ['read']],
  ['write', ['write']],
  ['modify', ['read', 'write']],
  ['none', []],
]);

function parseRights(text: string): Right[] {
  const rights = text.split(',').flatMap((word) => {
    const meaning = RIGHTS_BY_WORD.get(word.trim().toLowerCase());
    if (meaning) return meaning;
    throw new UsageError(`--rights must be read, write, read,write or none, not ${quote(text)}`);
  });
  return [...new Set(rights)];
}

function describePermissions({ permissions }: Account): string {
  return Object.entries(permissions)
    .map(([collection, grant]) => `${collection}=${grant}`)
    .join(' ');
}

export const accountCommands: Command<TaxiiClient>[] = [
  {
    name: 'account list',
    summary: 'List the accounts',
    examples: ['', '--json'],
    async run(_input, output, connect) {
      output.table('account', await (await connect()).management.listAccounts(), {
        ID: (account) => account.id,
        USERNAME: (account) => account.username,
        ADMIN: (account) => account.is_admin,
        PERMISSIONS: describePermissions,
      });
    },
  },
  {
    name: 'account add',
    summary: 'Create an account',
    options: { ...USERNAME, ...PASSWORD, '--admin': 'Give it every right' },
    examples: ['--username analyst', '--username ops --admin < password.txt'],
    async run(input, output, connect) {
      const username = input.required('username');
      const password = input.text('password') ?? (await readNewPassword());
      const { management } = await connect();
      const account = await management.addAccount({ username, password, is_admin: input.flag('admin') });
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
    name: 'account grant',
    summary: "Set an account's rights on a collection",
    options: {
      ...USERNAME,
      '-c, --collection <collection>': 'A TAXII 1 name, or a TAXII 2 UUID or alias (required)',
      ...ROOT_OPTION,
      '--rights <rights>': 'read, write, read,write or none (required)',
    },
    examples: [
      '--username analyst -c intel --rights read,write',
      '--username analyst -c intel --rights none',
    ],
    async run(input, output, connect) {
      const [username, name] = [input.required('username'), input.required('collection')];
      const rights = parseRights(input.required('rights'));
      const root = input.text('api-root-id');
      const { management, taxii2 } = await connect();
      const grantByAlias = async (): Promise<Account> =>
        management.setRights(username, (await locateCollection(taxii2, name, root)).collection, rights);
      // A TAXII 1 name comes before an alias, unless a root is given.
      const account = await (root
        ? grantByAlias()
        : management.setRights(username, name, rights).catch(async (error) => {
            const isRefused = error instanceof ApiError && [400, 404, 422].includes(error.status);
            if (isRefused && (await management.listCollections()).some(({ alias }) => alias === name))
              return grantByAlias();
            throw error;
          }));
      output.result(account, `Rights of ${account.username} on ${name}: ${rights.join(', ') || 'none'}`);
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
