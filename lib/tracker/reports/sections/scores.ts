import { cvssVersions } from '../../findings/cvss/versions.ts';
import type { Headline } from '../content/findings.ts';
import type { Words } from '../words/words.ts';

/** What a reader takes a bare score for. */
const USUAL_VERSION = '3.1';

/** Whether a list of these findings must give each score's version. */
export function needsVersions(headlines: Headline[]): boolean {
  return headlines.some(({ cvss_version }) => cvss_version && cvss_version !== USUAL_VERSION);
}

export function listedScore(
  { cvss_score, cvss_version }: Headline,
  words: Words,
  withVersion: boolean,
): string {
  if (cvss_score === null) return '–';
  const score = words.score(cvss_score);
  return withVersion && cvss_version
    ? words.say('finding.cvss_with_version', { score, version: cvss_version })
    : score;
}

/** How severity relates to the scores, in the versions that the report has. */
export function describeScale(headlines: Headline[], words: Words): string {
  const used = cvssVersions.filter((version) =>
    headlines.some(({ cvss_version }) => cvss_version === version),
  );
  const scale = words.say('ratings.introduction', { versions: used.join('/') || USUAL_VERSION });
  return used.includes('2.0') ? `${scale} ${words.say('ratings.cvss2')}` : scale;
}
