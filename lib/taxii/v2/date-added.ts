import type { Fragment, Sql } from '../../platform/db.ts';

const PER_MILLISECOND = 1000;

/** Assigns rising `date_added` values, each as a `place`: the microseconds after a whole millisecond. */
export class DateAddedSequence {
  readonly #start: string;
  #last: number;

  /** `after` is an instant such as `2024-01-02T03:04:05.000006Z`. */
  constructor(after: string) {
    this.#start = `${after.slice(0, 23)}Z`;
    this.#last = Number(after.slice(23, 26));
  }

  /**
   * The places of a batch of rows, given their TLP levels. The last row that each reader may see falls on a
   * whole millisecond, or clients that truncate `added_after` to milliseconds would fetch the batch for ever.
   */
  next(levels: readonly number[]): number[] {
    const ends = new Set<number>();
    for (let at = levels.length - 1, lowest = Number.POSITIVE_INFINITY; at >= 0 && lowest > 0; at--) {
      if ((levels[at] as number) < lowest) ends.add(at);
      lowest = Math.min(lowest, levels[at] as number);
    }
    return levels.map((_, at) => {
      this.#last++;
      if (ends.has(at)) this.#last = Math.ceil(this.#last / PER_MILLISECOND) * PER_MILLISECOND;
      return this.#last;
    });
  }

  dateAt(sql: Sql, place: Fragment): Fragment {
    return sql`${this.#start}::text::timestamp + ${place} * interval '1 microsecond'`;
  }

  instantAt(place: number): string {
    return addMicroseconds(this.#start.replace('Z', '000Z'), place);
  }
}

export function addMicroseconds(instant: string, count: number): string {
  const micros = Number(instant.slice(23, 26)) + count;
  const millis = Date.parse(`${instant.slice(0, 23)}Z`) + Math.floor(micros / PER_MILLISECOND);
  return new Date(millis).toISOString().replace('Z', `${String(micros % PER_MILLISECOND).padStart(3, '0')}Z`);
}
