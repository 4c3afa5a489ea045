import type { Sql } from '../../../platform/db.ts';
import type { Author } from '../../findings/author.ts';
import type { UndoResult } from '../schemas.ts';

const MAX_NAMED = 1000;

/** The state of one undo. */
export interface Undo {
  sql: Sql;
  pentestId: number;
  importId: number;
  author: Author;
  /** The retests of the engagement, and theirs. They hold copies. */
  retestIds: number[];
  /** Those of them that the caller may not see. The undo reaches them, and its result leaves them out. */
  hiddenIds: number[];
  result: UndoResult;
}

export function inSight<Row extends { pentest_id: number }>(
  { hiddenIds }: Undo,
  rows: readonly Row[],
): Row[] {
  return rows.filter(({ pentest_id }) => !hiddenIds.includes(pentest_id));
}

/** Lists in the result what stays because a person has worked on it. */
export function keep(undo: Undo, all: UndoResult['kept']): void {
  const { result } = undo;
  const items = inSight(undo, all);
  result.kept.push(...items.slice(0, MAX_NAMED - result.kept.length));
  result.kept_total += items.length;
}
