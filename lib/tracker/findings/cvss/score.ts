// The panel bundles this file, so it must not import zod.
import calculator from 'ae-cvss-calculator';
import { Refusal } from '../../../core/refusal.ts';
import { type Severity, severityOf } from '../severity.ts';
import { metricGroups } from './metrics.ts';
import { definesAny, parseVector, type Vector, writeVector } from './vector.ts';

export interface CvssScore {
  vector: string;
  base_score: number;
  /** In CVSS 4.0, the score with the threat metric. */
  temporal_score: number;
  environmental_score: number;
  /** The most specific of the three that the vector states. */
  score: number;
  severity: Severity;
}

type Scores = [base: number, temporal: number, environmental: number];

function scoresOf({ version, metrics }: Vector): Scores {
  if (version === '4.0') {
    const scores = new calculator.Cvss4P0(writeVector(version, metrics)).calculateScores();
    const { baseMetricsOnly: base = 0, threat = base, overall } = scores;
    return [base, threat, overall];
  }
  const Calculator = { '3.1': calculator.Cvss3P1, '3.0': calculator.Cvss3P0, '2.0': calculator.Cvss2 }[
    version
  ];
  // It gives an environmental score only if such a metric is set. In CVSS 3, CR:M weighs the same as none.
  const stated = version === '2.0' ? metrics : new Map([['CR', 'M'], ...metrics]);
  const scores = new Calculator(writeVector(version, stated)).calculateScores();
  const { base = 0, temporal = base, environmental = temporal } = scores;
  // CVSS 2 without impact gives -0, which a report would print.
  return [Math.abs(base), Math.abs(temporal), Math.abs(environmental)];
}

/** Scores a vector of any version, or refuses it. */
export function scoreVector(text: string): CvssScore {
  const parsed = parseVector(text);
  const statesEnvironment = definesAny(parsed.metrics, metricGroups[parsed.version].environmental);
  // The calculator rounds that formula's steps otherwise than the specification does.
  if (statesEnvironment && parsed.version === '2.0')
    throw new Refusal('invalid', 'has environmental metrics, which are scored only from CVSS 3.0 on');
  const [base_score, temporal_score, environmental_score] = scoresOf(parsed);
  // The environmental formula of CVSS 3.1 has other constants, so it can differ even when none of its metrics is set.
  const score = statesEnvironment ? environmental_score : temporal_score;
  const severity = severityOf(score);
  return { vector: parsed.text, base_score, temporal_score, environmental_score, score, severity };
}
