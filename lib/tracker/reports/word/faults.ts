import { Refusal } from '../../../core/refusal.ts';
import type { Tag } from './tree.ts';

export function faulty(cause: string): Refusal {
  return new Refusal('invalid', `The template ${cause}`);
}

/** `cause` has `%` where the tag goes, as in "the unknown tag %". */
export function faultyTag(
  { typed, place, around }: Pick<Tag, 'typed' | 'place' | 'around'>,
  cause: string,
  advice: string,
): Refusal {
  const shown = typed.length > 80 ? `${typed.slice(0, 80)}…` : typed;
  return faulty(
    `has ${cause.replace('%', () => shown)} in its ${place}, at ${JSON.stringify(around)}; ${advice}`,
  );
}
