import type { Sql } from '../../platform/db.ts';

const REF_DIGITS = 3;

/** The engagement's next refs, such as ACME-007. Its counter only rises, so none is ever given twice. */
export async function reserveRefs(sql: Sql, pentestId: number, count: number): Promise<string[]> {
  const [{ code, first }] = await sql<[{ code: string; first: number }]>`
    update tracker_pentests set last_finding_number = last_finding_number + ${count} where id = ${pentestId}
    returning code, last_finding_number - ${count} + 1 as first`;
  return Array.from({ length: count }, (_, at) => `${code}-${String(first + at).padStart(REF_DIGITS, '0')}`);
}

/** Reserves `count` consecutive numbers for places and results, and returns the first. */
export async function reserveNumbers(sql: Sql, pentestId: number, count: number): Promise<number> {
  const [{ first }] = await sql<[{ first: number }]>`
    update tracker_pentests set last_result_number = last_result_number + ${count} where id = ${pentestId}
    returning last_result_number - ${count} + 1 as first`;
  return first;
}
