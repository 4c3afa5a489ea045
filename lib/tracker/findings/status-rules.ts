import type { Fragment, Sql } from '../../platform/db.ts';
import type { Finding } from './schemas.ts';

export type StatusAndResult = Pick<Finding, 'status' | 'retest_result'>;
export type RetestResult = NonNullable<Finding['retest_result']>;

function resultOf(outcomes: RetestResult[]): RetestResult {
  if (outcomes.every((outcome) => outcome === 'not_retested')) return 'not_retested';
  if (outcomes.every((outcome) => outcome === 'fixed')) return 'fixed';
  return outcomes.some((outcome) => outcome === 'fixed' || outcome === 'partly_fixed')
    ? 'partly_fixed'
    : 'not_fixed';
}

/**
 * Derives a finding's status and retest result from the outcomes of its confirmed and fixed places.
 * The statuses `draft`, `false_positive` and `accepted_risk` are set directly and are not derived.
 */
export function deriveStatus(
  { status, retest_result }: StatusAndResult,
  outcomes: RetestResult[],
): StatusAndResult {
  if (outcomes.length === 0)
    return { status, retest_result: retest_result && (status === 'fixed' ? 'fixed' : 'not_retested') };
  const result = resultOf(outcomes);
  const isOwn =
    status === 'draft' || status === 'false_positive' || (status === 'accepted_risk' && result !== 'fixed');
  const derived = result === 'fixed' ? 'fixed' : 'open';
  return { status: isOwn ? status : derived, retest_result: retest_result && result };
}

// These read `tracker_findings f`.

export function isAccepted(sql: Sql): Fragment {
  return sql`(f.deleted_at is null and f.status not in ('draft', 'false_positive'))`;
}

export function needsReview(sql: Sql): Fragment {
  return sql`(select review_required from tracker_pentests p where p.id = f.pentest_id)`;
}

/** Whether it appears in the client's report. */
export function isDelivered(sql: Sql): Fragment {
  return sql`(${isAccepted(sql)} and (f.review = 'approved' or not ${needsReview(sql)}))`;
}
