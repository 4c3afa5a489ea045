import { findLeftovers } from '../text/leftovers.ts';
import { isWithin } from '../text/span.ts';
import { Mentions, type Pause, type TextCheck } from './mentions.ts';

export function leftoverCheck(pause: Pause): TextCheck {
  const mentions = new Mentions('leftover');
  return {
    async read(passage) {
      const { reading, role, place, secrets } = passage;
      if (role === 'inventory') return;
      for (const span of findLeftovers(reading, role === 'evidence')) {
        if (isWithin(secrets, span.start)) continue;
        // The rest of a long placeholder is left to the quote, which masks secrets.
        const word = reading.text.slice(span.start, span.end).replace(/^(\S+ \S+) .*/, '$1 …');
        mentions.add(`${place.name} ${word}`, `"${word}" is left in the text`, passage, span);
        await pause();
      }
    },
    problems: () => mentions.problems(),
  };
}

export function secretCheck(pause: Pause): TextCheck {
  const mentions = new Mentions('secret');
  return {
    async read(passage) {
      for (const span of passage.secrets) {
        mentions.add(passage.place.name, 'This looks like a key, a token or a password', passage, span);
        await pause();
      }
    },
    problems: () => mentions.problems(),
  };
}
