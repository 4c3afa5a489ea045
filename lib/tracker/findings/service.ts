import { Refusal } from '../../http/errors.ts';
import type { Sql } from '../../platform/db.ts';
import type { Caller } from '../identity/caller.ts';
import { type Page, selectPage } from '../operations/lists.ts';
import { found } from '../operations/resources.ts';
import { linkColumns } from './links.ts';
import { reserveRefs } from './refs.ts';
import type { Finding, FindingChanges, FindingInput, FindingQuery } from './schemas.ts';
import { findingColumns, findingConditions, findingOrder, fromIds } from './selection.ts';
import { type Severity, severityOf } from './severity.ts';

type Rating = Pick<Finding, 'severity' | 'cvss_vector' | 'cvss_score'>;

export const UNRATED: Rating = { severity: 'info', cvss_vector: null, cvss_score: null };

export async function getFinding(sql: Sql, id: number): Promise<Finding> {
  const rows = await sql<Finding[]>`select ${findingColumns(sql)} from tracker_findings f where id = ${id}`;
  return found(rows, 'finding', id);
}

export async function listFindings(sql: Sql, caller: Caller, query: FindingQuery): Promise<Page<Finding>> {
  const page = await selectPage<{ id: number }>(sql, query, {
    columns: sql`id`,
    from: sql`tracker_findings f`,
    where: findingConditions(sql, caller, query),
    order: findingOrder(sql, query),
  });
  return { ...page, items: await sql<Finding[]>`select ${findingColumns(sql)} ${fromIds(sql, page.items)}` };
}

/** A severity that someone set against the score stays, until it is given again or cleared. */
function nextSeverity(before: Rating, score: number | null, given: Severity | null | undefined): Severity {
  if (given !== undefined) return given ?? severityOf(score ?? 0);
  const overridden = before.cvss_score !== null && before.severity !== severityOf(before.cvss_score);
  return overridden || score === null ? before.severity : severityOf(score);
}

export function nextRating(before: Rating, { cvss_vector: scored, severity }: FindingChanges): Rating {
  const { cvss_vector, cvss_score } =
    scored === undefined
      ? before
      : { cvss_vector: scored?.vector ?? null, cvss_score: scored?.score ?? null };
  return { cvss_vector, cvss_score, severity: nextSeverity(before, cvss_score, severity) };
}

async function toColumns(
  sql: Sql,
  pentestId: number,
  before: Rating,
  changes: FindingChanges,
): Promise<Partial<Finding>> {
  const { affected_asset, tags, ...fields } = changes;
  return {
    ...fields,
    ...(await linkColumns(sql, pentestId, { affected_asset, tags })),
    ...nextRating(before, changes),
  };
}

export async function createFinding(
  sql: Sql,
  pentestId: number,
  author: string,
  input: FindingInput,
): Promise<Finding> {
  const [ref] = await reserveRefs(sql, pentestId, 1);
  const columns = await toColumns(sql, pentestId, UNRATED, input);
  const [finding] = await sql<[Finding]>`
    insert into tracker_findings as f ${sql({ ...columns, pentest_id: pentestId, ref, created_by: author })}
    returning ${findingColumns(sql)}`;
  return finding;
}

export async function updateFinding(sql: Sql, finding: Finding, changes: FindingChanges): Promise<Finding> {
  if (Object.keys(changes).length === 0) return finding;
  if (changes.retest_result && finding.retest_result === null) {
    throw new Refusal(
      'invalid',
      `retest_result is only for findings that a retest carried over, and ${finding.ref} is not one`,
    );
  }
  const columns = await toColumns(sql, finding.pentest_id, finding, changes);
  const [updated] = await sql<[Finding]>`
    update tracker_findings f set ${sql(columns)}, updated_at = clock_timestamp() where id = ${finding.id}
    returning ${findingColumns(sql)}`;
  return updated;
}

export async function deleteFinding(sql: Sql, { id }: Finding): Promise<void> {
  await sql`delete from tracker_findings where id = ${id}`;
}
