/** The part of a long text that is being read. A slice of `text` keeps all of it in memory. */
export class TextWindow {
  text = '';
  /** Nothing follows `text`. Until then it never ends between a carriage return and a line feed. */
  isLast = false;
  readonly #pieces: AsyncIterator<string> | undefined;
  #heldBack = '';

  /** A string is all there from the start. */
  constructor(source: string | AsyncIterable<string>) {
    if (typeof source !== 'string') this.#pieces = source[Symbol.asyncIterator]();
    else [this.text, this.isLast] = [source, true];
  }

  /** Drops what is before `offset`, and reads on. What is kept at least doubles, so searching it again is cheap. */
  async slide(offset: number): Promise<void> {
    const kept = this.text.slice(offset);
    const parts = [kept, this.#heldBack];
    for (let added = 0; added <= kept.length && !this.isLast; ) {
      const next = await this.#pieces?.next();
      if (!next || next.done) this.isLast = true;
      else {
        parts.push(next.value);
        added += next.value.length;
      }
    }
    const text = parts.join('');
    this.#heldBack = !this.isLast && text.endsWith('\r') ? '\r' : '';
    this.text = this.#heldBack ? text.slice(0, -1) : text;
  }

  async close(): Promise<void> {
    await this.#pieces?.return?.();
  }
}

/** A copy that keeps no larger text in memory, and takes one byte for each character if it can. */
export function detached(text: string): string {
  return JSON.parse(JSON.stringify(text));
}
