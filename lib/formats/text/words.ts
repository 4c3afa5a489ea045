/** `Café Feeds` gives `cafe-feeds`. Undefined if the text has no Latin letter or digit. */
export function slugify(text: string): string | undefined {
  return text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    ?.join('-');
}

/** A word of a vocabulary for people to read: `accepted_risk` gives "Accepted risk". */
export function labelOf(word: string): string {
  if (/^(ip|url|api|dns_record)$/.test(word)) return word.toUpperCase().replace('_RECORD', ' record');
  if (word === 'todo') return 'To do';
  return word.charAt(0).toUpperCase() + word.slice(1).replaceAll('_', ' ');
}

/** "a, b or c". */
export function oneOf(words: readonly string[]): string {
  return [words.slice(0, -1).join(', '), words.at(-1)].filter(Boolean).join(' or ');
}

/** The first lines of a list, and one more that counts the rest. */
export function shortList(lines: string[], most: number): string[] {
  return lines.length > most ? [...lines.slice(0, most), `And ${lines.length - most} more`] : lines;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['B', 'KiB', 'MiB', 'GiB'][power]}`;
}

export function longDate(date: Date, timeZone = 'UTC'): string {
  return new Intl.DateTimeFormat('en-GB', { dateStyle: 'long', timeZone }).format(date);
}
