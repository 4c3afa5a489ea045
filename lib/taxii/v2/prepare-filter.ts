import type { Db, Sql } from '../../platform/db.ts';
import { assignLevels } from './assign-levels.ts';
import { indexValues } from './index-values.ts';
import type { ObjectFilter } from './parameters.ts';
import { areCommon } from './value-holders.ts';

/** Fills the columns that the filter reads in other programs' rows, and chooses how to find its values. */
export async function prepareFilter(
  db: Db,
  reads: Sql,
  { collectionId, match, signal }: { collectionId: string; match: ObjectFilter; signal: AbortSignal },
): Promise<ObjectFilter> {
  if (match.ceiling !== undefined || match.levels) await assignLevels(db, collectionId, signal);
  if (!match.valueKeys) return match;
  await indexValues(db, collectionId, signal);
  return { ...match, isCommon: await areCommon(reads, match.valueKeys) };
}
