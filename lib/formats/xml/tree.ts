import { parse, type TNode } from 'txml/txml';
import { escapeAmpersands, replaceForbidden, unescapeAttribute, unescapeText } from './characters.ts';
import type { XmlElement } from './element.ts';
import { MAX_TREE_LENGTH, MAX_TREE_NODES } from './limits.ts';
import type { Token, XmlScanner } from './scanner.ts';

/** txml does not pause, so it is given about this much at a time. */
const PIECE_LENGTH = 64 * 1024;
const NO_ATTRIBUTES: ReadonlyMap<string, string> = new Map();
/** An ampersand, or anything but printable ASCII. */
const MAY_NEED_DECODING = /[^ -%'-~]/;

/** The start tag that the scanner is on, as an element without children. */
export function elementAt({ name, attributes: written, line }: XmlScanner): XmlElement {
  let decoded: Map<string, string> | undefined;
  for (const [key, value] of written) {
    if (!MAY_NEED_DECODING.test(value)) continue;
    decoded ??= new Map(written);
    decoded.set(key, unescapeAttribute(replaceForbidden(value)));
  }
  const attributes = decoded ?? (written.size > 0 ? written : NO_ATTRIBUTES);
  return { name, namespace: '', attributes, children: [], line, verbatim: undefined };
}

/** Takes the next element in document order, and adds the children that txml found. */
function withChildren(node: TNode, elements: Iterator<XmlElement>): XmlElement {
  const element: XmlElement = elements.next().value;
  const { children, verbatim } = element;
  for (const child of verbatim?.hasElements ? [] : node.children) {
    if (typeof child !== 'string') {
      const built = withChildren(child, elements);
      // One that was open at the end of the last piece is there already.
      if (children.at(-1) !== built) children.push(built);
    } else if (typeof children.at(-1) === 'string') children.push(children.pop() + unescapeText(child));
    else children.push(unescapeText(child));
  }
  return element;
}

/** txml would read these two as HTML does, without child elements. */
function safeNameOf(name: string): string {
  return name === 'script' || name === 'style' ? `_${name}` : name;
}

/** Has txml build one element once the scanner has checked it, and enforces the limits on its size. */
export class TreeBuilder {
  readonly #scanner: XmlScanner;
  /** Those of the current piece, which begins with the start tags of the ones that were open. */
  #elements: XmlElement[] = [];
  readonly #open: { element: XmlElement; tag: string }[] = [];
  /** The source for txml, in which the few parts that it misreads are replaced. */
  #pieces: string[] = [];
  #copiedTo: number;
  #nodes = 0;
  #length = 0;
  #builtLength = 0;

  /** The scanner is on the element's start tag, which is the first token to add. */
  constructor(scanner: XmlScanner) {
    this.#scanner = scanner;
    this.#copiedTo = scanner.start;
  }

  /** Adds the scanner's current token. For a start tag, it returns the new element. */
  add(token: Token): XmlElement | undefined {
    const { name, attributes, text, start, end } = this.#scanner;
    const safeName = safeNameOf(name);
    if (token === 'close') {
      this.#open.pop();
      if (start < end && safeName !== name) this.replace(start, end, `</${safeName}>`);
      return undefined;
    }
    if (this.#length - this.#builtLength > PIECE_LENGTH) this.#buildTo(start);
    this.#count(token === 'open' ? 1 + attributes.size : 1);
    // txml misreads some comments and instructions. An empty comment still separates the text around it.
    if (token === 'misc') this.replace(start, end, '<!---->');
    // txml does not mark CDATA, so its ampersands are escaped to survive the decoding of all text.
    if (token === 'cdata') this.replace(start, end, escapeAmpersands(text.slice(start, end)));
    if (token !== 'open') return undefined;

    // txml loses its place in an attribute whose name does not start with an ASCII letter.
    let isMisread = safeName !== name;
    for (const attribute of attributes.keys()) isMisread ||= !/^[a-z]/i.test(attribute);
    if (isMisread) this.replace(start, end, `<${safeName}${text[end - 2] === '/' ? '/' : ''}>`);
    const element = elementAt(this.#scanner);
    this.#elements.push(element);
    this.#open.push({ element, tag: safeName });
    return element;
  }

  replace(start: number, end: number, replacement: string): void {
    this.#pieces.push(this.#scanner.text.slice(this.#copiedTo, start), replacement);
    this.#copiedTo = end;
  }

  /** Call it before the scanner goes on in another text. */
  leaveText(): void {
    this.replace(this.#scanner.end, 0, '');
  }

  /** The scanner is on the element's end tag. */
  build(): XmlElement {
    return this.#buildTo(this.#scanner.end);
  }

  #buildTo(offset: number): XmlElement {
    const endTags = this.#open.map(({ tag }) => `</${tag}>`).reverse();
    this.replace(offset, offset, endTags.join(''));
    const source = replaceForbidden(this.#pieces.join(''));
    const [node] = parse(source, { keepWhitespace: true, selfClosingTags: [] });
    const root = withChildren(node as TNode, this.#elements.values());
    this.#pieces = this.#open.map(({ tag }) => `<${tag}>`);
    this.#elements = this.#open.map(({ element }) => element);
    this.#builtLength = this.#length;
    return root;
  }

  #count(nodes: number): void {
    this.#nodes += nodes;
    this.#length += this.#scanner.end - this.#scanner.start;
    if (this.#length > MAX_TREE_LENGTH)
      throw this.#scanner.refusal(`an element may hold at most ${MAX_TREE_LENGTH} characters`);
    if (this.#nodes > MAX_TREE_NODES)
      throw this.#scanner.refusal(
        `an element may hold at most ${MAX_TREE_NODES} elements, attributes and texts`,
      );
  }
}
