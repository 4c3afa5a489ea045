import type { Span } from '../text/span.ts';
import type { Passage } from './passages.ts';
import { keyOf, type Place, type Problem } from './problem.ts';

interface Group {
  message: string;
  quote: string;
  count: number;
  places: Map<string, Place>;
  lines: Set<string>;
  secrets: string[];
}

/** Gathers what is found in the text, and makes one problem of all mentions of a subject. */
export class Mentions {
  readonly #kind: Problem['kind'];
  readonly #groups = new Map<string, Group>();

  constructor(kind: Problem['kind']) {
    this.#kind = kind;
  }

  add(subject: string, message: string, passage: Passage, span: Span): void {
    const group: Group = this.#groups.get(subject) ?? {
      message,
      quote: passage.quote(span),
      count: 0,
      places: new Map(),
      lines: new Set(),
      secrets: [],
    };
    this.#groups.set(subject, group);
    group.count++;
    group.places.set(keyOf(passage.place), passage.place);
    group.lines.add(`${passage.place.name} ${passage.basisOf(span)}`);
    if (this.#kind === 'secret') group.secrets.push(passage.reading.text.slice(span.start, span.end));
  }

  problems(): Problem[] {
    return Array.from(this.#groups, ([subject, { places, lines, ...shown }]) => ({
      kind: this.#kind,
      ...shown,
      places: [...places.values()] as Problem['places'],
      basis: [subject, ...[...lines].sort()],
    }));
  }
}
