import type { CvssVersion } from './versions.ts';

/** Each metric with its values, between spaces. An optional metric's first value means "not defined". */
export type MetricGroup = Record<string, string>;

/** In the order of the specification. CVSS 4.0 calls its temporal group "threat". */
export type MetricGroups = Record<'base' | 'temporal' | 'environmental' | 'supplemental', MetricGroup>;

function modified(base: MetricGroup): MetricGroup {
  return Object.fromEntries(Object.entries(base).map(([metric, values]) => [`M${metric}`, `X ${values}`]));
}

function alike(metrics: string, values: string): MetricGroup {
  return Object.fromEntries(metrics.split(' ').map((metric) => [metric, values]));
}

const REQUIREMENTS = alike('CR IR AR', 'X H M L');
const BASE_3 = { AV: 'N A L P', AC: 'L H', PR: 'N L H', UI: 'N R', S: 'U C', ...alike('C I A', 'H L N') };
const BASE_4 = {
  ...{ AV: 'N A L P', AC: 'L H', AT: 'N P', PR: 'N L H', UI: 'N P A' },
  ...alike('VC VI VA SC SI SA', 'H L N'),
};

const VERSION_3: MetricGroups = {
  base: BASE_3,
  temporal: { E: 'X H F P U', RL: 'X U W T O', RC: 'X C R U' },
  environmental: { ...REQUIREMENTS, ...modified(BASE_3) },
  supplemental: {},
};

export const metricGroups: Record<CvssVersion, MetricGroups> = {
  '4.0': {
    base: BASE_4,
    temporal: { E: 'X A P U' },
    environmental: { ...REQUIREMENTS, ...modified(BASE_4), ...alike('MSI MSA', 'X S H L N') },
    supplemental: {
      S: 'X N P',
      AU: 'X N Y',
      R: 'X A U I',
      V: 'X D C',
      RE: 'X L M H',
      U: 'X Clear Green Amber Red',
    },
  },
  '3.1': VERSION_3,
  '3.0': VERSION_3,
  '2.0': {
    base: { AV: 'N A L', AC: 'L M H', Au: 'N S M', ...alike('C I A', 'C P N') },
    temporal: { E: 'ND H F POC U', RL: 'ND U W TF OF', RC: 'ND C UR UC' },
    environmental: { CDP: 'ND N L LM MH H', TD: 'ND N L M H', ...alike('CR IR AR', 'ND H M L') },
    supplemental: {},
  },
};

export function allMetrics(version: CvssVersion): MetricGroup {
  return Object.assign({}, ...Object.values(metricGroups[version]));
}
