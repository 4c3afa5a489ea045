import type { NamespaceScope } from './namespaces.ts';

export interface XmlElement {
  /** `parseXml` gives the local name. `XmlRecords` gives the name as written, with any prefix. */
  name: string;
  /** Empty if there is none, and always in `XmlRecords`. */
  namespace: string;
  /** By their names as written. */
  attributes: ReadonlyMap<string, string>;
  /** Neighbouring text and CDATA are one string. Comments and instructions are left out. */
  children: (XmlElement | string)[];
  line: number;
  /** Set on the elements that `parseXml` was asked to keep verbatim. */
  verbatim: VerbatimContent | undefined;
}

export interface VerbatimContent {
  /** The exact text between the element's tags. */
  source: string;
  /** The namespace declarations in force there. */
  scope: NamespaceScope;
  /** If so, the element has no `children`. If not, they hold its text as usual. */
  hasElements: boolean;
}

/** The child elements with this name, in this namespace if one is given. */
export function childrenNamed(
  parent: XmlElement | undefined,
  name: string,
  namespace?: string,
): XmlElement[] {
  return (parent?.children ?? []).filter(
    (child): child is XmlElement =>
      typeof child !== 'string' &&
      child.name === name &&
      (namespace === undefined || child.namespace === namespace),
  );
}

export function childNamed(
  parent: XmlElement | undefined,
  name: string,
  namespace?: string,
): XmlElement | undefined {
  return childrenNamed(parent, name, namespace)[0];
}

/** All the text inside an element, untrimmed. */
export function textOf(element: XmlElement): string {
  return element.children.map((child) => (typeof child === 'string' ? child : textOf(child))).join('');
}
