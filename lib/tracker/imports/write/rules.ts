import { groupBy } from '../../../core/grouping.ts';
import { isWorse, outranks, type Rating, worstRating } from '../../findings/rating.ts';
import type { FindingVersion } from '../../findings/row.ts';
import { joinParts } from '../read/results/markdown.ts';
import type { ReportedFinding } from '../scanner-report.ts';

/** All the results of one rule, the most severe first. */
export type Results = [ReportedFinding, ...ReportedFinding[]];

export const RULE_TEXTS = ['title', 'cwe', 'description', 'impact', 'remediation', 'references'] as const;

/** What a report says of a rule in general. None of it is about one host. */
export type RuleText = Rating & Pick<FindingVersion, (typeof RULE_TEXTS)[number]>;

export function groupByRule(findings: ReportedFinding[]): Results[] {
  const worstFirst = findings.toSorted((a, b) => Number(isWorse(b, a)) - Number(isWorse(a, b)));
  return [...groupBy(worstFirst, 'rule').values()];
}

export function ruleTextOf(results: Results): RuleText {
  const { title } = results[0];
  const ratings = results.map(({ severity, cvssVector = null, cvssScore = null }) => ({
    severity,
    cvss_vector: cvssVector,
    cvss_score: cvssScore,
  }));
  const joined = (name: 'description' | 'impact' | 'remediation'): string | null =>
    joinParts(results.map((result) => result[name])) || null;
  const references = [...new Set(results.map((result) => result.references ?? []))].flat();
  return {
    title,
    ...worstRating(ratings, outranks),
    cwe: results.find((result) => result.cwe)?.cwe ?? null,
    description: joined('description'),
    impact: joined('impact'),
    remediation: joined('remediation'),
    references: joinParts(references, '\n') || null,
  };
}
