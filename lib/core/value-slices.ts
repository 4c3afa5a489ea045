// Copying or serializing a large value in one call holds the thread. Its slices can be handled one at a time.

type Container = unknown[] | Record<string, unknown>;

/** A list or object is opened, filled with members and closed. `key` is its name in an object. */
export type Slice =
  | { type: 'open'; key: string; isList: boolean }
  | { type: 'members'; members: Container }
  | { type: 'close' };

/** A few milliseconds of work. */
export const SLICE_WEIGHT = 10_000;
const CHARACTERS_A_VALUE = 64;

function isContainer(value: unknown): value is Container {
  if (typeof value !== 'object' || value === null) return false;
  return Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
}

/** The number of values in it, with long texts and bytes as several. It stops counting beyond `limit`. */
export function weightOf(value: unknown, limit = SLICE_WEIGHT): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return 1 + value.length / CHARACTERS_A_VALUE;
  if (!isContainer(value)) return 1;
  let weight = 1;
  if (Array.isArray(value))
    for (let at = 0; at < value.length && weight <= limit; at++)
      weight += weightOf(value[at], limit - weight);
  else
    for (const key in value) {
      if (weight > limit) break;
      weight += weightOf(value[key], limit - weight);
    }
  return weight;
}

/** The members of a list or object. A heavy one is opened in its turn. */
export function* slicesOf(container: Container): Generator<Slice> {
  const keys = Array.isArray(container) ? undefined : Object.keys(container);
  const values = keys ? Object.values(container) : (container as unknown[]);
  let [from, total] = [0, 0];
  function* upTo(end: number): Generator<Slice> {
    const part = values.slice(from, end);
    const members = keys ? Object.fromEntries(part.map((value, at) => [keys[from + at], value])) : part;
    [from, total] = [end, 0];
    if (part.length > 0) yield { type: 'members', members };
  }
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    const weight = weightOf(value);
    if (total + weight > SLICE_WEIGHT) yield* upTo(at);
    if (weight > SLICE_WEIGHT && isContainer(value)) {
      yield { type: 'open', key: keys?.[at] ?? '', isList: Array.isArray(value) };
      yield* slicesOf(value);
      yield { type: 'close' };
      from = at + 1;
    } else total += weight;
  }
  yield* upTo(values.length);
}

function extend(container: Container, members: Container): void {
  if (Array.isArray(container)) container.push(...(members as unknown[]));
  // Assigning would take a member named `__proto__` for the prototype.
  else Object.defineProperties(container, Object.getOwnPropertyDescriptors<object>(members));
}

/** Puts a value together again from `slicesOf([value])`. */
export class SliceJoiner<Value> {
  readonly #whole: Value[] = [];
  readonly #open: Container[] = [this.#whole];

  add(slice: Slice): void {
    const container = this.#open.at(-1) as Container;
    if (slice.type === 'members') extend(container, slice.members);
    else if (slice.type === 'close') this.#open.pop();
    else {
      const inner = slice.isList ? [] : {};
      extend(container, Array.isArray(container) ? [inner] : { [slice.key]: inner });
      this.#open.push(inner);
    }
  }

  get value(): Value {
    return this.#whole[0] as Value;
  }
}
