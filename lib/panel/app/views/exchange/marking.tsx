import type { JSX } from 'preact';
import { describeLevel, TLP_NAMES, UNDEFINED, UNMARKED } from '../../../../taxii/tlp/levels.ts';
import { Badge, type Tone } from '../../ui/status.tsx';

export const TLP_CHOICES = TLP_NAMES.map((name, level) => [name, describeLevel(level)] as const);

/** By level. */
const TONES: Tone[] = ['neutral', 'good', 'warn', 'warn', 'bad'];

export function Marking({ level }: { level: number }): JSX.Element | null {
  if (level === UNMARKED) return null;
  if (level === UNDEFINED) return <Badge tone="warn">Unknown marking</Badge>;
  return <Badge tone={TONES[level]}>{describeLevel(level)}</Badge>;
}
