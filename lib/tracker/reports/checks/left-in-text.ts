import { createYielder } from '../../../core/time-slices.ts';
import { findLeftovers } from '../text/leftovers.ts';
import { isWithin } from '../text/span.ts';
import { Mentions } from './mentions.ts';
import type { Passage } from './passages.ts';
import type { Problem } from './problem.ts';

export async function leftoverProblems(passages: Passage[]): Promise<Problem[]> {
  const pause = createYielder();
  const mentions = new Mentions('leftover');
  for (const passage of passages) {
    const { reading, role, place, secrets } = passage;
    if (role === 'inventory') continue;
    for (const span of findLeftovers(reading, role === 'evidence')) {
      if (isWithin(secrets, span.start)) continue;
      // The rest of a long placeholder is left to the quote, which masks secrets.
      const word = reading.text.slice(span.start, span.end).replace(/^(\S+ \S+) .*/, '$1 …');
      mentions.add(`${place.name} ${word}`, `"${word}" is left in the text`, passage, span);
    }
    await pause();
  }
  return mentions.problems();
}

export function secretProblems(passages: Passage[]): Problem[] {
  const mentions = new Mentions('secret');
  for (const passage of passages)
    for (const span of passage.secrets)
      mentions.add(passage.place.name, 'This looks like a key, a token or a password', passage, span);
  return mentions.problems();
}
