import { parse, type TNode } from 'txml/txml';
import { escapeAmpersands, replaceForbidden, unescapeAttribute, unescapeText } from './characters.ts';
import type { VerbatimContent, XmlElement } from './element.ts';
import { MAX_TREE_LENGTH, MAX_TREE_NODES } from './limits.ts';
import type { Scanner, Token } from './scanner.ts';

/** Goes before a name that txml would misread. No real name holds `*`, so it comes off again safely. */
const SHIELD = 'x*';
/** txml skips this, and keeps the text on its two sides apart. */
const GAP = '<!---->';
const NO_ATTRIBUTES: ReadonlyMap<string, string> = new Map();

/** What the scan knows of an element and txml does not. */
export interface ElementFacts {
  name: string;
  namespace: string;
  line: number;
  verbatim?: VerbatimContent;
}

/** txml reads these two as HTML does, without children. */
function shieldElement(name: string): string {
  return name === 'script' || name === 'style' ? SHIELD + name : name;
}

/** txml drops whatever precedes the first ASCII letter of an attribute's name. */
function isMisreadAttribute(name: string): boolean {
  const letter = name.charCodeAt(0) | 0x20;
  return letter < 0x61 || letter > 0x7a;
}

function readAttributes(node: TNode): ReadonlyMap<string, string> {
  let attributes: Map<string, string> | undefined;
  for (const key in node.attributes) {
    attributes ??= new Map();
    const name = key.startsWith(SHIELD) ? key.slice(SHIELD.length) : key;
    attributes.set(name, unescapeAttribute(node.attributes[key] ?? ''));
  }
  return attributes ?? NO_ATTRIBUTES;
}

function toElement(node: TNode, factsInOrder: Iterator<ElementFacts>): XmlElement {
  const { name, namespace, line, verbatim }: ElementFacts = factsInOrder.next().value;
  const children: XmlElement['children'] = [];
  for (const child of node.children) {
    if (typeof child !== 'string') children.push(toElement(child, factsInOrder));
    else if (typeof children.at(-1) === 'string') children.push(children.pop() + unescapeText(child));
    else children.push(unescapeText(child));
  }
  return { name, namespace, attributes: readAttributes(node), children, line, verbatim };
}

/** Gathers one element's checked source, rewrites the parts that txml would misread, and has txml build it. */
export class TreeBuilder {
  readonly #scanner: Scanner;
  readonly #facts: ElementFacts[] = [];
  readonly #pieces: string[] = [];
  #copiedTo: number;
  #nodes = 0;
  #length = 0;

  /** The scanner is on the element's start tag, which is the first token to add. */
  constructor(scanner: Scanner) {
    this.#scanner = scanner;
    this.#copiedTo = scanner.start;
  }

  addStartTag(facts: ElementFacts): void {
    const { name, attributes, source, start, end } = this.#scanner;
    this.#count(1 + attributes.size);
    this.#facts.push(facts);
    let isMisread = shieldElement(name) !== name;
    for (const attribute of attributes.keys()) isMisread ||= isMisreadAttribute(attribute);
    if (!isMisread) return;

    let tag = `<${shieldElement(name)}`;
    for (const [attribute, value] of attributes) {
      const mark = value.includes('"') ? "'" : '"';
      tag += ` ${SHIELD}${attribute}=${mark}${value}${mark}`;
    }
    this.#replace(start, end, tag + (source.text[end - 2] === '/' ? '/>' : '>'));
  }

  /** Any other token. */
  add(token: Token): void {
    const { name, source, start, end } = this.#scanner;
    if (token === 'close') {
      if (start < end && shieldElement(name) !== name) this.#replace(start, end, `</${shieldElement(name)}>`);
      return;
    }
    this.#count(1);
    if (token === 'aside') this.#replace(start, end, GAP);
    if (token === 'cdata') {
      // txml does not mark CDATA, so its ampersands are escaped to survive the decoding of all text.
      this.#replace(start, end, escapeAmpersands(source.text.slice(start, end)));
    }
  }

  /** Gives a function that takes out everything from after the current token up to the token then current. */
  startOmission(): () => void {
    this.#replace(this.#scanner.end, this.#scanner.end, '');
    const kept = this.#pieces.length;
    return () => {
      this.#pieces.length = kept;
      this.#copiedTo = this.#scanner.start;
    };
  }

  /** The scanner is on the element's end tag. */
  build(): XmlElement {
    this.#pieces.push(this.#scanner.source.text.slice(this.#copiedTo, this.#scanner.end));
    const [root] = parse(replaceForbidden(this.#pieces.join('')), {
      keepWhitespace: true,
      selfClosingTags: [],
    });
    return toElement(root as TNode, this.#facts.values());
  }

  #replace(start: number, end: number, replacement: string): void {
    this.#pieces.push(this.#scanner.source.text.slice(this.#copiedTo, start), replacement);
    this.#copiedTo = end;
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
