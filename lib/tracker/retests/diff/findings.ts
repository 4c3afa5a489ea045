import type { Sql } from '../../../platform/db.ts';
import type { Finding } from '../../findings/schemas.ts';
import { severities } from '../../findings/severity.ts';
import { isUnresolved, testedStatus } from '../findings.ts';
import type { ChangeKind, FindingChange } from '../schemas.ts';

interface Row
  extends Pick<Finding, 'id' | 'ref' | 'title' | 'severity' | 'status' | 'retest_of' | 'retest_result'> {
  unresolved: boolean;
  rule: string | null;
  subject: string;
}

function loadFindings(sql: Sql, pentestId: number): Promise<Row[]> {
  return sql<Row[]>`
    select id, ref, title, severity, ${testedStatus(sql)} as status, retest_of, retest_result,
      ${isUnresolved(sql)} as unresolved,
      (select source || ' ' || rule from tracker_imported_findings where finding_id = f.id) as rule,
      json_build_array(lower(title), affected_asset)::text as subject
    from tracker_findings f where pentest_id = ${pentestId} order by id`;
}

/** Pairs findings one to one: by ref, then by a scanner's rule, then by title and asset. */
function counterparts(earlier: Row[], later: Row[]): Map<Row, Row> {
  const pairs = new Map<Row, Row>();
  const unpaired = new Set(later);
  for (const field of ['ref', 'rule', 'subject'] as const) {
    const candidates = new Map([...unpaired].map((row) => [row[field], row]));
    for (const before of earlier) {
      const after = before[field] !== null && !pairs.has(before) && candidates.get(before[field]);
      if (after && unpaired.delete(after)) pairs.set(before, after);
    }
  }
  return pairs;
}

function judge(before: Row, after: Row | undefined): ChangeKind {
  if (!after) return 'not_scanned';
  if (!after.unresolved) return 'gone';
  if (after.retest_result === 'not_retested') return 'not_scanned';
  const same = after.severity === before.severity && after.status === before.status;
  return same && after.retest_result !== 'partly_fixed' ? 'unchanged' : 'changed';
}

function changeOf(change: ChangeKind, before: Row | undefined, after: Row | undefined): FindingChange {
  const { ref, title, severity } = (after ?? before) as Row;
  const sideOf = (row: Row | undefined): FindingChange['before'] =>
    row ? { id: row.id, severity: row.severity, status: row.status } : null;
  const retest_result = after?.retest_result ?? null;
  return { change, ref, title, severity, retest_result, before: sideOf(before), after: sideOf(after) };
}

/** Every finding that is unresolved in either engagement, the most severe first. Drafts and false positives stay out. */
export async function compareFindings(
  sql: Sql,
  pentestId: number,
  againstId: number,
): Promise<FindingChange[]> {
  const [all, later] = await Promise.all([loadFindings(sql, againstId), loadFindings(sql, pentestId)]);
  // An original that is closed after its retest opened was still carried over, and its copy is not new.
  const copied = new Set(later.filter((row) => row.status !== 'draft').map((row) => row.retest_of));
  const earlier = all.filter(
    (row) =>
      row.unresolved || (copied.has(row.id) && row.status !== 'draft' && row.status !== 'false_positive'),
  );
  const pairs = counterparts(
    earlier,
    later.filter((row) => row.status !== 'draft'),
  );
  const paired = new Set(pairs.values());
  return [
    ...earlier
      .filter((before) => pairs.get(before)?.status !== 'false_positive')
      .map((before) => changeOf(judge(before, pairs.get(before)), before, pairs.get(before))),
    ...later
      .filter((after) => after.unresolved && !paired.has(after))
      .map((after) => changeOf('new', undefined, after)),
  ].sort((a, b) => severities.indexOf(b.severity) - severities.indexOf(a.severity));
}
