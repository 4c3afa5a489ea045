import { quote } from '../../core/refusal.ts';
import { reaching } from '../../db/pieces.ts';
import { transaction } from '../../db/transaction.ts';
import type { Sql } from '../../platform/db.ts';
import type { Host } from '../../platform/host.ts';
import { EXCHANGE_AREA } from '../pieces.ts';
import { lockRemovals } from '../v1/delete-content.ts';
import { type Plan, planAccounts } from './account-changes.ts';
import { saveLastSyncs } from './account-history.ts';
import { hashPasswords } from './account-passwords.ts';
import type { SyncChange, SyncReply } from './change.ts';
import { collectionChanges } from './collection-changes.ts';
import { findFaults } from './faults.ts';
import { refusalFor, type SyncFile } from './file.ts';
import { serviceChanges } from './service-changes.ts';
import { readState, type State } from './state.ts';
import { findWarnings } from './warnings.ts';

interface SyncOptions {
  dryRun: boolean;
  /** Also undoes the changes of passwords and rights that were made by command. */
  overwrite: boolean;
}

async function checkedState(sql: Sql, file: SyncFile): Promise<State> {
  const state = await readState(sql, file);
  const faults = [...findFaults(file, state)];
  if (faults.length > 0) throw refusalFor(faults, file);
  return state;
}

function toReply({ changes, warnings }: Plan, dryRun: boolean): SyncReply {
  const count = (kind: SyncChange['kind'], action: SyncChange['action']): number =>
    changes.filter((change) => change.kind === kind && change.action === action).length;
  const counts = (kind: SyncChange['kind']): SyncReply['services'] => ({
    created: count(kind, 'created'),
    updated: count(kind, 'updated'),
    deleted: count(kind, 'deleted'),
  });
  return {
    dry_run: dryRun,
    services: counts('service'),
    collections: { ...counts('collection'), disabled: count('collection', 'disabled') },
    accounts: counts('account'),
    changes: changes.map(
      ({ kind, name, action, keys }) =>
        `${kind} ${quote(name)} ${action}${keys ? `: ${keys.join(', ')}` : ''}`,
    ),
    warnings,
  };
}

/** Makes the database agree with the file, in one transaction. */
export async function synchronise(
  { db, hasher }: Host,
  file: SyncFile,
  { dryRun, overwrite }: SyncOptions,
  record: (sql: Sql, reply: SyncReply) => Promise<void>,
): Promise<SyncReply> {
  const before = await checkedState(db, file);
  const passwords = await hashPasswords(hasher, file, before);
  const planFrom = (state: State): Plan => {
    const accounts = planAccounts(file, state, passwords, overwrite);
    return {
      changes: [...serviceChanges(file, state), ...collectionChanges(file, state), ...accounts.changes],
      warnings: [...findWarnings(file, state), ...accounts.warnings],
      lastSyncs: accounts.lastSyncs,
    };
  };
  if (dryRun) return toReply(planFrom(before), true);

  return transaction(reaching(db, [EXCHANGE_AREA]), async (sql) => {
    await lockRemovals(sql);
    await sql`lock table accounts in exclusive mode`;
    // Hashing took a while, so the database is read and checked again under the locks.
    const state = await checkedState(sql, file);
    const plan = planFrom(state);
    if (plan.changes.some(({ kind }) => kind !== 'account')) {
      // Locks collections before services and in id order, as inbox writers do, to avoid a deadlock.
      await sql`select from data_collections order by id for update`;
    }
    for (const change of plan.changes) await change.apply(sql);
    await saveLastSyncs(sql, plan.lastSyncs);
    const reply = toReply(plan, false);
    await record(sql, reply);
    return reply;
  });
}
