import { quote } from '../../core/refusal.ts';
import { toInstant } from '../../formats/text/timestamp.ts';
import { childrenNamed, textOf, type XmlElement } from '../../formats/xml/element.ts';
import type { ContentBinding } from './bindings.ts';
import { MAX_INTEGER } from './services.ts';
import { badMessage, type StatusError } from './status.ts';
import { TAXII_10, type Version } from './versions.ts';

// Children are found by local name and in any order, since overlooking one would lose data.

/** The width of OpenTAXII's columns. */
const MAX_BINDING_LENGTH = 300;
const ON_ANY_MESSAGE = ['Extended_Headers', 'Signature'];

export function faultIn({ name, line }: XmlElement, fault: string): StatusError {
  return badMessage(`${name} at line ${line} ${fault}`);
}

export function allowChildren(parent: XmlElement, names: string[]): void {
  for (const child of parent.children) {
    if (typeof child === 'string' || names.includes(child.name) || ON_ANY_MESSAGE.includes(child.name))
      continue;
    throw faultIn(parent, `cannot hold ${quote(child.name)}`);
  }
}

export function optionalChild(parent: XmlElement | undefined, name: string): XmlElement | undefined {
  const [child, second] = childrenNamed(parent, name);
  if (second) throw faultIn(second, 'may come only once');
  return child;
}

export function requiredChild(parent: XmlElement, name: string): XmlElement {
  const child = optionalChild(parent, name);
  if (!child) throw faultIn(parent, `needs a ${name}`);
  return child;
}

export function optionalText(parent: XmlElement | undefined, name: string): string | undefined {
  const child = optionalChild(parent, name);
  return (child && textOf(child).trim()) || undefined;
}

export function optionalAttribute(element: XmlElement | undefined, name: string): string | undefined {
  return element?.attributes.get(name)?.trim() || undefined;
}

export function requiredAttribute(element: XmlElement, name: string): string {
  const value = optionalAttribute(element, name);
  if (!value) throw faultIn(element, `needs the attribute ${name}`);
  return value;
}

export function optionalTimestamp(parent: XmlElement | undefined, name: string): string | undefined {
  const text = optionalText(parent, name);
  const instant = text && toInstant(text);
  if (text && !instant)
    throw badMessage(`${name} must be a timestamp such as 2024-01-31T12:00:00Z, not ${quote(text)}`);
  return instant;
}

export function wholeNumber(text: string, name: string, least: number): number {
  if (/^\+?\d+$/.test(text) && Number(text) >= least) return Math.min(Number(text), MAX_INTEGER);
  throw badMessage(`${name} must be a whole number from ${least} up, not ${quote(text)}`);
}

export function oneOf<const Word extends string>(text: string, name: string, words: readonly Word[]): Word {
  const word = words.find((candidate) => candidate === text.toUpperCase());
  if (!word) throw badMessage(`${name} must be one of ${words.join(', ')}, not ${quote(text)}`);
  return word;
}

function identifier(element: XmlElement, attribute: string): string {
  const id = requiredAttribute(element, attribute);
  if (id.length > MAX_BINDING_LENGTH)
    throw faultIn(element, `has a ${attribute} of over ${MAX_BINDING_LENGTH} characters`);
  return id;
}

/** In TAXII 1.0 the id is the element's text, and there are no subtypes. */
function readPlainBinding(element: XmlElement): ContentBinding {
  allowChildren(element, []);
  const binding = textOf(element).trim();
  if (!binding) throw faultIn(element, 'needs a binding id as its text');
  if (binding.length > MAX_BINDING_LENGTH)
    throw faultIn(element, `has over ${MAX_BINDING_LENGTH} characters`);
  return { binding, subtypes: [] };
}

export function readBinding(element: XmlElement, version: Version): ContentBinding {
  if (version === TAXII_10) return readPlainBinding(element);
  return {
    binding: identifier(element, 'binding_id'),
    subtypes: childrenNamed(element, 'Subtype').map((subtype) => identifier(subtype, 'subtype_id')),
  };
}
