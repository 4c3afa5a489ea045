import type { Sql } from '../../platform/db.ts';
import { isVerifiable } from '../../sign-in/passwords.ts';
import { parsePermissions } from '../accounts/permissions.ts';
import { asUuid } from '../uuid.ts';
import { naming } from './check-wording.ts';

interface AccountRow {
  username: string | null;
  password_hash: string | null;
  is_admin: boolean | null;
  _permissions: string | null;
}

function modifiesByWord({ _permissions }: AccountRow): boolean {
  return Object.entries(parsePermissions(_permissions)).some(
    ([key, grant]) => asUuid(key) && grant === 'modify',
  );
}

export async function accountChecks(sql: Sql, tables: ReadonlyMap<string, string[]>): Promise<string[]> {
  const accounts = tables.has('accounts') ? await sql<AccountRow[]>`select * from accounts order by id` : [];
  if (accounts.length === 0) {
    return [
      'There are no accounts, so nobody can sign in. If OpenTAXII kept them in another database, run taxii-cli import-opentaxii',
    ];
  }
  const those = (test: (account: AccountRow) => unknown): (string | null)[] =>
    accounts.filter(test).map(({ username }) => username);
  return [
    ...naming(
      'Accounts whose password hash cannot be verified, and that need taxii-cli account passwd',
      those(({ password_hash }) => !isVerifiable(password_hash)),
    ),
    ...naming(
      'Administrators, who can now also manage accounts and collections over HTTP under /management/',
      those(({ is_admin }) => is_admin),
    ),
    ...naming(
      'Accounts with "modify" on a TAXII 2 collection, which granted nothing and now grants read and write',
      those(modifiesByWord),
    ),
  ];
}
