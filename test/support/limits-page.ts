import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectRoot } from './paths.ts';

const UNITS = { KiB: 1024, MiB: 1024 ** 2, GiB: 1024 ** 3 };

/** The rows of docs/reference/limits.md, each with the first number of its limit and the start of its outcome. */
export const statedLimits = readFileSync(join(projectRoot, 'docs/reference/limits.md'), 'utf8')
  .split('\n')
  .filter((line) => /^\| [^*-]/.test(line))
  .map((line) => {
    const [, what, limit, beyond, setting] = line.split('|').map((cell) => cell.trim());
    const [, digits = '', unit = ''] = /(\d[\d,]*)(?: ([KMG]iB))?/.exec(limit) ?? [];
    const outcome = /\w+/.exec(beyond)?.[0];
    return {
      what,
      limit: Number(digits.replaceAll(',', '')) * (UNITS[unit] ?? 1),
      outcome: Number(outcome) || outcome,
      setting: /`(.+?)`/.exec(setting)?.[1],
    };
  });

export function stated(what: string) {
  const row = statedLimits.find((candidate) => candidate.what === what);
  if (!row) throw new Error(`docs/reference/limits.md has no row "${what}"`);
  return row;
}
