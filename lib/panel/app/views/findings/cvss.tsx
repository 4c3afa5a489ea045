import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { type MetricGroups, metricGroups } from '../../../../tracker/findings/cvss/metrics.ts';
import { plainVector } from '../../../../tracker/findings/cvss/pasted.ts';
import { type CvssScore, scoreVector } from '../../../../tracker/findings/cvss/score.ts';
import {
  definedMetrics,
  definesAny,
  type Metrics,
  parseVector,
  writeVector,
} from '../../../../tracker/findings/cvss/vector.ts';
import {
  type Cvss,
  type CvssVersion,
  cvssVersions,
  hasMetrics,
  versionOf,
} from '../../../../tracker/findings/cvss/versions.ts';
import { type Severity, severityOf } from '../../../../tracker/findings/severity.ts';
import { describeFailure } from '../../ui/failure-text.ts';
import { SelectField, TextField } from '../../ui/fields.tsx';
import { Facts } from '../../ui/layout.tsx';
import { Word } from '../../ui/status.tsx';
import { BaseMetrics, OptionalMetrics } from './cvss-metrics.tsx';
import './findings.css';

/** The first choice starts from the easiest attack, with no impact. */
function harmless(version: CvssVersion): Metrics {
  const base = Object.keys(metricGroups[version].base);
  return new Map(base.map((metric) => [metric, { AC: 'L', S: 'U' }[metric] ?? 'N']));
}

interface Scoring {
  score?: CvssScore;
  severity?: Severity;
  problem?: string;
  /** The stored score, which a scanner gave without its metrics. */
  stated?: number;
}

export function tryScoring(vector: string, stored?: Cvss): Scoring {
  if (typeof stored?.cvss_score === 'number' && !hasMetrics(vector) && vector === (stored.cvss_vector ?? ''))
    return { stated: stored.cvss_score, severity: severityOf(stored.cvss_score) };
  try {
    const score = vector.trim() ? scoreVector(vector) : undefined;
    return { score, severity: score?.severity };
  } catch (error) {
    return { problem: `This ${describeFailure(error)}` };
  }
}

interface CalculatorProps {
  vector: string;
  stored: Cvss | undefined;
  onChange(vector: string): void;
}

export function CvssCalculator({ vector, stored, onChange }: CalculatorProps): JSX.Element {
  const [isOpen, setOpen] = useState(!hasMetrics(vector));
  // Versions do not convert, so the vector stays until a metric of the picked version is chosen.
  const [picked, setPicked] = useState<{ version: CvssVersion; over: string } | undefined>(undefined);
  const written = versionOf(plainVector(vector));
  const version = (picked?.over === vector ? picked.version : written) ?? '3.1';
  const { score, problem, stated } = tryScoring(vector, stored);
  const parsed = score && parseVector(score.vector);
  const chosen = parsed?.version === version ? parsed.metrics : undefined;
  // Kept by its metrics, which 3.0 and 3.1 share, so that returning to a version brings back what was chosen.
  const earlier = useRef(new Map<MetricGroups, Metrics>()).current;
  if (parsed) earlier.set(metricGroups[parsed.version], parsed.metrics);

  function pick(next: CvssVersion): void {
    const metrics = parsed && parsed.version !== next ? earlier.get(metricGroups[next]) : undefined;
    const known = metrics && writeVector(next, metrics);
    if (known) onChange(known);
    setPicked({ version: next, over: known ?? vector });
    setOpen(true);
  }

  function onChoose(metric: string, value: string): void {
    const next = new Map(chosen ?? harmless(version)).set(metric, value);
    onChange(writeVector(version, definedMetrics(next)));
  }

  const { base, temporal, environmental, supplemental } = metricGroups[version];
  const temporalName = (of: CvssVersion): string => (of === '4.0' ? 'Threat' : 'Temporal');
  const shared = { version, chosen, onChoose };
  const note = stated !== undefined && `The scanner gave the score ${stated.toFixed(1)} without its metrics.`;
  return (
    <section class="card stack">
      <TextField
        label="CVSS vector"
        class="mono"
        placeholder="Paste a CVSS vector, or choose below"
        value={vector}
        aria-invalid={Boolean(problem)}
        hint={problem ? <span class="finding-problem">{problem}</span> : note}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      <div aria-live="polite" hidden={!score}>
        {score && parsed && (
          <Facts
            facts={[
              [
                'Score',
                <>
                  <strong>{score.score.toFixed(1)}</strong> <Word value={score.severity} />{' '}
                  <small>CVSS {parsed.version}</small>
                </>,
              ],
              ['Base', score.base_score.toFixed(1)],
              [temporalName(parsed.version), score.temporal_score.toFixed(1)],
              [
                'Environmental',
                definesAny(parsed.metrics, metricGroups[parsed.version].environmental) &&
                  score.environmental_score.toFixed(1),
              ],
            ]}
          />
        )}
      </div>
      <div class="finding-metrics">
        <SelectField
          label="CVSS version"
          choices={cvssVersions.map((each): [string, string] => [each, each])}
          chosen={version}
          hint={written && written !== version && `Choosing a metric replaces the CVSS ${written} score.`}
          onChoose={(next) => pick(next as CvssVersion)}
        />
      </div>
      <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>Base metrics</summary>
        <BaseMetrics {...shared} group={base} />
      </details>
      <OptionalMetrics {...shared} title={`${temporalName(version)} metrics`} group={temporal} />
      {version !== '2.0' && (
        <OptionalMetrics {...shared} title="Environmental metrics" group={environmental} />
      )}
      {version === '4.0' && (
        <OptionalMetrics
          {...shared}
          title="Supplemental metrics, which leave the score alone"
          group={supplemental}
        />
      )}
    </section>
  );
}
