import type { Sql } from '../../../platform/db.ts';
import type { Warnings } from '../report.ts';
import type { ImportResult } from '../schemas.ts';

export const ROWS_PER_BATCH = 2000;

/** One report on its way into an engagement that the caller holds. */
export interface Session extends Pick<ImportResult, 'created' | 'updated'> {
  sql: Sql;
  pentestId: number;
  /** The report's format. */
  source: string;
  now: string;
  warnings: Warnings;
  /** The hosts that a warning has already named as out of scope. */
  excluded: Set<string>;
}

export function* inBatches<Item>(items: readonly Item[]): Generator<Item[]> {
  for (let start = 0; start < items.length; start += ROWS_PER_BATCH)
    yield items.slice(start, start + ROWS_PER_BATCH);
}
