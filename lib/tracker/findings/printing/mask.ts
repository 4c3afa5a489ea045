// What deliverables print in place of secrets. Text may be Markdown or plain, and the time is linear in its length.
import { headerSecrets } from './headers.ts';
import { loginSecrets } from './logins.ts';
import { namedSecrets } from './named-values.ts';
import { recurrences } from './recurrences.ts';
import { shapedSecrets } from './shapes.ts';
import { MASK, type Secret } from './values.ts';

export interface Masked {
  text: string;
  /** How many values were masked. */
  count: number;
}

/** `headers` is for what a person wrote, where a password is often the point. */
export type Reach = 'everything' | 'headers';

export function secretsIn(text: string, reach: Reach): Secret[] {
  const finders = reach === 'headers' ? [] : [namedSecrets, loginSecrets, shapedSecrets];
  const found = [headerSecrets, ...finders].flatMap((find) => find(text));
  return [...found, ...recurrences(text, found)].sort((one, other) => one.start - other.start);
}

/** The secrets are in order, and may overlap. */
export function withoutSecrets(text: string, secrets: Secret[]): Masked {
  const kept: string[] = [];
  let at = 0;
  for (const { start, end } of secrets) {
    if (start > at || kept.length === 0) kept.push(text.slice(at, start));
    at = Math.max(at, end);
  }
  return { text: [...kept, text.slice(at)].join(MASK), count: kept.length };
}

export function mask(text: string, reach: Reach = 'everything'): Masked {
  return withoutSecrets(text, secretsIn(text, reach));
}

/** For a place's evidence and a text attachment. Mask first and cut afterwards, or a value may lose its name. */
export function maskSecrets(text: string): string {
  return mask(text).text;
}

/** `isFromScanner` is the condition of that name. */
export function maskReproduction(text: string, isFromScanner: boolean): Masked {
  return mask(text, isFromScanner ? 'everything' : 'headers');
}
