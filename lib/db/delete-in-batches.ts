/** Rows per transaction: writers and the embedded database's readers wait for one batch at most. */
export const BATCH_ROWS = 1000;
const MAX_ROWS_PER_CALL = 10_000;

/** Empties each target in order, up to a limit per call. `deleteBatch` returns how many rows it deleted. */
export async function deleteInBatches<Target>(
  targets: readonly Target[],
  deleteBatch: (target: Target) => Promise<number>,
): Promise<DeletionReply> {
  let deleted = 0;
  for (const target of targets) {
    for (let count = BATCH_ROWS; count === BATCH_ROWS; deleted += count) {
      if (deleted >= MAX_ROWS_PER_CALL) return { deleted, more: true };
      count = await deleteBatch(target);
    }
  }
  return { deleted, more: false };
}

/** One call deletes a limited number of rows, so the client repeats it while `more` is true. */
export interface DeletionReply {
  deleted: number;
  more: boolean;
}
