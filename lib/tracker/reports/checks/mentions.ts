import type { Span } from '../text/span.ts';
import type { Passage } from './passages.ts';
import type { PrintedText } from './printed-texts.ts';
import { keyOf, type Place, type Problem } from './problem.ts';

type Group = Problem & Required<Pick<Problem, 'count' | 'lines'>>;

/** Gathers what is found in the text, and makes one problem of all mentions of a subject. */
export class Mentions {
  readonly #kind: Problem['kind'];
  readonly #groups = new Map<string, Group>();
  /** Of the groups that have several places. */
  readonly #placeKeys = new Map<Group, Set<string>>();

  constructor(kind: Problem['kind']) {
    this.#kind = kind;
  }

  add(subject: string, message: string, passage: Passage, span: Span): void {
    const { place, reading } = passage;
    const line = `${place.name} ${passage.basisOf(span)}`;
    const secret = this.#kind === 'secret' ? reading.text.slice(span.start, span.end) : undefined;
    const group = this.#groups.get(subject);
    if (!group) {
      // There may be 200,000 groups, and a list that starts with its first item takes the least memory.
      const first = {
        places: [place] as Problem['places'],
        lines: [line],
        secrets: secret ? [secret] : undefined,
      };
      const quote = passage.quote(span);
      this.#groups.set(subject, { kind: this.#kind, message, quote, count: 1, basis: [subject], ...first });
      return;
    }
    group.count++;
    if (group.lines.at(-1) !== line) group.lines.push(line);
    if (secret) group.secrets?.push(secret);
    if (keyOf(group.places.at(-1) as Place) === keyOf(place)) return;
    const known = this.#placeKeys.get(group) ?? new Set(group.places.map(keyOf));
    if (!known.has(keyOf(place))) group.places.push(place);
    this.#placeKeys.set(group, known.add(keyOf(place)));
  }

  problems(): Problem[] {
    return [...this.#groups.values()];
  }
}

/** Awaited between the mentions of a long text, so that other requests are served. */
export type Pause = () => Promise<void> | undefined;

/** Sees each passage once and does not keep it, since a report may have hundreds of thousands. */
export interface TextCheck {
  read(passage: Passage, text: PrintedText): Promise<void> | void;
  problems(): Promise<Problem[]> | Problem[];
}
