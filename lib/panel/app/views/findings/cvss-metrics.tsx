import type { JSX } from 'preact';
import { useId } from 'preact/hooks';
import type { MetricGroup } from '../../../../tracker/findings/cvss/metrics.ts';
import type { Metrics } from '../../../../tracker/findings/cvss/vector.ts';
import type { CvssVersion } from '../../../../tracker/findings/cvss/versions.ts';
import { SelectField } from '../../ui/fields.tsx';
import { describeMetric } from './cvss-words.ts';

interface GroupProps {
  version: CvssVersion;
  group: MetricGroup;
  chosen: Metrics | undefined;
  onChoose(metric: string, value: string): void;
}

function Choices({ version, group, chosen, onChoose }: GroupProps): JSX.Element {
  const id = useId();
  return (
    <div class="finding-metrics finding-base">
      {Object.entries(group).map(([metric, values]) => {
        const { label, choices } = describeMetric(version, metric, values);
        return (
          <fieldset key={`${version} ${metric}`}>
            <legend>{label}</legend>
            {choices.map(([value, word]) => (
              <label key={value}>
                <input
                  type="radio"
                  name={`${id}-${metric}`}
                  checked={chosen?.get(metric) === value}
                  onChange={() => onChoose(metric, value)}
                />
                {word}
              </label>
            ))}
          </fieldset>
        );
      })}
    </div>
  );
}

/** CVSS 4.0's impacts, with the vulnerable system beside the subsequent ones. */
const PAIRED = ['VC', 'SC', 'VI', 'SI', 'VA', 'SA'];

export function BaseMetrics({ group, ...shared }: GroupProps): JSX.Element {
  const entries = Object.entries(group);
  const paired = PAIRED.flatMap((wanted) => entries.filter(([metric]) => metric === wanted));
  return (
    <>
      <Choices {...shared} group={Object.fromEntries(entries.filter((entry) => !paired.includes(entry)))} />
      {paired.length > 0 && <Choices {...shared} group={Object.fromEntries(paired)} />}
    </>
  );
}

export function OptionalMetrics({
  title,
  version,
  group,
  chosen,
  onChoose,
}: GroupProps & { title: string }): JSX.Element {
  return (
    <details>
      <summary>{title}</summary>
      <div class="finding-metrics">
        {Object.entries(group).map(([metric, values]) => (
          <SelectField
            key={`${version} ${metric}`}
            {...describeMetric(version, metric, values)}
            chosen={chosen?.get(metric) ?? values.split(' ')[0]}
            onChoose={(value) => onChoose(metric, value)}
          />
        ))}
      </div>
    </details>
  );
}
