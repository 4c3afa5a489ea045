import { quote } from '../../core/refusal.ts';
import { toInstant } from '../../formats/text/timestamp.ts';

export class PatternError extends Error {
  override readonly name = 'PatternError';
  /** Counted in characters from 1. */
  readonly position: number;

  constructor(problem: string, offset: number) {
    super(`${problem} at character ${offset + 1}`);
    this.position = offset + 1;
  }
}

export type LiteralKind = 'string' | 'integer' | 'float' | 'boolean' | 'timestamp' | 'hex' | 'binary';
export type TokenKind = Exclude<LiteralKind, 'boolean'> | 'word' | 'symbol' | 'end';

const BLANKS = /[\s\u0085]+|\/\/[^\r\n]*/y;
const WORD = /[A-Za-z_][\w-]*/y;
const NUMBER = /[+-]?(?:\d*\.\d+|0|[1-9]\d*)/y;
const SYMBOL = /==|!=|<>|<=|>=|[=<>:.,()[\]*]/y;
const STRING_STOP = /['\\]/g;
const TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z$/;

export function isTimestamp(text: string): boolean {
  return TIMESTAMP.test(text) && toInstant(text) !== undefined;
}

const prefixedLiterals = new Map<string, { kind: TokenKind; rule: string; fits(text: string): boolean }>([
  ['t', { kind: 'timestamp', rule: 'a real timestamp in UTC', fits: isTimestamp }],
  [
    'h',
    {
      kind: 'hex',
      rule: 'pairs of hex digits',
      fits: (text) => text.length % 2 === 0 && /^[\da-f]*$/i.test(text),
    },
  ],
  [
    'b',
    {
      kind: 'binary',
      rule: 'base64',
      fits: (text) => text.length % 4 === 0 && /^[a-z\d+/]+={0,2}$/i.test(text),
    },
  ],
]);

/** A cursor over a pattern's tokens. It holds the current one only. */
export class PatternTokens {
  kind: TokenKind = 'end';
  /** For a quoted literal, its content with the escapes resolved. */
  text = '';
  start = 0;
  #end = 0;
  readonly #source: string;

  constructor(source: string) {
    this.#source = source;
    this.advance();
  }

  /** Moves to the next token and returns the text of the one that it leaves. */
  advance(): string {
    const left = this.text;
    this.#skipBlanks();
    this.start = this.#end;
    const first = this.#source[this.start];
    if (first === undefined) this.#become('end', '');
    else if (first === "'") this.#become('string', this.#readQuoted());
    else if (first > '@' && this.#match(WORD)) this.#readWord();
    else if (first <= '9' && this.#match(NUMBER)) this.kind = this.text.includes('.') ? 'float' : 'integer';
    else if (this.#match(SYMBOL)) this.kind = 'symbol';
    else throw new PatternError(`unexpected ${quote(first)}`, this.start);
    return left;
  }

  /** Moves past the current token if it is this keyword or symbol. */
  accept(text: string): boolean {
    if (this.text !== text || (this.kind !== 'word' && this.kind !== 'symbol')) return false;
    this.advance();
    return true;
  }

  expect(text: string, wanted?: string): void {
    if (!this.accept(text)) this.fail(wanted ?? quote(text));
  }

  fail(wanted: string): never {
    const found = this.kind === 'end' ? 'the end' : quote(this.#source.slice(this.start, this.#end));
    throw new PatternError(`expected ${wanted} but found ${found}`, this.start);
  }

  #become(kind: TokenKind, text: string): void {
    this.kind = kind;
    this.text = text;
  }

  #match(token: RegExp): boolean {
    token.lastIndex = this.#end;
    if (!token.test(this.#source)) return false;
    this.text = this.#source.slice(this.#end, token.lastIndex);
    this.#end = token.lastIndex;
    return true;
  }

  #skipBlanks(): void {
    for (;;) {
      const next = this.#source[this.#end];
      if (next === undefined || (next > ' ' && next <= '~' && next !== '/')) return;
      if (this.#source.startsWith('/*', this.#end)) {
        const close = this.#source.indexOf('*/', this.#end + 2);
        if (close < 0) throw new PatternError('unclosed comment', this.#end);
        this.#end = close + 2;
      } else if (!this.#match(BLANKS)) {
        return;
      }
    }
  }

  #readWord(): void {
    const literal = this.#source[this.#end] === "'" ? prefixedLiterals.get(this.text) : undefined;
    this.kind = 'word';
    if (!literal) return;
    this.#become(literal.kind, this.#readQuoted());
    if (!literal.fits(this.text)) this.fail(literal.rule);
  }

  #readQuoted(): string {
    const open = this.#end;
    STRING_STOP.lastIndex = open + 1;
    for (let hasEscapes = false; STRING_STOP.test(this.#source); hasEscapes = true) {
      const stop = STRING_STOP.lastIndex - 1;
      if (this.#source[stop] === "'") {
        this.#end = stop + 1;
        const content = this.#source.slice(open + 1, stop);
        return hasEscapes ? content.replace(/\\(.)/g, '$1') : content;
      }
      const escaped = this.#source[STRING_STOP.lastIndex++];
      if (escaped !== "'" && escaped !== '\\')
        throw new PatternError('a backslash must be doubled or come before a quote', stop);
    }
    throw new PatternError('unclosed string', open);
  }
}
