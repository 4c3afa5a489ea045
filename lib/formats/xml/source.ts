import { Refusal } from '../../core/refusal.ts';

/** Gives the next offset of a string, or Infinity. */
type Finder = (from: number) => number;

/** Remembers its answer, so that asking at rising offsets reads the text only once. */
export function createFinder(text: string, wanted: string): Finder {
  let found = -1;
  return (from) => {
    if (found < from) {
      const index = text.indexOf(wanted, from);
      found = index < 0 ? Infinity : index;
    }
    return found;
  };
}

/** A position in a text. Lines are counted as it advances, so it must never move back. */
export class TextPosition {
  text: string;
  /** Where the current token starts and ends. */
  start = 0;
  end = 0;
  #nextFeed: Finder;
  #nextReturn: Finder;
  #line = 1;
  #lineStart = 0;

  constructor(text: string) {
    this.text = text;
    this.#nextFeed = createFinder(text, '\n');
    this.#nextReturn = createFinder(text, '\r');
  }

  /** Goes on in a text that begins where the current token ends. */
  continueIn(text: string): void {
    this.#lineAt(this.end);
    this.#lineStart -= this.end;
    this.text = text;
    this.start = 0;
    this.end = 0;
    this.#nextFeed = createFinder(text, '\n');
    this.#nextReturn = createFinder(text, '\r');
  }

  match(sticky: RegExp, offset: number): RegExpExecArray | null {
    sticky.lastIndex = offset;
    return sticky.exec(this.text);
  }

  get line(): number {
    return this.#lineAt(this.start);
  }

  #lineAt(offset: number): number {
    for (;;) {
      const from = Math.max(this.#lineStart, 0);
      const lineEnd = Math.min(this.#nextFeed(from), this.#nextReturn(from));
      if (lineEnd >= offset) return this.#line;
      this.#lineStart = lineEnd + (this.text.startsWith('\r\n', lineEnd) ? 2 : 1);
      this.#line++;
    }
  }

  refusal(cause: string, offset = this.start): Refusal {
    const line = this.#lineAt(offset);
    const column = Math.max(offset - this.#lineStart, 0) + 1;
    return new Refusal('invalid', `Invalid XML at line ${line}, column ${column}: ${cause}`);
  }
}
