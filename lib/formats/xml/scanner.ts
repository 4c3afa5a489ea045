import { quote } from '../../core/refusal.ts';
import { findForbidden, REFERENCE, resolveReference } from './characters.ts';
import * as grammar from './grammar.ts';
import { MAX_ATTRIBUTES, MAX_DEPTH, MAX_DOCTYPE_LENGTH, MAX_NAME_LENGTH, MAX_TREE_LENGTH } from './limits.ts';
import { createFinder, TextPosition } from './source.ts';

/** `<a/>` gives an `open` and an empty `close`. `misc` is a comment, an instruction or the prolog. */
export type Token = 'open' | 'close' | 'text' | 'cdata' | 'misc' | 'cut' | 'end';

export interface Tolerance {
  /** The text may stop anywhere after the root's start tag. */
  cutOff?: boolean;
  /** Characters that XML forbids, and references to them, read as U+FFFD. A comment may hold `--`. */
  forbiddenCharacters?: boolean;
  /** More documents with the same root may follow, as when a tool appends to its output file. */
  appended?: boolean;
}

const REFERENCE_HERE = new RegExp(REFERENCE.source, 'y');
/** Enough to tell any kind of markup by its first characters. */
const LOOK_AHEAD = 16;
const ENCLOSURES = [
  ['<!--', '-->'],
  ['<![CDATA[', ']]>'],
  ['<?', '?>'],
] as const;
/** A tag is whole at its first ">" outside quotes, however much text follows. */
const WHOLE_TAG = new RegExp(`<[^<>"']*(?:(?:"[^<"]*"|'[^<']*')[^<>"']*){0,${MAX_ATTRIBUTES}}>`, 'y');
const UNFINISHED_MARKUP = /^[^>"']*(?:"[^"]*|'[^']*)?$/;

/** Walks XML once, a token at a time, and refuses whatever is not well-formed. It builds nothing. */
export class XmlScanner extends TextPosition {
  /** Of the latest tag. The values are as written, still escaped. */
  name = '';
  attributes = new Map<string, string>();

  readonly #tolerance: Tolerance;
  readonly #isContent: boolean;
  #nextAngle;
  #nextAmpersand;
  #nextCdataEnd;
  readonly #open: string[] = [];
  #root: string | undefined;
  #closesItself = false;
  /** What the current document has had so far, in the order that XML asks for. */
  #seen: 'nothing' | 'declaration' | 'doctype' | 'root' = 'nothing';

  /** `content` is what is allowed inside an element: any text and elements, and no prolog. */
  constructor(text: string, kind: 'document' | 'content', tolerance: Tolerance = {}) {
    super(text);
    this.#tolerance = tolerance;
    this.#isContent = kind === 'content';
    this.#nextAngle = createFinder(text, '<');
    this.#nextAmpersand = createFinder(text, '&');
    this.#nextCdataEnd = createFinder(text, ']]>');
    this.#refuseForbidden();
  }

  override continueIn(text: string): void {
    super.continueIn(text);
    this.#nextAngle = createFinder(text, '<');
    this.#nextAmpersand = createFinder(text, '&');
    this.#nextCdataEnd = createFinder(text, ']]>');
    this.#refuseForbidden();
  }

  #refuseForbidden(): void {
    const { text } = this;
    const forbidden = this.#tolerance.forbiddenCharacters ? -1 : findForbidden(text);
    if (forbidden >= 0) {
      const code = text.charCodeAt(forbidden).toString(16).toUpperCase().padStart(4, '0');
      throw this.refusal(`the character U+${code} is not allowed`, forbidden);
    }
  }

  /** How many elements are open after the current token. */
  get depth(): number {
    return this.#open.length;
  }

  /** Whether `next` would give the same if more text followed. */
  get hasWholeToken(): boolean {
    const { text, end } = this;
    if (this.#closesItself) return true;
    if (end + LOOK_AHEAD > text.length) return false;
    if (text[end] !== '<') return !this.#isInside || this.#nextAngle(end) + LOOK_AHEAD <= text.length;
    if (text[end + 1] === '!' || text[end + 1] === '?') {
      if (text.startsWith('<!DOCTYPE', end)) return end + MAX_DOCTYPE_LENGTH <= text.length;
      const [opener, closer] = ENCLOSURES.find(([sign]) => text.startsWith(sign, end)) ?? [];
      if (opener && closer && !text.includes(closer, end + opener.length)) return false;
      if (opener && opener !== '<?') return true;
    }
    return this.#nextAngle(end + 1) + LOOK_AHEAD <= text.length || this.match(WHOLE_TAG, end) !== null;
  }

  /** Checks and passes most of a run of text that is not whole yet, so that nobody has to hold it. */
  skipText(): void {
    const to = Math.min(this.#nextAngle(this.end), this.text.length) - MAX_NAME_LENGTH;
    if (this.text[this.end] === '<' || to <= this.end || !this.#isInside) return;
    this.start = this.end;
    this.end = to;
    this.#checkCharacters();
  }

  next(): Token {
    this.start = this.end;
    if (this.#closesItself) {
      this.#closesItself = false;
      this.#open.pop();
      return 'close';
    }
    if (this.start === this.text.length) return this.#finish();
    if (this.text[this.start] !== '<') return this.#isInside ? this.#characters() : this.#spaces();
    switch (this.text[this.start + 1]) {
      case '/':
        return this.#endTag();
      case '?':
        return this.#instruction();
      case '!':
        return this.#exclamation();
      default:
        return this.#startTag();
    }
  }

  /**
   * Drops the open elements inside the root, and continues at the first start tag of this name from `offset`.
   * False if there is none. Unless the text `isLast`, it then stops where one may yet begin.
   */
  resume(name: string, offset: number, isLast: boolean): boolean {
    const startTag = new RegExp(`<${name}[\\s>]`, 'g');
    startTag.lastIndex = offset;
    const found = startTag.exec(this.text);
    this.#closesItself = false;
    this.#open.length = 0;
    if (found) this.#open.push(this.#root as string);
    this.#seen = 'root';
    this.end = found?.index ?? Math.max(offset, this.text.length - (isLast ? 0 : name.length + 1));
    return found !== null;
  }

  get #isInside(): boolean {
    return this.#isContent || this.depth > 0;
  }

  #finish(): Token {
    if (this.depth > 0) return this.#cut(this.start);
    if (this.#isContent || this.#seen === 'root') return 'end';
    if (this.#root === undefined) throw this.refusal('there is no root element');
    return this.#cut(this.start);
  }

  /** The document is cut off. What follows `resumeAt` is another document, or nothing. */
  #cut(resumeAt = this.text.length): Token {
    if (!this.#tolerance.cutOff || this.#root === undefined) {
      const inside = this.#open.at(-1);
      throw this.refusal(`the text stops short${inside ? ` inside ${quote(inside)}` : ''}`, resumeAt);
    }
    this.#open.length = 0;
    this.#seen = resumeAt === this.text.length ? 'root' : 'nothing';
    this.end = resumeAt;
    return 'cut';
  }

  #documentEndsAt(offset: number): boolean {
    if (offset >= this.text.length) return true;
    return this.#tolerance.appended === true && this.match(grammar.DECLARATION_START, offset) !== null;
  }

  /** Markup that fails to match from `offset` on is either cut off or wrong. */
  #cutOrRefuse(cause: string, offset: number): Token {
    const limit = Math.min(this.#nextAngle(this.start + 1), this.text.length);
    if (this.#documentEndsAt(limit) && UNFINISHED_MARKUP.test(this.text.slice(offset, limit)))
      return this.#cut(limit);
    throw this.refusal(cause, offset);
  }

  #spaces(): Token {
    const afterMark = this.start + (this.text[this.start] === '\uFEFF' ? 1 : 0);
    this.match(grammar.SPACES, afterMark);
    this.end = grammar.SPACES.lastIndex;
    if (this.end === this.start) throw this.refusal('there is text outside the root element');
    return 'misc';
  }

  #characters(): Token {
    this.end = Math.min(this.#nextAngle(this.start), this.text.length);
    if (this.depth > 0 && this.#documentEndsAt(this.end) && this.#tolerance.cutOff)
      return this.#cut(this.end);
    this.#checkCharacters();
    return 'text';
  }

  #checkCharacters(): void {
    const stray = this.#nextCdataEnd(this.start);
    if (stray < this.end) throw this.refusal('"]]>" must be written "]]&gt;"', stray);
    this.#checkReferences(this.start, this.end);
  }

  #checkReferences(from: number, to: number): void {
    for (let at = this.#nextAmpersand(from); at < to; at = this.#nextAmpersand(at + 1)) {
      const name = this.match(REFERENCE_HERE, at)?.[1];
      if (name === undefined)
        throw this.refusal('"&" starts no reference that XML knows; by itself it is written "&amp;"', at);
      if (!this.#tolerance.forbiddenCharacters && resolveReference(name) === undefined)
        throw this.refusal(`${quote(`&${name};`)} refers to a character that is not allowed`, at);
    }
  }

  #startTag(): Token {
    const name = this.match(grammar.NAME_HERE, this.start + 1)?.[0];
    if (name === undefined)
      return this.#cutOrRefuse('"<" starts no tag; by itself it is written "&lt;"', this.start);
    if (this.#tolerance.appended && this.depth > 0 && name === this.#root) return this.#cut(this.start);

    const attributes = new Map<string, string>();
    const limit = this.#nextAngle(this.start + 1);
    let at = this.start + 1 + name.length;
    for (;;) {
      const attribute = this.match(grammar.ATTRIBUTE_START, at)?.[1];
      if (attribute === undefined) break;
      const valueStart = grammar.ATTRIBUTE_START.lastIndex;
      const valueEnd = this.text.indexOf(this.text.charAt(valueStart - 1), valueStart);
      if (valueEnd < 0 || valueEnd > limit)
        return this.#cutOrRefuse(`the value of ${quote(attribute)} holds "<" or lacks its closing quote`, at);
      if (attributes.has(attribute))
        throw this.refusal(`the attribute ${quote(attribute)} is repeated`, at + 1);
      if (attributes.size === MAX_ATTRIBUTES)
        throw this.refusal(`an element may have at most ${MAX_ATTRIBUTES} attributes`, at + 1);
      if (valueEnd - this.start > MAX_TREE_LENGTH)
        throw this.refusal(`a tag may hold at most ${MAX_TREE_LENGTH} characters`);
      this.#checkReferences(valueStart, valueEnd);
      attributes.set(attribute, this.text.slice(valueStart, valueEnd));
      at = valueEnd + 1;
    }
    if (!this.match(grammar.TAG_END, at)) {
      const cause =
        name.length < MAX_NAME_LENGTH
          ? `expected name="value" or ">" in the tag ${quote(name)}`
          : `a name may have at most ${MAX_NAME_LENGTH} characters`;
      return this.#cutOrRefuse(cause, at);
    }

    this.end = grammar.TAG_END.lastIndex;
    this.#closesItself = this.text[this.end - 2] === '/';
    this.attributes = attributes;
    this.#enter(name);
    return 'open';
  }

  #enter(name: string): void {
    if (!this.#isInside) {
      if (this.#root !== undefined && !(this.#tolerance.appended && name === this.#root))
        throw this.refusal(`${quote(name)} is a second root element`);
      this.#root = name;
      this.#seen = 'root';
    }
    if (this.depth === MAX_DEPTH) throw this.refusal(`elements may be nested at most ${MAX_DEPTH} deep`);
    this.#open.push(name);
    this.name = name;
  }

  #endTag(): Token {
    const name = this.match(grammar.END_TAG, this.start)?.[1];
    if (name === undefined) return this.#cutOrRefuse('the end tag is malformed', this.start);
    const open = this.#open.pop();
    if (open === undefined) throw this.refusal(`the end tag ${quote(name)} has no start tag`);
    if (open !== name) throw this.refusal(`the end tag ${quote(name)} does not match ${quote(open)}`);
    this.end = grammar.END_TAG.lastIndex;
    this.name = name;
    return 'close';
  }

  #instruction(): Token {
    const target = this.match(grammar.INSTRUCTION_START, this.start)?.[1];
    if (target === undefined) return this.#cutOrRefuse('the processing instruction is malformed', this.start);
    return target.toLowerCase() === 'xml' ? this.#declaration() : this.#until('<?', '?>', 'misc');
  }

  /** Unlike XML, this lets blank lines and comments come first: pasted and licensed files have them. */
  #declaration(): Token {
    const { appended } = this.#tolerance;
    if (appended && this.depth > 0) return this.#cut(this.start);
    if (this.#isInside || (this.#seen !== 'nothing' && !appended))
      throw this.refusal('an XML declaration may only open a document');
    if (!this.match(grammar.DECLARATION, this.start))
      return this.#cutOrRefuse('the XML declaration is malformed', this.start);
    this.end = grammar.DECLARATION.lastIndex;
    this.#seen = 'declaration';
    return 'misc';
  }

  #exclamation(): Token {
    if (this.text.startsWith('<!--', this.start)) return this.#comment();
    if (this.#isInside && this.text.startsWith('<![CDATA[', this.start))
      return this.#until('<![CDATA[', ']]>', 'cdata');
    if (!this.text.startsWith('<!DOCTYPE', this.start))
      return this.#cutOrRefuse('"<!" starts nothing that is allowed here', this.start);

    if (this.#isInside || this.#seen === 'doctype' || (this.#seen === 'root' && !this.#tolerance.appended))
      throw this.refusal('a DOCTYPE may only come once, before the root element');
    return this.#doctype();
  }

  /** Nothing in a DOCTYPE is fetched or applied, not even an attribute's default. */
  #doctype(): Token {
    const doctype = this.text.slice(this.start, this.start + MAX_DOCTYPE_LENGTH);
    const [read = '', plainEnd, subsetEnd] = grammar.DOCTYPE.exec(doctype) ?? [];
    this.end = this.start + read.length;
    this.#seen = 'doctype';
    if (plainEnd || subsetEnd) return 'misc';

    const rest = doctype.slice(read.length);
    if (/^(?:<!ENTITY|%)/.test(rest)) throw this.refusal('ENTITY declarations are not allowed', this.end);
    if (doctype.length < MAX_DOCTYPE_LENGTH && !rest.includes('>')) return this.#cut();
    throw this.refusal(`the DOCTYPE is malformed or over ${MAX_DOCTYPE_LENGTH} characters long`, this.end);
  }

  #comment(): Token {
    const token = this.#until('<!--', '-->', 'misc');
    const dashes = this.text.indexOf('--', this.start + 4);
    if (token === 'misc' && dashes < this.end - 3 && !this.#tolerance.forbiddenCharacters)
      throw this.refusal('a comment may not hold "--"', dashes);
    return token;
  }

  #until(opener: string, closer: string, token: Token): Token {
    const found = this.text.indexOf(closer, this.start + opener.length);
    if (found < 0) return this.#cut();
    this.end = found + closer.length;
    return token;
  }
}
