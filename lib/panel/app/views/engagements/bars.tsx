import type { ComponentChildren, JSX } from 'preact';
import { formatCount } from '../../ui/format.ts';
import { Meter, type Tone } from '../../ui/status.tsx';

interface Bar {
  label: string;
  count: number | string;
  tone?: Tone;
  href?: string;
  /** Shown after the count. */
  aside?: ComponentChildren;
}

const MIN_SHARE = 0.02;

/** A bar chart, drawn to the scale of `whole` or else of its longest bar. */
export function Bars({ bars, whole }: { bars: Bar[]; whole?: number }): JSX.Element {
  const scale = whole ?? Math.max(...bars.map(({ count }) => Number(count)));
  return (
    <ul class={`overview-bars ${bars.some(({ aside }) => aside) ? 'with-asides' : ''}`}>
      {bars.map(({ label, count, tone, href, aside }) => (
        <li key={label}>
          {href ? <a href={href}>{label}</a> : <span>{label}</span>}
          <Meter
            share={Number(count) && Math.max(Number(count) / scale, MIN_SHARE)}
            label={label}
            tone={tone}
          />
          <strong>{formatCount(count)}</strong>
          {aside && <small>{aside}</small>}
        </li>
      ))}
    </ul>
  );
}
