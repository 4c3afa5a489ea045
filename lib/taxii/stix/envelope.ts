import { quote, Refusal } from '../../core/refusal.ts';
import { createYielder } from '../../core/time-slices.ts';
import { type JsonListener, JsonScanner, OPEN_LIST, OPEN_OBJECT } from '../../formats/json/byte-scanner.ts';
import type { JsonObject } from '../../formats/json/object.ts';
import { toUtf8 } from '../../formats/text/encoding.ts';
import { definedLevel, type ObjectMarkings, readMarkings } from '../tlp/markings.ts';
import { packValues } from '../values/columns.ts';
import { keepMembers, parseSpan, spells } from './raw-object.ts';
import { checkObject, describeInvalid, type ObjectIdentity, type ValidationOptions } from './validation.ts';

/** Each invalid object is listed in a status, so a body of junk is refused instead. */
export const MAX_INVALID_OBJECTS = 100_000;
/** The memory that parsing takes depends on the number of values, not of bytes. */
export const MAX_VALUES_PER_OBJECT = 500_000;

const SLICE_BYTES = 64 * 1024;
const WHAT = 'The request body';
const SHAPE = 'send an envelope or a bundle, such as {"objects": [...]}';
const KEYS_OF_EMPTY_ENVELOPE = /^(?:more|next|type|id|spec_version|x_.*)$/s;
/** A longer key or type on an envelope cannot be a known one, so it is not decoded. */
const MAX_NAME_BYTES = 2048;

export interface ValidEntry extends ObjectIdentity, ObjectMarkings {
  valid: true;
  /** For a marking definition, the TLP level that it gives. */
  defines: number | undefined;
  /** The object as UTF-8 JSON, without `id`, `type`, `spec_version` and the blanks between tokens. */
  body: Uint8Array;
  packedValues: string;
}

interface InvalidEntry {
  valid: false;
  /** The id and version as far as they can be read, cut to a storable length. The id may be empty. */
  id: string;
  versionText: string;
  reason: string;
}

export type EnvelopeEntry = ValidEntry | InvalidEntry;

const ENVELOPE = 0;
const ENVELOPE_MEMBER = 1;
const OBJECT = 2;
const OBJECT_MEMBER = 3;

class EnvelopeSplitter implements JsonListener {
  readonly entries: EnvelopeEntry[] = [];
  readonly #bytes: Uint8Array;
  readonly #options: ValidationOptions;
  #invalidCount = 0;

  #envelopeKey = '';
  #hasObjects = false;
  /** Why this is not an envelope. It is reported only if there is no `objects`. */
  #notEnvelopeReason: string | undefined;

  // The object being read.
  #values = 0;
  #keptMembers: number[] = [];
  #keptKeyStart: number | undefined;

  constructor(bytes: Uint8Array, options: ValidationOptions) {
    this.#bytes = bytes;
    this.#options = options;
  }

  key(depth: number, start: number, end: number): void {
    if (depth === ENVELOPE_MEMBER) {
      this.#envelopeKey = String(this.#nameAt(start, end));
    } else if (depth === OBJECT_MEMBER && this.#envelopeKey === 'objects') {
      const bytes = this.#bytes;
      const hasColumn =
        spells(bytes, start, end, 'id') ||
        spells(bytes, start, end, 'type') ||
        spells(bytes, start, end, 'spec_version');
      this.#keptKeyStart = hasColumn ? undefined : start;
    }
  }

