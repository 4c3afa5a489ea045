import { quote, Refusal } from '../../core/refusal.ts';
import { MAX_JSON_DEPTH } from './bounds.ts';

export const MAX_NUMBER_LENGTH = 4096;

const USUAL_BOUNDS = { depth: MAX_JSON_DEPTH, numberLength: MAX_NUMBER_LENGTH };

export type JsonBounds = typeof USUAL_BOUNDS;

/** Is called for each key and value once it is complete. Offsets count bytes from the document's start. */
export interface JsonListener {
  /** The span includes the quotes. `depth` is that of the value which follows. */
  key(depth: number, start: number, end: number): void;
  /**
   * The document itself has depth 0. A list or object is reported after its contents.
   * `hasBlanks` says that there is white space between its tokens.
   */
  value(depth: number, start: number, end: number, hasBlanks: boolean): void;
}

type Expected = 'value' | 'value or close' | 'key' | 'key or close' | 'colon' | 'comma or close' | 'end';

export const QUOTE = 0x22;
export const COMMA = 0x2c;
const COLON = 0x3a;
export const OPEN_LIST = 0x5b;
export const BACKSLASH = 0x5c;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
export const SPACE = 0x20;
export const CLOSE_LIST = 0x5d;
const NEWLINE = 0x0a;
const LETTER_U = 0x75;

function byteClass(pattern: RegExp): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) => Number(pattern.test(String.fromCharCode(byte))));
}

