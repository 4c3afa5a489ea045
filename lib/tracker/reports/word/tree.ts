import { unescapeText } from '../../../formats/xml/characters.ts';
import { XmlScanner } from '../../../formats/xml/scanner.ts';

// A template's part as a tree that is written back as it was read. A string in it is XML, still escaped.

export interface Element {
  type: 'element';
  name: string;
  /** Its start tag. */
  open: string;
  attributes: ReadonlyMap<string, string>;
  children: Node[];
}

/** Such as `{{title}}`, `{{#severity = high}}` or `{{report_date | yyyy}}`. */
export interface Tag {
  type: 'tag';
  sign: '' | '#' | '^' | '/';
  name: string;
  /** What follows `=` or `|`. */
  argument?: string;
  /** The run in which it starts, without content. Its value gets that look. */
  run: Element;
  /** For messages: the tag as typed, its part, and the text around it. */
  typed: string;
  place: string;
  around: string;
}

/** A loop or a condition, with what lies between its two tags. */
export interface Section {
  type: 'section';
  tag: Tag;
  spans: 'text' | 'paragraphs' | 'rows';
  children: Node[];
}

export type Node = Element | Tag | Section | string;

export function isElement(node: Node | undefined, name?: string): node is Element {
  return typeof node === 'object' && node.type === 'element' && (name === undefined || node.name === name);
}

export function isTag(node: Node): node is Tag {
  return typeof node === 'object' && node.type === 'tag';
}

export function childrenOf(node: Node | undefined): Node[] {
  return typeof node === 'object' && node.type !== 'tag' ? node.children : [];
}

/** The first element at this path below `parent`. */
export function find(parent: Node | undefined, ...path: string[]): Element | undefined {
  let found = parent;
  for (const name of path) found = childrenOf(found).find((child) => isElement(child, name));
  return found as Element | undefined;
}

export function valueAt(parent: Node | undefined, ...path: string[]): string | undefined {
  return find(parent, ...path)?.attributes.get('w:val');
}

/** In the document's order, from `node` itself on. */
export function walk(node: Node, visit: (node: Node) => void): void {
  visit(node);
  for (const child of childrenOf(node)) walk(child, visit);
}

export function holds(node: Node, test: (node: Node) => boolean): boolean {
  return test(node) || childrenOf(node).some((child) => holds(child, test));
}

/** Such as `w:pPr`, which describes its parent and is no content. */
export function isProperties(node: Node): boolean {
  return isElement(node) && node.name.endsWith('Pr');
}

export function without(element: Element, ...names: string[]): Element {
  const children = element.children.filter((child) => !(isElement(child) && names.includes(child.name)));
  return { ...element, children };
}

export function parseTree(xml: string): Element {
  const scanner = new XmlScanner(xml, 'document');
  const top: Node[] = [];
  const open: Element[] = [];
  for (let token = scanner.next(); token !== 'end'; token = scanner.next()) {
    const source = xml.slice(scanner.start, scanner.end);
    const siblings = open.at(-1)?.children ?? top;
    if (token === 'open') {
      const { name, attributes } = scanner;
      const start = source.endsWith('/>') ? `${source.slice(0, -2)}>` : source;
      open.push({ type: 'element', name, open: start, attributes, children: [] });
      siblings.push(open.at(-1) as Element);
    } else if (token === 'close') {
      const closed = open.pop() as Element;
      // Indentation would count as content.
      if (closed.children.some((child) => isElement(child)))
        closed.children = closed.children.filter((child) => typeof child !== 'string' || child.trim());
    } else if (token !== 'misc') siblings.push(source);
  }
  return top[0] as Element;
}

/** Tags are left out. A paragraph always gets an end tag, so that one search finds its end. */
export function toXml(node: Node): string {
  if (typeof node === 'string') return node;
  const content = childrenOf(node).map(toXml).join('');
  if (node.type !== 'element') return content;
  return content || node.name === 'w:p'
    ? `${node.open}${content}</${node.name}>`
    : `${node.open.slice(0, -1)}/>`;
}

/** The text of some runs, without that of their text boxes. */
export function textIn(xml: string): string {
  let text = '';
  let boxes = 0;
  for (const [whole, characters] of xml.matchAll(
    /<w:t(?:\s[^>]*)?>([^<]*)|<w:tab\/>|<\/?w:txbxContent\b[^>]*(?<!\/)>/g,
  )) {
    if (/^<\/?w:txbx/.test(whole)) boxes += whole[1] === '/' ? -1 : 1;
    else if (boxes === 0) text += characters ?? ' ';
  }
  return unescapeText(text);
}

/** Whether some runs hold no more than spaces: no text, break, picture, field or note. */
export function isBlank(xml: string): boolean {
  return !/<w:(?:br|drawing|pict|object|fldChar|sym|\w+noteReference)\b|<m:oMath|<w:t(?:\s[^>]*)?>\s*[^<\s]/.test(
    xml,
  );
}

/** The cuts, and between them copies of the element with its properties and what lay there. */
export function splitAt(element: Element, isCut: (node: Node) => boolean): Node[] {
  const properties = element.children.filter(isProperties);
  const pieces: Node[] = [];
  let copy: Element | undefined;
  for (const child of element.children.filter((each) => !isProperties(each))) {
    if (isCut(child)) {
      pieces.push(child);
      copy = undefined;
      continue;
    }
    if (!copy) {
      // Without its attributes a paragraph repeats no id.
      copy = { ...element, open: element.name === 'w:p' ? '<w:p>' : element.open, children: [...properties] };
      pieces.push(copy);
    }
    copy.children.push(child);
  }
  return pieces;
}
