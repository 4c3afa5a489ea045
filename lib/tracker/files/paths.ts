import { Refusal } from '../../core/refusal.ts';

const MAX_NAME_BYTES = 255;
export const MAX_PATH_BYTES = 1024;
const MAX_PATH_DEPTH = 32;

const SEPARATOR = /[/\\]/;

function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}

/** The first rule that a path breaks, worded to follow the field's name. */
export function pathProblem(path: string): string | undefined {
  const names = path === '' ? [] : path.split('/');
  const rules: [broken: boolean, rule: string][] = [
    [names.includes('..'), 'must not contain ".."'],
    [/[\p{Cc}\p{Surrogate}]/u.test(path), 'must not contain control characters or lone surrogates'],
    [names.some((name) => name.trim() === ''), 'must not have a blank name'],
    [
      names.some((name) => byteLength(name) > MAX_NAME_BYTES),
      `must not have a name over ${MAX_NAME_BYTES} bytes`,
    ],
    [byteLength(path) > MAX_PATH_BYTES, `must have at most ${MAX_PATH_BYTES} bytes`],
    [names.length > MAX_PATH_DEPTH, `must be at most ${MAX_PATH_DEPTH} levels deep`],
  ];
  return rules.find(([broken]) => broken)?.[1];
}

/** Names joined by `/`; the top folder is the empty path. */
export function canonicalPath(text: string): string {
  // macOS spells an accented letter as two characters, and other systems as one.
  const path = text
    .normalize('NFC')
    .split(SEPARATOR)
    .filter((name) => name !== '' && name !== '.')
    .join('/');
  const problem = pathProblem(path);
  if (problem) throw new Refusal('invalid', problem);
  return path;
}

/** The last name of a path, with `/` or `\` as the separator. */
export function nameOf(path: string): string {
  return path.split(SEPARATOR).at(-1) ?? '';
}

/** The folders above a path, outermost first. */
export function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
