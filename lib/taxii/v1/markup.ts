import { escapeAttribute, escapeText } from '../../formats/xml/characters.ts';
import type { ContentBinding } from './bindings.ts';

// Every element carries a prefix, so that content without a namespace stays without one.

export type Attributes = Record<string, string | number | boolean | null | undefined>;

export function startTag(name: string, attributes: Attributes = {}): string {
  let tag = `<taxii_11:${name}`;
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== null) tag += ` ${key}="${escapeAttribute(String(value))}"`;
  }
  return `${tag}>`;
}

export function endTag(name: string): string {
  return `</taxii_11:${name}>`;
}

/** The children are markup, not text. */
export function element(name: string, attributes: Attributes, ...children: (string | string[])[]): string {
  return startTag(name, attributes) + children.flat().join('') + endTag(name);
}

/** Nothing at all if there is no text. */
export function textElement(
  name: string,
  text: string | number | null | undefined,
  attributes: Attributes = {},
): string {
  if (text === undefined || text === null) return '';
  return startTag(name, attributes) + escapeText(String(text)) + endTag(name);
}

export function bindingElement({ binding, subtypes }: ContentBinding): string {
  const children = subtypes.map((subtype_id) => element('Subtype', { subtype_id }));
  return element('Content_Binding', { binding_id: binding }, children);
}
