import { quote, Refusal } from '../../../../core/refusal.ts';
import { detached } from '../../../../formats/text/window.ts';
import { plainVector } from '../../../findings/cvss/pasted.ts';
import { scoreVector } from '../../../findings/cvss/score.ts';
import { type CvssVersion, cvssVersions, prefixOf, versionOf } from '../../../findings/cvss/versions.ts';
import { type Severity, severityOf } from '../../../findings/severity.ts';
import type { Warnings } from '../../scanner-report.ts';

/** One rating as a scanner wrote it. */
export interface StatedCvss {
  vector?: string | undefined;
  /** It counts only without a vector that can be read. */
  score?: string | undefined;
  /** Of the score, if the scanner names it. */
  version?: CvssVersion;
}

interface Scored {
  vector: string | null;
  score: number;
}

/** 0 for the newest version. */
function ageOf({ vector }: Scored): number {
  const version = versionOf(vector);
  return version ? cvssVersions.indexOf(version) : cvssVersions.length;
}

/** The newest of 4.0 and 3.x that agrees with the severity, or else the newest of all. */
function preferred(ratings: Scored[], severity: Severity | undefined): Scored | undefined {
  const ranked = ratings.toSorted((a, b) => ageOf(a) - ageOf(b));
  const current = ranked.filter((rating) => ageOf(rating) < cvssVersions.indexOf('2.0'));
  return current.find(({ score }) => severityOf(score) === severity) ?? ranked[0];
}

function readRating({ vector, score: written, version }: StatedCvss, problems: string[]): Scored[] {
  const assumed = version === '4.0' || version === '2.0' ? version : '3.1';
  try {
    if (vector) return [scoreVector(plainVector(detached(vector), assumed))];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    problems.push(`${quote(vector ?? '')} ${error.message}`);
  }
  // A spreadsheet may have saved it with a decimal comma.
  const score = Number(written?.replace(',', '.') ?? 0);
  if (score > 0 && score <= 10)
    return [{ vector: version ? prefixOf(version) : null, score: Math.round(score * 10) / 10 }];
  if (score !== 0 && !/^(?:n\/a|none|-)$/i.test(written ?? ''))
    problems.push(`${quote(written ?? '')} is not a CVSS score from 0 to 10`);
  return [];
}

/** Chooses one of the CVSS ratings of each result of a report, and warns once for each rule of what it cannot read. */
export class CvssChooser {
  readonly #warnings: Warnings;
  readonly #chosen = new Map<string, Scored | undefined>();
  /** The rules that keep an older version than their newest. */
  readonly #older = new Set<string>();

  constructor(warnings: Warnings) {
    this.#warnings = warnings;
  }

  choose(line: number, rule: string, stated: StatedCvss[], severity?: Severity): Scored | undefined {
    const given = stated.filter(({ vector, score }) => vector || score);
    if (given.length === 0) return undefined;
    const key = JSON.stringify([rule, severity, given]);
    if (this.#chosen.has(key)) return this.#chosen.get(key);

    const problems: string[] = [];
    const ratings = given.flatMap((rating) => readRating(rating, problems));
    const chosen = preferred(ratings, severity);
    const outcome = chosen ? 'is scored by what else the report gives' : 'is left unscored';
    for (const problem of new Set(problems))
      this.#warnings.add(line, `${quote(rule)} ${outcome}, because ${problem}`);
    if (chosen && ratings.some((rating) => ageOf(rating) < ageOf(chosen))) this.#older.add(detached(rule));
    this.#chosen.set(key, chosen);
    return chosen;
  }

  /** One for the whole report, since it may be true of hundreds of rules. */
  summary(): string[] {
    const [first, ...others] = this.#older;
    if (first === undefined) return [];
    const rules = others.length > 0 ? `${quote(first)} and ${others.length} more` : quote(first);
    return [
      `For ${rules}, an older version of CVSS is kept, because the newest disagrees with the scanner's severity`,
    ];
  }
}
