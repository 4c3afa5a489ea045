import { quote, Refusal } from '../../../core/refusal.ts';
import { allMetrics, type MetricGroup, metricGroups } from './metrics.ts';
import { plainVector } from './pasted.ts';
import { type CvssVersion, prefixOf, versionOf } from './versions.ts';

/** The value of each metric. */
export type Metrics = ReadonlyMap<string, string>;

export interface Vector {
  version: CvssVersion;
  /** As it is stored. */
  text: string;
  /** Those that are defined. */
  metrics: Metrics;
}

/** Its message is worded to follow the field's name. */
export function notAVector(version: CvssVersion | undefined, problem: string): Refusal {
  return new Refusal('invalid', `is not a CVSS ${version ? `${version} ` : ''}vector: ${problem}`);
}

function spelling(capitals: string, names: string[]): string | undefined {
  return names.find((name) => name.toUpperCase() === capitals);
}

/** In the order of the specification. */
export function writeVector(version: CvssVersion, metrics: Metrics): string {
  const given = Object.keys(allMetrics(version)).filter((metric) => metrics.has(metric));
  return [prefixOf(version), ...given.map((metric) => `${metric}:${metrics.get(metric)}`)].join('/');
}

export function definedMetrics(metrics: Metrics): Metrics {
  return new Map([...metrics].filter(([, value]) => value !== 'X' && value !== 'ND'));
}

export function definesAny(metrics: Metrics, group: MetricGroup): boolean {
  return Object.keys(group).some((metric) => metrics.has(metric));
}

function readMetrics(version: CvssVersion, parts: string[]): Metrics {
  const known = allMetrics(version);
  const given = new Map<string, string>();
  for (const part of parts) {
    const [, name = '', written = ''] = /^([^:]*):(.*)$/s.exec(part) ?? [];
    const metric = spelling(name, Object.keys(known));
    if (!metric) throw notAVector(version, `${quote(part)} is not a metric with a value, such as AV:N`);
    const values = known[metric]?.split(' ') ?? [];
    const value = spelling(written, values);
    if (!value)
      throw notAVector(version, `${metric} must be one of ${values.join(', ')}, not ${quote(written)}`);
    if (given.has(metric)) throw notAVector(version, `${metric} is given twice`);
    given.set(metric, value);
  }
  const missing = Object.keys(metricGroups[version].base).filter((metric) => !given.has(metric));
  if (missing.length > 0) throw notAVector(version, `it lacks ${missing.join(', ')}`);
  return given;
}

/** The calculator would pass over what it does not know, so every vector is checked here first. */
export function parseVector(written: string): Vector {
  const capitals = plainVector(written);
  const version = versionOf(capitals);
  if (!version) throw notAVector(version, 'it must start with CVSS:3.1/, CVSS:4.0/, CVSS:3.0/ or CVSS:2.0/');
  if (capitals.endsWith('/')) throw notAVector(version, 'it ends with "/", so it may have been cut short');
  const given = readMetrics(version, capitals.split('/').slice(1));
  // Only CVSS 3 allows any order, so other tools would refuse the rest as they were typed.
  const text = version.startsWith('3') ? capitals : writeVector(version, given);
  return { version, text, metrics: definedMetrics(given) };
}

export function withoutEnvironment(vector: string): string {
  const version = versionOf(vector);
  if (!version) return vector;
  return vector
    .split('/')
    .filter((part) => !Object.hasOwn(metricGroups[version].environmental, part.split(':')[0] ?? ''))
    .join('/');
}
