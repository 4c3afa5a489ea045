import { transaction } from '../../db/transaction.ts';
import { quote } from '../../http/errors.ts';
import type { Sql } from '../../platform/db.ts';
import type { Host } from '../../platform/host.ts';
import { lockRemovals } from '../admin/delete-content.ts';
import type { SyncReply } from '../admin/replies.ts';
import { accountChanges, hashPasswords } from './account-changes.ts';
import type { Change } from './change.ts';
import { collectionChanges } from './collection-changes.ts';
import { findFaults } from './faults.ts';
import { refusalFor, type SyncFile } from './file.ts';
import { serviceChanges } from './service-changes.ts';
import { readState, type State } from './state.ts';
import { findWarnings } from './warnings.ts';

async function checkedState(sql: Sql, file: SyncFile): Promise<State> {
  const state = await readState(sql, file);
  const faults = [...findFaults(file, state)];
  if (faults.length > 0) throw refusalFor(faults, file);
  return state;
}

function toReply(changes: Change[], warnings: string[], dryRun: boolean): SyncReply {
  const count = (kind: Change['kind'], action: Change['action']): number =>
    changes.filter((change) => change.kind === kind && change.action === action).length;
  const counts = (kind: Change['kind']): SyncReply['services'] => ({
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
export async function synchronise({ db, hasher }: Host, file: SyncFile, dryRun: boolean): Promise<SyncReply> {
  const before = await checkedState(db, file);
  const hashes = await hashPasswords(hasher, file, before);
  const changesFrom = (state: State): Change[] => [
    ...serviceChanges(file, state),
    ...collectionChanges(file, state),
    ...accountChanges(file, state, hashes),
  ];
  if (dryRun) return toReply(changesFrom(before), findWarnings(file, before), true);

  return transaction(db, async (sql) => {
    await lockRemovals(sql);
    await sql`lock table accounts in exclusive mode`;
    // Hashing took a while, so the database is read and checked again under the locks.
    const state = await checkedState(sql, file);
    const changes = changesFrom(state);
    if (changes.some(({ kind }) => kind !== 'account')) {
      // Before any service, and in the order of their ids, as inbox writers take them.
      await sql`select from data_collections order by id for update`;
    }
    for (const change of changes) await change.apply(sql);
    return toReply(changes, findWarnings(file, state), false);
  });
}
