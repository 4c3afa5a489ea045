import { quote, Refusal } from '../../core/refusal.ts';
import { lock } from '../../db/transaction.ts';
import type { Sql } from '../../platform/db.ts';
import { type Account, listAccounts } from './accounts.ts';

type Standing = Pick<Account, 'username' | 'is_admin' | 'suspended'>;

/** Refuses a change that takes away the last administrator who can sign in. */
export function requireAdministrator(before: Standing[], after: Standing[]): void {
  const administers = ({ is_admin, suspended }: Standing): boolean => is_admin && !suspended;
  const names = before.filter(administers).map(({ username }) => quote(username));
  if (names.length === 0 || after.some(administers)) return;
  throw new Refusal(
    'conflict',
    `No administrator would remain without ${names.join(', ')}. Make another account an administrator first`,
  );
}

/** Needs a transaction. The lock stops two administrators from removing each other at once. */
export async function keepingAdministrator<Result>(sql: Sql, change: () => Promise<Result>): Promise<Result> {
  await lock(sql, 'taxii administrators');
  const before = await listAccounts(sql);
  const result = await change();
  requireAdministrator(before, await listAccounts(sql));
  return result;
}
