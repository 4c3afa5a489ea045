// Each step that finishes the body copies it, and a large one has 100,000,000 characters. So the passages that no
// step reads leave the heap as bytes, and a short element holds their place until the file is compressed.

export const SET_ASIDE = 'set-aside';
/** Until this much has been offered, nothing is set aside. */
const SMALL_LENGTH = 4_000_000;
export const MIN_PASSAGE = 1000;
/** Links, bookmarks and pictures are read again. */
const IS_READ = new RegExp(` w:anchor=|<w:bookmarkStart|<w:drawing|<${SET_ASIDE}`);

export class SetAside {
  /** Of all passages, in characters. */
  length = 0;
  readonly #name = `${SET_ASIDE}-${crypto.randomUUID()}`;
  readonly #passages: Uint8Array[] = [];
  readonly #encoder = new TextEncoder();
  #offered = 0;

  /** Gives the passage back, or the element that stands for it. */
  offer(xml: string): string {
    this.#offered += xml.length;
    if (this.#offered < SMALL_LENGTH || xml.length < MIN_PASSAGE || IS_READ.test(xml)) return xml;
    this.length += xml.length;
    return `<${this.#name} n="${this.#passages.push(this.#encoder.encode(xml)) - 1}"/>`;
  }

  /** A part in pieces, with the passages in their places. */
  restore(part: Uint8Array): Uint8Array[] {
    if (this.length === 0) return [part];
    const texts = new TextDecoder().decode(part).split(new RegExp(`<${this.#name} n="(\\d+)"/>`));
    if (texts.length === 1) return [part];
    return texts.map((text, at) =>
      at % 2 ? (this.#passages[Number(text)] as Uint8Array) : this.#encoder.encode(text),
    );
  }
}
