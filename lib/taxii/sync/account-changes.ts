import { quote } from '../../core/refusal.ts';
import type { StoredAccount } from '../accounts/accounts.ts';
import { requireAdministrator } from '../accounts/administrators.ts';
import { type AccountChange, createAccount, updateAccount } from '../accounts/changes.ts';
import { normalisePermissions, type Permissions, rightsIn } from '../accounts/permissions.ts';
import type { LastSync } from './account-history.ts';
import type { FilePassword } from './account-passwords.ts';
import type { SyncChange } from './change.ts';
import type { SyncFile } from './file.ts';
import type { AccountEntry } from './schema.ts';
import type { State } from './state.ts';

const kind = 'account';

export interface Plan {
  changes: SyncChange[];
  /** Changes made through the CLI or API, which the sync keeps. */
  warnings: string[];
  lastSyncs: { username: string; lastSync: LastSync }[];
}

interface Update {
  change: AccountChange;
  /** Descriptions of what changes, and of what stays although the file differs. */
  changed: string[];
  kept: string[];
}

function spell(permissions: Permissions, key: string): string {
  return rightsIn(permissions[key]).join('+') || 'none';
}

/** A collection's rights follow the file only if the file has changed them since the last sync. */
function mergeRights(
  update: Update,
  held: Permissions,
  wanted: Permissions,
  last: Permissions | undefined,
  state: State,
): void {
  const merged = new Map(Object.entries(held));
  const changedBefore = update.changed.length;
  for (const key of Object.keys({ ...held, ...wanted })) {
    const [from, to, grant] = [spell(held, key), spell(wanted, key), wanted[key]];
    if (from === to) continue;
    const title = state.taxii2Titles.get(key);
    const subject = `permissions on ${title === undefined ? quote(key) : `${quote(title)} ${key}`}`;
    if (last && spell(last, key) === to) {
      update.kept.push(`${subject} (${from}, not ${to})`);
      continue;
    }
    update.changed.push(`${subject} (${from} to ${to})`);
    if (grant && to !== 'none') merged.set(key, grant);
    else merged.delete(key);
  }
  if (update.changed.length > changedBefore) update.change.permissions = Object.fromEntries(merged);
}

/**
 * The rights to compare a file with that has never given this account's. OpenTAXII's file cannot name a TAXII 2
 * collection, so its silence about them is taken as nothing new.
 */
function rightsBeforeFirstSync(
  file: SyncFile,
  held: Permissions,
  wanted: Permissions,
  state: State,
): Permissions | undefined {
  const isTaxii2 = (key: string): boolean => state.taxii2Titles.has(key);
  if (!file.isOpenTaxii || Object.keys(wanted).some(isTaxii2)) return undefined;
  return Object.fromEntries(Object.entries(held).filter(([key]) => !isTaxii2(key)));
}

function updateOf(
  file: SyncFile,
  entry: AccountEntry,
  held: StoredAccount,
  password: FilePassword | undefined,
  state: State,
  overwrite: boolean,
): Update {
  const { permissions } = entry;
  const last = overwrite ? undefined : state.histories.get(held.username)?.lastSync;
  const update: Update = { change: {}, changed: [], kept: [] };
  if (password && password.hash !== held.password_hash) {
    if (password.wasKnown && !overwrite) update.kept.push('password');
    else {
      update.changed.push('password');
      update.change.passwordHash = password.hash;
    }
  }
  for (const key of ['is_admin', 'max_tlp', 'suspended'] as const) {
    if (entry[key] === undefined || entry[key] === held[key]) continue;
    const [from, to] = [held[key] ?? 'all', entry[key] ?? 'all'];
    if (last?.[key] === entry[key]) update.kept.push(`${key} (${from}, not ${to})`);
    else {
      update.changed.push(`${key} (${from} to ${to})`);
      Object.assign(update.change, { [key]: entry[key] });
    }
  }
  if (permissions) {
    const wanted = normalisePermissions(permissions);
    const before = overwrite
      ? undefined
      : (last?.permissions ?? rightsBeforeFirstSync(file, held.permissions, wanted, state));
    mergeRights(update, held.permissions, wanted, before, state);
  }
  return update;
}

/** Refuses a file that would leave no administrator. */
export function planAccounts(
  file: SyncFile,
  state: State,
  passwords: Map<string, FilePassword>,
  overwrite: boolean,
): Plan {
  const stored = new Map(state.accounts.map((account) => [account.username, account]));
  const listed = file.accounts.map((entry) => {
    const held = stored.get(entry.username);
    const after = held
      ? { ...held, ...updateOf(file, entry, held, undefined, state, overwrite).change }
      : entry;
    return {
      username: entry.username,
      is_admin: after.is_admin ?? false,
      suspended: after.suspended ?? false,
    };
  });
  requireAdministrator(state.accounts, [...listed, ...(file.prune_accounts ? [] : state.absent.accounts)]);

  const plan: Plan = { changes: [], warnings: [], lastSyncs: [] };
  for (const entry of file.accounts) {
    const { username: name, permissions } = entry;
    const held = stored.get(name);
    const password = passwords.get(name);
    const last = state.histories.get(name)?.lastSync;
    const { is_admin = last?.is_admin, max_tlp = last?.max_tlp, suspended = last?.suspended } = entry;
    const lastSync = {
      ...{ is_admin, max_tlp, suspended },
      passwordHash: password?.hash ?? last?.passwordHash,
      permissions: permissions ? normalisePermissions(permissions) : last?.permissions,
    };
    plan.lastSyncs.push({ username: name, lastSync });
    if (held) {
      const { change, changed: keys, kept } = updateOf(file, entry, held, password, state, overwrite);
      if (keys.length > 0)
        plan.changes.push({
          kind,
          name,
          action: 'updated',
          keys,
          apply: (sql) => updateAccount(sql, name, change),
        });
      if (kept.length > 0)
        plan.warnings.push(
          `The account ${quote(name)} keeps what was changed by command, unless you sync with --overwrite: ${kept.join(', ')}`,
        );
    } else if (password) {
      const account = { ...entry, passwordHash: password.hash };
      plan.changes.push({ kind, name, action: 'created', apply: (sql) => createAccount(sql, account) });
    }
  }
  for (const { id, username } of file.prune_accounts ? state.absent.accounts : []) {
    const apply: SyncChange['apply'] = (sql) => sql`delete from accounts where id = ${id}`;
    plan.changes.push({ kind, name: username ?? '', action: 'deleted', apply });
  }
  return plan;
}
