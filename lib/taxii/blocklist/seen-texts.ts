const FIRST_SLOTS = 1024;
/** 32 MiB of fingerprints. */
const MAX_SLOTS = 4 * 1024 * 1024;
const MAX_LOAD = 0.75;

/** Where a fingerprint is, or belongs. A slot is two numbers, and its second is 0 while it is free. */
function placeOf(slots: Int32Array, first: number, second: number): number {
  const mask = slots.length - 1;
  let at = (first << 1) & mask;
  while (slots[at + 1] !== 0 && (slots[at] !== first || slots[at + 1] !== second)) at = (at + 2) & mask;
  return at;
}

/**
 * Remembers texts by 64-bit fingerprints, in a tenth of the memory of a `Set`. The seeds are random, so a
 * collision cannot be prepared and does not repeat. Once it is full, further texts always count as new.
 */
export class SeenTexts {
  readonly #seeds = crypto.getRandomValues(new Int32Array(2));
  #slots = new Int32Array(2 * FIRST_SLOTS);
  #count = 0;

  /** True if the text is new. */
  add(text: string): boolean {
    let first = this.#seeds[0] as number;
    let second = this.#seeds[1] as number;
    for (let at = 0; at < text.length; at++) {
      const unit = text.charCodeAt(at);
      first = Math.imul(first ^ unit, 0x85ebca6b);
      first ^= first >>> 15;
      second = Math.imul(second ^ unit, 0xc2b2ae35);
      second ^= second >>> 13;
    }
    second ||= 1;
    const at = placeOf(this.#slots, first, second);
    if (this.#slots[at + 1] !== 0) return false;
    if (this.#count === MAX_SLOTS * MAX_LOAD) return true;
    this.#slots[at] = first;
    this.#slots[at + 1] = second;
    if (++this.#count > (this.#slots.length / 2) * MAX_LOAD) this.#grow();
    return true;
  }

  /** Keeps its memory, which a second reading of the same texts needs again. */
  clear(): void {
    this.#slots.fill(0);
    this.#count = 0;
  }

  #grow(): void {
    const old = this.#slots;
    const slots = new Int32Array(2 * old.length);
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      const at = placeOf(slots, old[from] as number, old[from + 1] as number);
      slots[at] = old[from] as number;
      slots[at + 1] = old[from + 1] as number;
    }
    this.#slots = slots;
  }
}