  value(depth: number, start: number, end: number, hasBlanks: boolean): void {
    if (depth === ENVELOPE) this.#endEnvelope(start);
    else if (depth === ENVELOPE_MEMBER) this.#endEnvelopeMember(start, end);
    else if (this.#envelopeKey !== 'objects') return;
    else if (depth === OBJECT) this.#endObject(start, end, hasBlanks);
    else if (
      ++this.#values <= MAX_VALUES_PER_OBJECT &&
      depth === OBJECT_MEMBER &&
      this.#keptKeyStart !== undefined
    )
      this.#keptMembers.push(this.#keptKeyStart, end);
  }

  #nameAt(start: number, end: number): unknown {
    return end - start > MAX_NAME_BYTES ? '…' : parseSpan(this.#bytes, start, end);
  }

  #endEnvelope(start: number): void {
    if (this.#bytes[start] !== OPEN_OBJECT) {
      const kind = this.#bytes[start] === OPEN_LIST ? 'a list' : 'a single value';
      throw new Refusal('invalid', `${WHAT} is ${kind}; ${SHAPE}`);
    }
    if (!this.#hasObjects && this.#notEnvelopeReason)
      throw new Refusal('invalid', `${WHAT} ${this.#notEnvelopeReason}; ${SHAPE}`);
  }

  #endEnvelopeMember(start: number, end: number): void {
    const key = this.#envelopeKey;
    if (key === 'objects') {
      if (this.#bytes[start] !== OPEN_LIST)
        throw new Refusal('invalid', `${WHAT} has an "objects" that is not a list; ${SHAPE}`);
      if (this.#hasObjects) throw new Refusal('invalid', `${WHAT} has "objects" twice; join the lists`);
      this.#hasObjects = true;
    } else if (key === 'type' && this.#nameAt(start, end) !== 'bundle') {
      this.#notEnvelopeReason = 'is a single object';
    } else if (!KEYS_OF_EMPTY_ENVELOPE.test(key)) {
      this.#notEnvelopeReason ??= `has ${quote(key)} but no "objects"`;
    }
  }

  #endObject(start: number, end: number, hasBlanks: boolean): void {
    const isTooLarge = this.#values > MAX_VALUES_PER_OBJECT;
    const object = isTooLarge ? undefined : parseSpan(this.#bytes, start, end);
    const result = isTooLarge
      ? `it holds more than ${MAX_VALUES_PER_OBJECT} values`
      : checkObject(object, this.#options);
    if (typeof result === 'string') {
      this.#addInvalid(object, result);
    } else {
      const { id, type, specVersion, specVersionImplied, version, versionText } = result;
      const body = keepMembers(this.#bytes, start, this.#keptMembers, hasBlanks);
      const { standardLevel, otherMarkings } = readMarkings(object as JsonObject);
      this.entries.push({
        valid: true,
        standardLevel,
        otherMarkings,
        defines: type === 'marking-definition' ? definedLevel(object as JsonObject) : undefined,
        id,
        type,
        specVersion,
        specVersionImplied,
        version,
        versionText,
        body,
        packedValues: packValues(type, object as JsonObject),
      });
    }
    this.#values = 0;
    this.#keptMembers = [];
  }

  #addInvalid(object: unknown, problem: string): void {
    if (++this.#invalidCount > MAX_INVALID_OBJECTS) {
      const first = this.entries.find((entry) => !entry.valid);
      throw new Refusal(
        'unprocessable',
        `${WHAT} holds more than ${MAX_INVALID_OBJECTS} invalid objects. The first is ${first?.reason}`,
      );
    }
    this.entries.push({
      valid: false,
      ...describeInvalid(object),
      reason: `objects[${this.entries.length}]: ${problem}`,
    });
  }
}

/**
 * Splits a TAXII envelope or STIX bundle into its objects, in order, and validates each.
 * It overwrites `input`, of which the bodies are views, so that a large body is held only once.
 */
export async function readEnvelope(
  input: Uint8Array,
  options: ValidationOptions,
  charset?: string,
): Promise<EnvelopeEntry[]> {
  const utf8 = toUtf8(input, WHAT, charset);
  // A subclass such as Node's Buffer makes its views much more slowly.
  const bytes = new Uint8Array(utf8.buffer, utf8.byteOffset, utf8.length);
  const splitter = new EnvelopeSplitter(bytes, options);
  const scanner = new JsonScanner(WHAT, splitter);
  const yieldIfDue = createYielder();
  for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
    scanner.write(bytes.subarray(at, at + SLICE_BYTES));
    await yieldIfDue();
  }
  scanner.end();
  return splitter.entries;
}
