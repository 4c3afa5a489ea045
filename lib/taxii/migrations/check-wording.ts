import { quote } from '../../core/refusal.ts';

const MAX_NAMES = 20;

/** A line that lists the affected names, or no line if there are none. */
export function naming(difference: string, names: readonly (string | null)[]): string[] {
  if (names.length === 0) return [];
  const shown = names.slice(0, MAX_NAMES).map((name) => quote(name ?? ''));
  const rest = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : '';
  return [`${difference}: ${shown.join(', ')}${rest}`];
}

/** One line with a count, or none if that is 0. */
export function counting(difference: string, count: number): string[] {
  return count > 0 ? [`${difference}: ${count}`] : [];
}
