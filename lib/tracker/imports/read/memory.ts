import { Refusal } from '../../../core/refusal.ts';
import { detached } from '../../../formats/text/window.ts';
import { MAX_RECORDS, tooManyRecords } from '../scanner-report.ts';

/** The shares of the heap that one report may take, and that it may take while another takes more. */
const [MOST_OF_HEAP, SHARED_OF_HEAP] = [1 / 2, 1 / 10];

// What V8 takes, in bytes. A record is also listed and indexed while it is written.
const [RECORD, OBJECT, STRING, SLOT] = [200, 48, 24, 8];
/** A record that is still being read, for each of its characters. */
const UNFINISHED = 8;

const MAX_KNOWN_TEXTS = 65_536;
/** V8 hashes a longer string by its length alone. */
const MAX_HASHED_LENGTH = 16_000;
const WIDE = /[^\0-\xff]/;

/** Holds what is kept of a report: as copies, so that the file's text can be freed, and within a limit. */
export class ReportMemory {
  readonly #heapBytes: number;
  readonly #waitIfHeavy: (() => unknown) | undefined;
  readonly #known = new Map<string, string>();
  #bytes = 0;
  #unfinished = 0;

  /** `waitIfHeavy` is awaited once the report is one of those that must be read one at a time. */
  constructor(heapBytes = Infinity, waitIfHeavy?: () => unknown) {
    this.#heapBytes = heapBytes;
    this.#waitIfHeavy = waitIfHeavy;
  }

  /** Await it before each piece of the file is parsed. */
  async admit(characters: number): Promise<void> {
    this.#unfinished += characters * UNFINISHED;
    if (this.#bytes + this.#unfinished > this.#heapBytes * SHARED_OF_HEAP) await this.#waitIfHeavy?.();
  }

  /** A copy of plain data, in which equal texts are held once. */
  keep<Value>(value: Value): Value {
    const kept = this.#copy(value) as Value;
    this.#bytes += RECORD;
    this.#unfinished = 0;
    const limit = Math.floor((this.#heapBytes * MOST_OF_HEAP) / 2 ** 20);
    if (this.#bytes <= limit * 2 ** 20) return kept;
    throw new Refusal(
      'too_large',
      `The report's results take more than ${limit} MiB, which is half of the server's heap; import it in parts`,
    );
  }

  /** Keeps one of at most `MAX_RECORDS`. */
  add<Item>(records: Item[], record: Item): void {
    if (records.push(this.keep(record)) > MAX_RECORDS) throw tooManyRecords();
  }

  #copy(value: unknown): unknown {
    if (typeof value === 'string') return this.#text(value);
    if (typeof value !== 'object' || value === null) return value;
    this.#bytes += OBJECT;
    if (Array.isArray(value)) {
      this.#bytes += SLOT * value.length;
      return value.map((item) => this.#copy(item));
    }
    const copy: Record<string, unknown> = { ...value };
    for (const key in copy) {
      this.#bytes += SLOT;
      copy[key] = this.#copy(copy[key]);
    }
    return copy;
  }

  #text(text: string): string {
    const isLong = text.length > MAX_HASHED_LENGTH;
    const key = isLong ? detached(text.slice(0, 500) + text.slice(-500)) : text;
    const known = this.#known.get(key);
    if (known === text) return known;
    const copy = detached(text);
    if (this.#known.size === MAX_KNOWN_TEXTS) this.#known.clear();
    this.#known.set(isLong ? key : copy, copy);
    this.#bytes += STRING + copy.length * (WIDE.test(copy) ? 2 : 1);
    return copy;
  }
}
