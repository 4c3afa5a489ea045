/** `in_scope` as "In scope". */
export function labelOf(word: string): string {
  if (/^(ip|url|api|dns_record)$/.test(word)) return word.toUpperCase().replace('_RECORD', ' record');
  return word.charAt(0).toUpperCase() + word.slice(1).replaceAll('_', ' ');
}

/** Counts beyond 2^53 arrive as text. */
export function formatCount(count: number | string): string {
  return BigInt(count).toLocaleString('en');
}

export function plural(count: number | string, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${Number(count) === 1 ? one : many}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['B', 'KiB', 'MiB', 'GiB'][power]}`;
}

/** For a `YYYY-MM-DD`, which is the same day in every time zone. */
export function formatDate(date: string): string {
  return new Date(date).toLocaleDateString(undefined, { dateStyle: 'medium', timeZone: 'UTC' });
}
