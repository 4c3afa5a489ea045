// The formulas and weights of FIRST's CVSS 3.1 specification, section 7.
// The panel bundles this folder, so it must not import zod.
import { type Severity, severityOf } from '../severity.ts';
import { environmentalMetrics, type Metrics, parseVector } from './vector.ts';

export interface CvssScore {
  vector: string;
  base_score: number;
  temporal_score: number;
  environmental_score: number;
  /** The most specific of the three that the vector states. */
  score: number;
  severity: Severity;
}

type Weights = Record<string, number>;
type LetterOf = (metric: string) => string | undefined;

const ATTACK_VECTOR: Weights = { N: 0.85, A: 0.62, L: 0.55, P: 0.2 };
const COMPLEXITY: Weights = { L: 0.77, H: 0.44 };
const PRIVILEGES: Weights = { N: 0.85, L: 0.62, H: 0.27 };
const PRIVILEGES_ACROSS_SCOPES: Weights = { N: 0.85, L: 0.68, H: 0.5 };
const INTERACTION: Weights = { N: 0.85, R: 0.62 };
const IMPACT: Weights = { H: 0.56, L: 0.22, N: 0 };
const MATURITY: Weights = { H: 1, F: 0.97, P: 0.94, U: 0.91 };
const REMEDIATION: Weights = { U: 1, W: 0.97, T: 0.96, O: 0.95 };
const CONFIDENCE: Weights = { C: 1, R: 0.96, U: 0.92 };
const REQUIREMENT: Weights = { H: 1.5, M: 1, L: 0.5 };

/** A metric that is not defined leaves the score as it is. */
function weigh(weights: Weights, letter: string | undefined): number {
  return weights[letter ?? ''] ?? 1;
}

/** In integers, because 5.0 × 0.92 is a little over 4.6 in floating point. */
function roundUp(score: number): number {
  return Math.ceil(Math.round(score * 100_000) / 10_000) / 10;
}

function combinedImpact(weightOf: (metric: string) => number): number {
  return 1 - (1 - weightOf('C')) * (1 - weightOf('I')) * (1 - weightOf('A'));
}

function withExploitability(impact: number, letterOf: LetterOf): number {
  if (impact <= 0) return 0;
  const changesScope = letterOf('S') === 'C';
  const exploitability =
    8.22 *
    weigh(ATTACK_VECTOR, letterOf('AV')) *
    weigh(COMPLEXITY, letterOf('AC')) *
    weigh(changesScope ? PRIVILEGES_ACROSS_SCOPES : PRIVILEGES, letterOf('PR')) *
    weigh(INTERACTION, letterOf('UI'));
  return roundUp(Math.min((changesScope ? 1.08 : 1) * (impact + exploitability), 10));
}

function baseScore(metrics: Metrics): number {
  const loss = combinedImpact((metric) => weigh(IMPACT, metrics.get(metric)));
  const impact = metrics.get('S') === 'C' ? 7.52 * (loss - 0.029) - 3.25 * (loss - 0.02) ** 15 : 6.42 * loss;
  return withExploitability(impact, (metric) => metrics.get(metric));
}

function modifiedScore(metrics: Metrics): number {
  const letterOf: LetterOf = (metric) => metrics.get(`M${metric}`) ?? metrics.get(metric);
  const loss = Math.min(
    combinedImpact(
      (metric) => weigh(REQUIREMENT, metrics.get(`${metric}R`)) * weigh(IMPACT, letterOf(metric)),
    ),
    0.915,
  );
  const impact =
    letterOf('S') === 'C' ? 7.52 * (loss - 0.029) - 3.25 * (loss * 0.9731 - 0.02) ** 13 : 6.42 * loss;
  return withExploitability(impact, letterOf);
}

function withTemporal(score: number, metrics: Metrics): number {
  return roundUp(
    score *
      weigh(MATURITY, metrics.get('E')) *
      weigh(REMEDIATION, metrics.get('RL')) *
      weigh(CONFIDENCE, metrics.get('RC')),
  );
}

/** Scores a CVSS 3.1 vector in any letter case, or refuses it. */
export function scoreVector(text: string): CvssScore {
  const vector = text.trim().toUpperCase();
  const metrics = parseVector(vector);
  const base_score = baseScore(metrics);
  const temporal_score = withTemporal(base_score, metrics);
  const environmental_score = withTemporal(modifiedScore(metrics), metrics);
  // The environmental formula has other constants, so it can differ even when none of its metrics is set.
  const statesEnvironment = Object.keys(environmentalMetrics).some((metric) => metrics.has(metric));
  const score = statesEnvironment ? environmental_score : temporal_score;
  return { vector, base_score, temporal_score, environmental_score, score, severity: severityOf(score) };
}
