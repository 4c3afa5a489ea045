import { hostOf } from '../../values/asset-value.ts';

const RANGE = /^([\d.]+|[\da-f]*:[\da-f:]+)\/\d{1,3}$/i;
const URL_START = /^[a-z][\w+.-]*:\/\//i;
const RELATIVE_PATH = /^[\w-]+\//;

/** The host or range that a location names. People write freely there, as in `POST https://example.com/a`. */
export function hostNamedBy(location: string): string | undefined {
  const [first = '', ...rest] = location.trim().split(/\s+/);
  if (RANGE.test(first)) return first;
  // A plain word is a host's name only when it stands alone.
  const isAddress = (rest.length === 0 || /[.:]\w/.test(first)) && !RELATIVE_PATH.test(first);
  if (isAddress) return hostOf(first);
  return hostOf(rest.find((word) => URL_START.test(word)) ?? '');
}
