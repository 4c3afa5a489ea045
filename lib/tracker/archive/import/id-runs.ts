/** Ascending ids. They are kept as runs, so the ids of rows that were made together take almost no memory. */
export class IdRuns {
  readonly #firstIds: number[] = [];
  readonly #firstRanks: number[] = [];
  #last = -1;
  count = 0;

  /** Returns false, and adds nothing, unless the id is above all earlier ones. */
  add(id: number): boolean {
    if (id <= this.#last) return false;
    if (id !== this.#last + 1) {
      this.#firstIds.push(id);
      this.#firstRanks.push(this.count);
    }
    this.#last = id;
    this.count++;
    return true;
  }

  /** How many ids come before this one, if it is among them. */
  rankOf(id: number): number | undefined {
    const run = lastUpTo(this.#firstIds, id);
    if (run < 0) return undefined;
    const rank = (this.#firstRanks[run] as number) + id - (this.#firstIds[run] as number);
    return rank < (this.#firstRanks[run + 1] ?? this.count) ? rank : undefined;
  }

  at(rank: number): number {
    const run = lastUpTo(this.#firstRanks, rank);
    return (this.#firstIds[run] as number) + rank - (this.#firstRanks[run] as number);
  }
}

function lastUpTo(ascending: number[], value: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((ascending[middle] as number) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
