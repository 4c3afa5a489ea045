import { quote, Refusal } from '../../../core/refusal.ts';

export const VECTOR_PREFIX = 'CVSS:3.1/';

// Each metric with the letters that it takes. X means "not defined".
export const baseMetrics = {
  AV: 'NALP',
  AC: 'LH',
  PR: 'NLH',
  UI: 'NR',
  S: 'UC',
  C: 'HLN',
  I: 'HLN',
  A: 'HLN',
};
export const temporalMetrics = { E: 'XHFPU', RL: 'XUWTO', RC: 'XCRU' };
export const environmentalMetrics = {
  CR: 'XHML',
  IR: 'XHML',
  AR: 'XHML',
  MAV: 'XNALP',
  MAC: 'XLH',
  MPR: 'XNLH',
  MUI: 'XNR',
  MS: 'XUC',
  MC: 'XHLN',
  MI: 'XHLN',
  MA: 'XHLN',
};

const lettersByMetric = new Map(
  Object.entries({ ...baseMetrics, ...temporalMetrics, ...environmentalMetrics }),
);

/** The letter of each metric that a vector defines. */
export type Metrics = ReadonlyMap<string, string>;

function invalid(problem: string): Refusal {
  return new Refusal('invalid', `is not a CVSS 3.1 vector: ${problem}`);
}

/** Reads a vector in capitals, with its metrics in any order. A refusal's message is worded to follow the field's name. */
export function parseVector(vector: string): Metrics {
  if (!vector.startsWith(VECTOR_PREFIX)) throw invalid(`it must start with ${VECTOR_PREFIX}`);
  const given = new Map<string, string>();
  for (const part of vector.slice(VECTOR_PREFIX.length).split('/')) {
    const [, metric = '', letter = ''] = /^([^:]*):(.*)$/s.exec(part) ?? [];
    const letters = [...(lettersByMetric.get(metric) ?? '')];
    if (letters.length === 0) throw invalid(`${quote(part)} is not a metric with a value, such as AV:N`);
    if (!letters.includes(letter)) {
      throw invalid(`${metric} must be one of ${letters.join(', ')}, not ${quote(letter)}`);
    }
    if (given.has(metric)) throw invalid(`${metric} is given twice`);
    given.set(metric, letter);
  }
  const missing = Object.keys(baseMetrics).filter((metric) => !given.has(metric));
  if (missing.length > 0) throw invalid(`it lacks ${missing.join(', ')}`);
  return new Map([...given].filter(([, letter]) => letter !== 'X'));
}
