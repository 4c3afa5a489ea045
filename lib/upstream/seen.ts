import { sha256 } from '@noble/hashes/sha2.js';

/** How many fingerprints a checkpoint holds. */
export const KEPT = 2000;
const REMEMBERED = 100_000;

export function fingerprintOf(bytes: Uint8Array): string {
  return btoa(String.fromCharCode(...sha256(bytes).subarray(0, 9)));
}

/** Pages are made to overlap, so that nothing falls between them. This drops what then comes twice. */
export class Seen {
  /** How many different objects this reading has met. */
  count = 0;
  readonly #earlier: Set<string>;
  #isPastOverlap = false;
  #older = new Set<string>();
  #recent = new Set<string>();

  constructor(earlier: string[] = []) {
    this.#earlier = new Set(earlier);
  }

  /** Notes the object, and says whether to hand it on. */
  add(print: string): boolean {
    if (this.#recent.has(print) || this.#older.has(print)) return false;
    if (this.#recent.size === REMEMBERED) [this.#older, this.#recent] = [this.#recent, new Set()];
    this.#recent.add(print);
    this.count++;
    // An old object that follows a new one was sent again on purpose, as when its marking has arrived.
    this.#isPastOverlap ||= !this.#earlier.has(print);
    return this.#isPastOverlap;
  }

  latest(): string[] {
    const met = [...this.#older, ...this.#recent].slice(-KEPT);
    return met.length > 0 ? met : [...this.#earlier];
  }
}
