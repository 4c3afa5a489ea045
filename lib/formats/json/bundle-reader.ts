import { CLOSE_LIST, type JsonBounds, type JsonListener, JsonScanner, OPEN_LIST } from './byte-scanner.ts';

/** The most that is held of one object. A bundle can be of any size. */
export const MAX_OBJECT_BYTES = 512 * 1024 * 1024;
const MAX_MEMBER_BYTES = 4096;
const KEPT_MEMBERS = ['type', 'more', 'next'];

const BUNDLE = 0;
const MEMBER = 1;
const OBJECT = 2;

export function concatenate(parts: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

/** Splits a STIX bundle, a TAXII envelope or a bare list into the bytes of its objects, as it streams past. */
export class BundleReader implements JsonListener {
  /** The bundle's own `type`, `more` and `next`, once it has been read. */
  readonly members = new Map<string, unknown>();
  readonly #what: string;
  readonly #maxObjectBytes: number;
  /** The chunks that are still needed, and the offsets at which they start and end. */
  readonly #chunks: Uint8Array[] = [];
  #heldFrom = 0;
  #heldTo = 0;
  #doneTo = 0;
  #key: string | undefined;
  #hasObjects = false;
  #hasOtherKeys = false;
  #objects: Uint8Array[] = [];

  /** `what` names the document in errors. */
  constructor(what: string, maxObjectBytes: number = MAX_OBJECT_BYTES) {
    this.#what = what;
    this.#maxObjectBytes = maxObjectBytes;
  }

  /** Yields the objects that each chunk completes. */
  async *read(chunks: AsyncIterable<Uint8Array>, bounds?: JsonBounds): AsyncGenerator<Uint8Array[]> {
    const scanner = new JsonScanner(this.#what, this, bounds);
    for await (const chunk of chunks) {
      this.#chunks.push(chunk);
      this.#heldTo += chunk.length;
      scanner.write(chunk);
      while (this.#heldFrom + (this.#chunks[0]?.length ?? Number.POSITIVE_INFINITY) <= this.#doneTo)
        this.#heldFrom += this.#chunks.shift()?.length ?? 0;
      if (this.#heldTo - this.#doneTo > this.#maxObjectBytes)
        throw new Error(`${this.#what} holds an object of more than ${this.#maxObjectBytes} bytes`);
      if (this.#objects.length > 0) yield this.#objects;
      this.#objects = [];
    }
    scanner.end();
  }

  key(depth: number, start: number, end: number): void {
    if (depth === MEMBER) this.#key = String(this.#parse(start, end));
    else if (depth === OBJECT && this.#key === 'objects') this.#refuse('its "objects" is not a list');
  }

  value(depth: number, start: number, end: number): void {
    // Only a bare list has values and no key, and its objects lie one level higher.
    if (depth > (this.#key === undefined ? MEMBER : OBJECT)) return;
    if (depth === BUNDLE) this.#endBundle(start, end);
    else if (this.#key === undefined) this.#objects.push(this.#slice(start, end));
    else if (depth === MEMBER) this.#endMember(this.#key, start, end);
    else if (this.#key === 'objects') this.#objects.push(this.#slice(start, end));
    this.#doneTo = end;
  }

  #endMember(key: string, start: number, end: number): void {
    if (key === 'objects') {
      // If its first bytes have been dropped, it had items, and so it is a list.
      const isList = start < this.#heldFrom || this.#slice(start, start + 1)[0] === OPEN_LIST;
      // Some servers write an empty list as null.
      if (!isList && this.#parse(start, end) !== null) this.#refuse('its "objects" is not a list');
      this.#hasObjects = true;
    } else if (KEPT_MEMBERS.includes(key)) {
      this.members.set(key, this.#parse(start, end));
    } else {
      this.#hasOtherKeys = true;
    }
  }

  #endBundle(start: number, end: number): void {
    const isList = this.#key === undefined && this.#slice(end - 1, end)[0] === CLOSE_LIST;
    if (isList || this.#hasObjects || this.members.get('type') === 'bundle') return;
    if (this.members.has('more') && !this.members.has('type')) return;
    if (this.members.has('type')) this.#refuse('it is a single object');
    const isEmptyEnvelope = this.#key !== undefined || JSON.stringify(this.#parse(start, end)) === '{}';
    if (this.#hasOtherKeys || !isEmptyEnvelope) this.#refuse('it has no "objects"');
  }

  #parse(start: number, end: number): unknown {
    if (start < this.#heldFrom || end - start > MAX_MEMBER_BYTES) return undefined;
    return JSON.parse(new TextDecoder().decode(this.#slice(start, end)));
  }

  #slice(start: number, end: number): Uint8Array {
    const parts: Uint8Array[] = [];
    let offset = this.#heldFrom;
    for (const chunk of this.#chunks) {
      if (offset < end && offset + chunk.length > start)
        parts.push(chunk.subarray(Math.max(0, start - offset), end - offset));
      offset += chunk.length;
    }
    return parts.length === 1 ? (parts[0] as Uint8Array) : concatenate(parts);
  }

  #refuse(reason: string): never {
    throw new Error(`${this.#what} is not a STIX bundle such as {"objects": [...]}: ${reason}`);
  }
}

/** The objects with `separator` between them, inside `before` and `after`. */
export function joinObjects(
  before: string,
  objects: Uint8Array[],
  separator: string,
  after = '',
): Uint8Array<ArrayBuffer> {
  const encoder = new TextEncoder();
  const between = encoder.encode(separator);
  const parts = objects.flatMap((object, at) => (at === 0 ? [object] : [between, object]));
  return concatenate([encoder.encode(before), ...parts, encoder.encode(after)]);
}
