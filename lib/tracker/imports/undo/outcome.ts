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
  result: UndoResult;
}

/** Lists in the result what stays because a person has worked on it. */
export function keep({ result }: Undo, items: UndoResult['kept']): void {
  result.kept.push(...items.slice(0, MAX_NAMED - result.kept.length));
  result.kept_total += items.length;
}
