/** Whether a person stands behind a finding of this status, so that the client may get it. */
export function isAccepted(status: unknown): boolean {
  return status === 'open' || status === 'fixed' || status === 'accepted_risk';
}

/** Whether this change of status accepts a draft, or reopens a dismissed finding. */
export function publishes(before: unknown, after: unknown): boolean {
  return (before === 'draft' || before === 'false_positive') && isAccepted(after);
}
