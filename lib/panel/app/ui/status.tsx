import type { ComponentChildren, JSX } from 'preact';
import { labelOf } from '../../../formats/text/words.ts';

export type Tone =
  'neutral' | 'accent' | 'good' | 'warn' | 'bad' | 'info' | 'low' | 'medium' | 'high' | 'critical';

const WORDS_BY_TONE: Partial<Record<Tone, string[]>> = {
  accent: ['active', 'in_progress', 'running', 'reporting', 'in_review'],
  good: ['in_scope', 'up', 'passed', 'done', 'completed', 'fixed', 'approved', 'accepted'],
  warn: ['filtered', 'accepted_risk', 'partly_fixed', 'proposed'],
  bad: ['out_of_scope', 'failed', 'not_fixed'],
  info: ['info'],
  low: ['low'],
  medium: ['medium'],
  high: ['high'],
  critical: ['critical'],
};

export function Badge({
  tone = 'neutral',
  children,
}: {
  tone?: Tone;
  children: ComponentChildren;
}): JSX.Element {
  return <span class={`badge tone-${tone}`}>{children}</span>;
}

/** A badge for one of the API's enum values, such as a status or severity, in that value's colour. */
export function Word({ value }: { value: string }): JSX.Element {
  const tone = (Object.keys(WORDS_BY_TONE) as Tone[]).find((each) => WORDS_BY_TONE[each]?.includes(value));
  return <Badge tone={tone}>{labelOf(value)}</Badge>;
}

/** A bar filled to `share`, from 0 to 1. */
export function Meter({
  share,
  label,
  tone = 'accent',
}: {
  share: number;
  label: string;
  tone?: Tone;
}): JSX.Element {
  return (
    <progress class={`meter tone-${tone}`} value={Number.isFinite(share) ? share : 0} aria-label={label} />
  );
}

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

/** How long ago or ahead, or the date when that is over a week. */
export function Time({ at }: { at: string }): JSX.Element {
  const date = new Date(at);
  const ahead = date.getTime() - Date.now();
  const [unit, ms] = UNITS.find(([, length]) => Math.abs(ahead) >= length) ?? [];
  const near =
    unit && ms ? new Intl.RelativeTimeFormat('en').format(Math.round(ahead / ms), unit) : 'just now';
  return (
    <time dateTime={at} title={date.toLocaleString()}>
      {Math.abs(ahead) < 7 * 86_400_000 ? near : date.toLocaleDateString(undefined, { dateStyle: 'medium' })}
    </time>
  );
}
