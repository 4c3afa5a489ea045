/** The first rows of a list that a limit may have cut. */
export interface Listed<Row> {
  rows: Row[];
  total: number;
}

/** For rows that each carry `count(*) over ()` as their total. */
export function listed<Row>(rows: (Row & { total: number })[]): Listed<Row> {
  return { rows: [...rows], total: rows[0]?.total ?? 0 };
}