const isPlainText = byteClass(/[ !#-[\]-\x7f]/);
const isEscapeLetter = byteClass(/["\\/bfnrtu]/);
const isHexDigit = byteClass(/[\da-f]/i);
const isWordByte = byteClass(/[\w.+-]/);
const isBlank = byteClass(/[ \t\r\n]/);
const WORD = /^(?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)$/;

/** Most of a document is plain ASCII in strings, which is skipped four bytes at a time. */
function skipPlainText(chunk: Uint8Array, view: DataView, from: number): number {
  const { length } = chunk;
  let at = from;
  for (; at + 4 <= length; at += 4) {
    const four = view.getInt32(at, true);
    // A byte's top bit ends up set if it is past ASCII, below a space, a quote or a backslash.
    const flags =
      four | (four - 0x20202020) | ((four ^ 0x22222222) - 0x01010101) | ((four ^ 0x5c5c5c5c) - 0x01010101);
    if (flags & 0x80808080) break;
  }
  while (at < length && isPlainText[chunk[at] as number] === 1) at++;
  return at;
}

/**
 * Checks UTF-8 JSON as strictly as `JSON.parse` and reports the offsets of its parts, without building them.
 * Chunks may be cut anywhere and are not kept, so memory does not grow with the document.
 * It is kept in place of a library because it was measured to be better, and keeps STIX objects' exact bytes.
 */
export class JsonScanner {
  readonly #what: string;
  readonly #listener: JsonListener;
  readonly #bounds: JsonBounds;
  /** The closing bracket and the offset of each list or object that is open. */
  readonly #closers: number[] = [];
  readonly #starts: number[] = [];
  #expected: Expected = 'value';
  #chunkStart = 0;
  #line = 1;
  #lastBlank = -1;

  // The token being read, which may span chunks.
  #tokenStart = 0;
  #word = '';
  #inString = false;
  #pending: 'nothing' | 'escape letter' | 'hex digits' | 'continuation bytes' = 'nothing';
  #pendingCount = 0;
  #lowest = 0x80;
  #highest = 0xbf;

  /** `what` names the document in refusals. */
  constructor(what: string, listener: JsonListener, bounds: JsonBounds = USUAL_BOUNDS) {
    this.#what = what;
    this.#listener = listener;
    this.#bounds = bounds;
  }

  write(chunk: Uint8Array): void {
    const view = new DataView(chunk.buffer, chunk.byteOffset, chunk.length);
    let at = 0;
    while (at < chunk.length) {
      if (this.#inString) {
        at = this.#readString(chunk, view, at);
        continue;
      }
      const byte = chunk[at] as number;
      const offset = this.#chunkStart + at++;
      if (isWordByte[byte]) {
        this.#extendWord(byte, offset);
        continue;
      }
      if (this.#word !== '') this.#endWord(offset);
      if (byte === NEWLINE) this.#line++;
      if (isBlank[byte]) this.#lastBlank = offset;
      else this.#readPunctuation(byte, offset);
    }
    this.#chunkStart += chunk.length;
  }

  end(): void {
    if (this.#word !== '' && this.#closers.length === 0) this.#endWord(this.#chunkStart);
    if (this.#expected !== 'end')
      this.#refuse(`is not valid JSON: it ${this.#chunkStart ? 'ends early' : 'is empty'}`, this.#chunkStart);
  }

  #readPunctuation(byte: number, offset: number): void {
    const expected = this.#expected;
    const wantsValue = expected === 'value' || expected === 'value or close';
    if (byte === QUOTE && (wantsValue || expected === 'key' || expected === 'key or close')) {
      this.#inString = true;
      this.#tokenStart = offset;
    } else if (byte === COLON && expected === 'colon') {
      this.#expected = 'value';
    } else if (byte === COMMA && expected === 'comma or close') {
      this.#expected = this.#closers.at(-1) === CLOSE_OBJECT ? 'key' : 'value';
    } else if ((byte === OPEN_OBJECT || byte === OPEN_LIST) && wantsValue) {
      if (this.#closers.length === this.#bounds.depth)
        this.#refuse(`is nested more than ${this.#bounds.depth} levels deep`, offset);
      this.#closers.push(byte === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_LIST);
      this.#starts.push(offset);
      this.#expected = byte === OPEN_OBJECT ? 'key or close' : 'value or close';
    } else if (
      byte === this.#closers.at(-1) &&
      (expected === 'comma or close' || expected === 'key or close' || expected === 'value or close')
    ) {
      this.#closers.pop();
      this.#endValue(this.#starts.pop() as number, offset + 1);
    } else {
      this.#refuseUnexpected(byte, offset);
    }
  }

  #endValue(start: number, end: number): void {
    const depth = this.#closers.length;
    this.#expected = depth === 0 ? 'end' : 'comma or close';
    this.#listener.value(depth, start, end, this.#lastBlank > start);
  }

  #extendWord(byte: number, offset: number): void {
    if (this.#expected !== 'value' && this.#expected !== 'value or close')
      this.#refuseUnexpected(byte, offset);
    if (this.#word === '') this.#tokenStart = offset;
    else if (this.#word.length === this.#bounds.numberLength)
      this.#refuse(
        `has an unquoted value of more than ${this.#bounds.numberLength} characters`,
        this.#tokenStart,
      );
    this.#word += String.fromCharCode(byte);
  }

  #endWord(end: number): void {
    if (!WORD.test(this.#word))
      this.#refuse(`is not valid JSON: ${quote(this.#word)} is not a value`, this.#tokenStart);
    this.#word = '';
    this.#endValue(this.#tokenStart, end);
  }

  /** Reads up to the closing quote or the chunk's end, and returns where it stopped. */
  #readString(chunk: Uint8Array, view: DataView, from: number): number {
    const { length } = chunk;
    for (let at = from; at < length; at++) {
      if (this.#pending !== 'nothing') {
        this.#readPending(chunk[at] as number, this.#chunkStart + at);
        continue;
      }
      at = skipPlainText(chunk, view, at);
      if (at === length) break;
      const byte = chunk[at] as number;
      if (byte === QUOTE) {
        this.#endString(this.#chunkStart + at + 1);
        return at + 1;
      }
      if (byte === BACKSLASH) this.#pending = 'escape letter';
      else if (byte >= SPACE) this.#startCharacter(byte, this.#chunkStart + at);
      else
        this.#refuse(
          'is not valid JSON: a string holds a raw line break or control character',
          this.#chunkStart + at,
        );
    }
    return length;
  }

  #endString(end: number): void {
    this.#inString = false;
    if (this.#expected === 'key' || this.#expected === 'key or close') {
      this.#expected = 'colon';
      this.#listener.key(this.#closers.length, this.#tokenStart, end);
    } else {
      this.#endValue(this.#tokenStart, end);
    }
  }

  /** The bounds on the second byte rule out overlong forms, surrogates and anything past U+10FFFF. */
  #startCharacter(lead: number, offset: number): void {
    if (lead < 0xc2 || lead > 0xf4) this.#refuseEncoding(offset);
    this.#pending = 'continuation bytes';
    this.#pendingCount = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    this.#lowest = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
    this.#highest = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  }

  #readPending(byte: number, offset: number): void {
    if (this.#pending === 'continuation bytes') {
      if (byte < this.#lowest || byte > this.#highest) this.#refuseEncoding(offset);
      this.#lowest = 0x80;
      this.#highest = 0xbf;
    } else if (!(this.#pending === 'hex digits' ? isHexDigit : isEscapeLetter)[byte]) {
      this.#refuse('is not valid JSON: a string holds a bad backslash escape', offset);
    }
    if (this.#pending === 'escape letter') {
      this.#pending = byte === LETTER_U ? 'hex digits' : 'nothing';
      this.#pendingCount = 4;
    } else if (--this.#pendingCount === 0) {
      this.#pending = 'nothing';
    }
  }

  #refuseUnexpected(byte: number, offset: number): never {
    const closer = quote(String.fromCharCode(this.#closers.at(-1) ?? 0));
    const wanted: Record<Expected, string> = {
      value: 'a value',
      'value or close': `a value or ${closer}`,
      key: 'a quoted key',
      'key or close': `a quoted key or ${closer}`,
      colon: '":"',
      'comma or close': `"," or ${closer}`,
      end: 'the end of the document',
    };
    const found = byte < 0x7f ? quote(String.fromCharCode(byte)) : `byte 0x${byte.toString(16)}`;
    this.#refuse(`is not valid JSON: expected ${wanted[this.#expected]} but found ${found}`, offset);
  }

  #refuseEncoding(offset: number): never {
    this.#refuse('is not valid UTF-8; save it as UTF-8', offset);
  }

  #refuse(problem: string, offset: number): never {
    throw new Refusal('invalid', `${this.#what} ${problem} (line ${this.#line}, byte ${offset + 1})`);
  }
}
