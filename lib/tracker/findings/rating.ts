import { Refusal } from '../../core/refusal.ts';
import type { GivenCvss } from './cvss/given.ts';
import { notAVector } from './cvss/vector.ts';
import { type Cvss, hasMetrics, versionOf } from './cvss/versions.ts';
import type { Finding, FindingChanges } from './schemas.ts';
import { type Severity, severities, severityOf } from './severity.ts';

export type Rating = Pick<Finding, 'severity' | 'cvss_vector' | 'cvss_score'>;

export const UNRATED: Rating = { severity: 'info', cvss_vector: null, cvss_score: null };

/** A scanner's severity stands beside a CVSS 2 score or a score alone. It overrides no vector that replaces those. */
function isRescored({ cvss_vector: before }: Cvss, { cvss_vector: after }: Cvss): boolean {
  return !hasMetrics(before) || (versionOf(before) === '2.0' && versionOf(after) !== '2.0');
}

/** A severity that someone set to override the score stays, until it is given again or cleared. */
function nextSeverity(before: Rating, after: Cvss, given: Severity | null | undefined): Severity {
  if (given !== undefined) return given ?? severityOf(after.cvss_score ?? 0);
  const overridden = before.severity !== severityOf(before.cvss_score ?? 0) && !isRescored(before, after);
  const stays = overridden || after.cvss_vector === before.cvss_vector;
  return stays || after.cvss_score === null ? before.severity : severityOf(after.cvss_score);
}

/** Sending back the stored vector keeps the stored score, which may have no metrics to come from. */
function nextCvss({ cvss_vector, cvss_score }: Cvss, given: GivenCvss | null | undefined): Cvss {
  if (given === undefined || (given?.vector ?? null) === cvss_vector) return { cvss_vector, cvss_score };
  if (given === null) return { cvss_vector: null, cvss_score: null };
  // A proposal may repeat a prefix that has been replaced since.
  if (given.score === undefined) return { cvss_vector, cvss_score };
  return { cvss_vector: given.vector, cvss_score: given.score };
}

/** Refuses a prefix without metrics, unless it is the stored one. */
export function requireMetrics(before: Cvss, { cvss_vector: given }: FindingChanges): void {
  if (!given || given.score !== undefined || given.vector === before.cvss_vector) return;
  const { message } = notAVector(versionOf(given.vector), 'it has no metrics');
  throw new Refusal('invalid', `cvss_vector ${message}`);
}

export function nextRating(before: Rating, { cvss_vector, severity }: FindingChanges): Rating {
  const after = nextCvss(before, cvss_vector);
  return { ...after, severity: nextSeverity(before, after, severity) };
}

function ratingOf({ severity, cvss_vector, cvss_score }: Rating): Rating {
  return { severity, cvss_vector, cvss_score };
}

export function isWorse(one: Pick<Rating, 'severity'>, other: Pick<Rating, 'severity'>): boolean {
  return severities.indexOf(one.severity) > severities.indexOf(other.severity);
}

/** Of two reports of a rule: it is more severe, or as severe and adds a score or its metrics. */
export function outranks(one: Rating, other: Rating): boolean {
  const detailOf = ({ cvss_vector, cvss_score }: Cvss): number =>
    Number(cvss_score !== null) + Number(hasMetrics(cvss_vector));
  return one.severity === other.severity ? detailOf(one) > detailOf(other) : isWorse(one, other);
}

/** The first of the most severe. */
export function worstRating(ratings: Rating[], beats: typeof outranks = isWorse): Rating {
  return ratingOf(ratings.reduce((worst, rating) => (beats(rating, worst) ? rating : worst)));
}
