export const STIX_ID = /^[\w-]+--[0-9a-f-]{36}$/i;
export const TIMESTAMP_RULE = 'a timestamp such as 2024-01-02T03:04:05.000Z';

/** A space before a timestamp's offset is a plus sign that the client did not escape. */
export function withPlusSign(timestamp: string): string {
  return timestamp.replace(/ (?=\d\d:?\d\d$)/, '+');
}
