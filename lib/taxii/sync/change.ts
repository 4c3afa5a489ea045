import type { Sql } from '../../platform/db.ts';

/** One step of a sync: a dry run reports it, and a real run also applies it. */
export interface SyncChange {
  kind: 'service' | 'collection' | 'account';
  name: string;
  action: 'created' | 'updated' | 'disabled' | 'deleted';
  /** What an update changes. Never a password. */
  keys?: string[];
  apply(sql: Sql): Promise<unknown>;
}

export function differingKeys(held: Record<string, unknown>, wanted: Record<string, unknown>): string[] {
  const spell = (value: unknown): string => JSON.stringify(value ?? null);
  return Object.keys({ ...held, ...wanted }).filter((key) => spell(held[key]) !== spell(wanted[key]));
}

export interface SyncReply {
  dry_run: boolean;
  services: { created: number; updated: number; deleted: number };
  collections: { created: number; updated: number; disabled: number; deleted: number };
  accounts: { created: number; updated: number; deleted: number };
  changes: string[];
  warnings: string[];
}
