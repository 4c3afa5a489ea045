import type { Finding, FindingChanges } from './schemas.ts';
import { type Severity, severities, severityOf } from './severity.ts';

export type Rating = Pick<Finding, 'severity' | 'cvss_vector' | 'cvss_score'>;

export const UNRATED: Rating = { severity: 'info', cvss_vector: null, cvss_score: null };

/** A severity that someone set to override the score stays, until it is given again or cleared. */
function nextSeverity(before: Rating, score: number | null, given: Severity | null | undefined): Severity {
  if (given !== undefined) return given ?? severityOf(score ?? 0);
  const overridden = before.cvss_score !== null && before.severity !== severityOf(before.cvss_score);
  return overridden || score === null ? before.severity : severityOf(score);
}

export function nextRating(before: Rating, { cvss_vector: scored, severity }: FindingChanges): Rating {
  if (scored === undefined && severity === undefined) return ratingOf(before);
  const { cvss_vector, cvss_score } =
    scored === undefined
      ? before
      : { cvss_vector: scored?.vector ?? null, cvss_score: scored?.score ?? null };
  return { cvss_vector, cvss_score, severity: nextSeverity(before, cvss_score, severity) };
}

function ratingOf({ severity, cvss_vector, cvss_score }: Rating): Rating {
  return { severity, cvss_vector, cvss_score };
}

export function isWorse(one: Pick<Rating, 'severity'>, other: Pick<Rating, 'severity'>): boolean {
  return severities.indexOf(one.severity) > severities.indexOf(other.severity);
}

/** The first of the most severe. */
export function worstRating(ratings: Rating[]): Rating {
  return ratingOf(ratings.reduce((worst, rating) => (isWorse(rating, worst) ? rating : worst)));
}
