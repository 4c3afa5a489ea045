import type { JSX } from 'preact';
import { useId, useState } from 'preact/hooks';
import { type CvssScore, scoreVector } from '../../../../tracker/findings/cvss/score.ts';
import {
  baseMetrics,
  environmentalMetrics,
  parseVector,
  temporalMetrics,
  VECTOR_PREFIX,
} from '../../../../tracker/findings/cvss/vector.ts';
import { describeFailure } from '../../ui/failure-text.ts';
import { SelectField, TextField } from '../../ui/fields.tsx';
import { Facts } from '../../ui/layout.tsx';
import { Word } from '../../ui/status.tsx';

const LEVELS = { N: 'None', L: 'Low', M: 'Medium', H: 'High', X: 'Not defined' };

/** Each metric's name, and the words for its letters that are not plain levels. */
const WORDS: Record<string, [string, Record<string, string>?]> = {
  AV: ['Attack vector', { N: 'Network', A: 'Adjacent', L: 'Local', P: 'Physical' }],
  AC: ['Attack complexity'],
  PR: ['Privileges required'],
  UI: ['User interaction', { R: 'Required' }],
  S: ['Scope', { U: 'Unchanged', C: 'Changed' }],
  C: ['Confidentiality'],
  I: ['Integrity'],
  A: ['Availability'],
  E: ['Exploit code maturity', { F: 'Functional', P: 'Proof of concept', U: 'Unproven' }],
  RL: ['Remediation level', { U: 'Unavailable', W: 'Workaround', T: 'Temporary fix', O: 'Official fix' }],
  RC: ['Report confidence', { C: 'Confirmed', R: 'Reasonable', U: 'Unknown' }],
  CR: ['Confidentiality requirement'],
  IR: ['Integrity requirement'],
  AR: ['Availability requirement'],
};

const ORDER = Object.keys({ ...baseMetrics, ...temporalMetrics, ...environmentalMetrics });
const NO_IMPACT = `${VECTOR_PREFIX}AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:N`;

function describe(metric: string, letters: string): { label: string; choices: [string, string][] } {
  const [name = '', own] = WORDS[metric.replace(/^M/, '')] ?? [];
  const words: Record<string, string> = { ...LEVELS, ...own };
  return {
    label: metric.startsWith('M') ? `Modified ${name.toLowerCase()}` : name,
    choices: [...letters].map((letter) => [letter, words[letter] ?? letter]),
  };
}

export function tryScoring(vector: string): { score?: CvssScore; problem?: string } {
  try {
    return vector.trim() ? { score: scoreVector(vector) } : {};
  } catch (error) {
    return { problem: `This ${describeFailure(error)}` };
  }
}

export function CvssCalculator({
  vector,
  onChange,
}: {
  vector: string;
  onChange(vector: string): void;
}): JSX.Element {
  const id = useId();
  const [startsOpen] = useState(!vector);
  const { score, problem } = tryScoring(vector);
  const chosen = score && parseVector(score.vector);

  function choose(metric: string, letter: string): void {
    const next = new Map(chosen ?? parseVector(NO_IMPACT)).set(metric, letter);
    const defined = ORDER.filter((each) => (next.get(each) ?? 'X') !== 'X');
    onChange(VECTOR_PREFIX + defined.map((each) => `${each}:${next.get(each)}`).join('/'));
  }

  const selects = (title: string, metrics: Record<string, string>): JSX.Element => (
    <details>
      <summary>{title}</summary>
      <div class="finding-metrics">
        {Object.entries(metrics).map(([metric, letters]) => (
          <SelectField
            key={metric}
            {...describe(metric, letters)}
            chosen={chosen?.get(metric) ?? 'X'}
            onChoose={(letter) => choose(metric, letter)}
          />
        ))}
      </div>
    </details>
  );

  return (
    <section class="card stack">
      <TextField
        label="CVSS vector"
        class="mono"
        placeholder="Paste a CVSS 3.1 vector, or choose below"
        value={vector}
        aria-invalid={Boolean(problem)}
        hint={problem && <span class="finding-problem">{problem}</span>}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      <div aria-live="polite" hidden={!score}>
        {score && (
          <Facts
            facts={[
              [
                'Score',
                <>
                  <strong>{score.score.toFixed(1)}</strong> <Word value={score.severity} />
                </>,
              ],
              ['Base', score.base_score.toFixed(1)],
              ['Temporal', score.temporal_score.toFixed(1)],
              [
                'Environmental',
                Object.keys(environmentalMetrics).some((metric) => chosen?.has(metric)) &&
                  score.environmental_score.toFixed(1),
              ],
            ]}
          />
        )}
      </div>
      <details open={startsOpen}>
        <summary>Base metrics</summary>
        <div class="finding-metrics finding-base">
          {Object.entries(baseMetrics).map(([metric, letters]) => {
            const { label, choices } = describe(metric, letters);
            return (
              <fieldset key={metric}>
                <legend>{label}</legend>
                {choices.map(([letter, word]) => (
                  <label key={letter}>
                    <input
                      type="radio"
                      name={`${id}-${metric}`}
                      checked={chosen?.get(metric) === letter}
                      onChange={() => choose(metric, letter)}
                    />
                    {word}
                  </label>
                ))}
              </fieldset>
            );
          })}
        </div>
      </details>
      {selects('Temporal metrics', temporalMetrics)}
      {selects('Environmental metrics', environmentalMetrics)}
    </section>
  );
}
