const FIRST_WAIT_SECS = 10;
const LONGEST_WAIT_SECS = { least: 30, most: 3600 };
export const MAX_RETRY_AFTER_SECS = 86_400;

/**
 * The seconds to wait after `failures` failed runs in a row. The wait doubles up to the feed's interval, within
 * bounds, and is never shorter than the source asked for.
 */
export function backOffSecs(intervalSecs: number, failures: number, retryAfterSecs = 0): number {
  const longest = Math.min(Math.max(intervalSecs, LONGEST_WAIT_SECS.least), LONGEST_WAIT_SECS.most);
  const doubled = Math.min(intervalSecs, FIRST_WAIT_SECS) * 2 ** (failures - 1);
  return Math.max(Math.min(doubled, longest), Math.min(retryAfterSecs, MAX_RETRY_AFTER_SECS));
}
