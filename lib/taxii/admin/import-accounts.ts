import { z } from 'zod';
import { quote, Refusal } from '../../core/refusal.ts';
import { text } from '../../formats/input/fields.ts';
import type { Sql } from '../../platform/db.ts';
import { listAccountsWithHashes, type StoredAccount } from '../accounts/accounts.ts';
import { MAX_USERNAME_LENGTH, permissions } from '../accounts/fields.ts';
import { permissionColumns, samePermissions } from '../accounts/permissions.ts';
import type { AccountImportReply } from './replies.ts';

export const MAX_IMPORT_BYTES = 16 * 1024 * 1024;
const MAX_HASH_LENGTH = 256;
/** Leaves room in the integer column for the accounts that come after. */
const MAX_ACCOUNT_ID = 2_000_000_000;

/** As loose as OpenTAXII's table: names stay untrimmed, and rights may name collections that are gone. */
export const accountImport = z.strictObject({
  accounts: z.array(
    z.strictObject({
      id: z.int().min(0).max(MAX_ACCOUNT_ID),
      username: text(MAX_USERNAME_LENGTH),
      password_hash: text(MAX_HASH_LENGTH).nullable(),
      is_admin: z.boolean().nullish().transform(Boolean),
      permissions: permissions.default({}),
    }),
  ),
});

type Imported = Omit<StoredAccount, 'max_tlp' | 'suspended'>;

function differenceBetween(given: Imported, held: Imported): string | undefined {
  if (given.username !== held.username) return `its id belongs to ${quote(held.username)}`;
  if (given.id !== held.id) return `its name belongs to the account with the id ${held.id}`;
  if (given.password_hash !== held.password_hash) return 'it exists with another password hash';
  if (given.is_admin !== held.is_admin) return `it exists with is_admin ${held.is_admin}`;
  if (!samePermissions(given.permissions, held.permissions)) return 'it exists with other permissions';
  return undefined;
}

/** Needs a transaction. Ids are kept because tokens carry them. */
export async function importAccounts(sql: Sql, accounts: Imported[]): Promise<AccountImportReply> {
  await sql`lock table accounts in exclusive mode`;
  const stored = await listAccountsWithHashes(sql);
  const byId = new Map<unknown, Imported>(stored.map((account) => [account.id, account]));
  const byName = new Map<unknown, Imported>(stored.map((account) => [account.username, account]));
  const fresh: Imported[] = [];
  for (const account of accounts) {
    const held = byId.get(account.id) ?? byName.get(account.username);
    const difference = held && differenceBetween(account, held);
    if (difference) {
      const named = `${quote(account.username)} (id ${account.id})`;
      throw new Refusal('conflict', `The account ${named} clashes: ${difference}. Nothing was imported`);
    }
    if (held) continue;
    byId.set(account.id, account);
    byName.set(account.username, account);
    fresh.push(account);
  }

  const rows = fresh.map((account) => ({ ...account, ...permissionColumns(account.permissions) }));
  await sql`
    insert into accounts (id, username, password_hash, is_admin, _permissions, curates)
    select * from json_to_recordset(${JSON.stringify(rows)}::text::json)
      as given (id int, username text, password_hash text, is_admin boolean, _permissions text, curates text)`;
  if (fresh.length > 0) {
    // Never lower the sequence: a new account could get a deleted one's id, and so its tokens.
    await sql`
      select setval(name, greatest(nextval(name), (select max(id) from accounts)))
      from pg_get_serial_sequence('accounts', 'id') name`;
  }
  return { imported: fresh.length, unchanged: accounts.length - fresh.length };
}
