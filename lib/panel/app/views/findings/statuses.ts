const ACCEPTED_STATUSES: unknown[] = ['open', 'fixed', 'accepted_risk'];

/** As the value of a `status` filter. */
export const ACCEPTED = ACCEPTED_STATUSES.join();

/** Whether a person has accepted a finding of this status, so that it can go in the report. */
export function isAccepted(status: unknown): boolean {
  return ACCEPTED_STATUSES.includes(status);
}

/** Whether this change of status accepts a draft, or reopens a dismissed finding. */
export function publishes(before: unknown, after: unknown): boolean {
  return (before === 'draft' || before === 'false_positive') && isAccepted(after);
}
