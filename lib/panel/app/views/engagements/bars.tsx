import type { JSX } from 'preact';
import { formatCount } from '../../ui/format.ts';
import { Meter, type Tone } from '../../ui/status.tsx';

export interface Bar {
  label: string;
  count: number | string;
  tone?: Tone;
  href?: string;
}

const THINNEST = 0.02;

/** A bar chart, drawn to the scale of `whole` or else of its longest bar. */
export function Bars({ bars, whole }: { bars: Bar[]; whole?: number }): JSX.Element {
  const scale = whole ?? Math.max(...bars.map(({ count }) => Number(count)));
  return (
    <ul class="overview-bars">
      {bars.map(({ label, count, tone, href }) => (
        <li key={label}>
          {href ? <a href={href}>{label}</a> : <span>{label}</span>}
          <Meter
            share={Number(count) && Math.max(Number(count) / scale, THINNEST)}
            label={label}
            tone={tone}
          />
          <strong>{formatCount(count)}</strong>
        </li>
      ))}
    </ul>
  );
}
