import type { Sql } from '../../../platform/db.ts';
import type { Finding } from '../../findings/schemas.ts';
import { severities } from '../../findings/severity.ts';
import { isAccepted, isDelivered } from '../../findings/status-rules.ts';
import { isUnresolved } from '../findings.ts';
import type { ChangeKind, FindingChange } from '../schemas.ts';

interface Row
  extends Pick<Finding, 'id' | 'ref' | 'title' | 'severity' | 'status' | 'retest_of' | 'retest_result'> {
  unresolved: boolean;
  /** It was merged into another, or is not approved for a report that needs that. */
  withheld: boolean;
  rule: string | null;
  subject: string;
}

function loadFindings(sql: Sql, pentestId: number, onlyDelivered: boolean): Promise<Row[]> {
  return sql<Row[]>`
    select id, ref, title, severity, status, retest_of, retest_result, ${isUnresolved(sql)} as unresolved,
      merged_into is not null or ${onlyDelivered} and ${isAccepted(sql)} and not ${isDelivered(sql)} as withheld,
      (select source || ' ' || rule from tracker_finding_rules where finding_id = f.id order by id limit 1) as rule,
      json_build_array(lower(title), affected_asset)::text as subject
    from tracker_findings f where pentest_id = ${pentestId} and (deleted_at is null or merged_into is not null) order by id`;
}

/** Pairs findings one to one: a copy with its original, then by ref, then by a scanner's rule, then by title and asset. */
function counterparts(earlier: Row[], later: Row[]): Map<Row, Row> {
  const unpaired = new Set(later);
  const copies = new Map(
    later.toSorted((a, b) => Number(b.withheld) - Number(a.withheld)).map((row) => [row.retest_of, row]),
  );
  const pairs = new Map<Row, Row>();
  for (const before of earlier) {
    const after = copies.get(before.id);
    if (after && unpaired.delete(after)) pairs.set(before, after);
  }
  for (const field of ['ref', 'rule', 'subject'] as const) {
    const candidates = new Map([...unpaired].map((row) => [row[field], row]));
    for (const before of earlier) {
      const after = before[field] !== null && !pairs.has(before) && candidates.get(before[field]);
      if (after && unpaired.delete(after)) pairs.set(before, after);
    }
  }
  return pairs;
}

function classify(before: Row, after: Row | undefined): ChangeKind {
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

function worstFirst(a: FindingChange, b: FindingChange): number {
  return severities.indexOf(b.severity) - severities.indexOf(a.severity);
}

/** Every finding that is unresolved in either engagement, the most severe first. Drafts and false positives stay out. */
export async function compareFindings(
  sql: Sql,
  pentestId: number,
  againstId: number,
  onlyDelivered = false,
): Promise<FindingChange[]> {
  const [all, later] = await Promise.all([
    loadFindings(sql, againstId, onlyDelivered),
    loadFindings(sql, pentestId, onlyDelivered),
  ]);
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
      .filter(
        (before) => pairs.get(before)?.status !== 'false_positive' && !(pairs.get(before) ?? before).withheld,
      )
      .map((before) => changeOf(classify(before, pairs.get(before)), before, pairs.get(before))),
    ...later
      .filter((after) => after.unresolved && !after.withheld && !paired.has(after))
      .map((after) => changeOf('new', undefined, after)),
  ].sort(worstFirst);
}

/** What the retest's own findings tell, for a caller who may not see the original. */
export async function compareCopies(sql: Sql, pentestId: number): Promise<FindingChange[]> {
  const rows = await loadFindings(sql, pentestId, false);
  return rows
    .filter(({ withheld, status }) => !withheld && status !== 'draft' && status !== 'false_positive')
    .flatMap((after) => {
      if (after.retest_result === null) return after.unresolved ? changeOf('new', undefined, after) : [];
      return changeOf(classify(after, after), undefined, after);
    })
    .sort(worstFirst);
}
