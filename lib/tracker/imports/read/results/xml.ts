import { Refusal } from '../../../../core/refusal.ts';
import type { TextWindow } from '../../../../formats/text/window.ts';
import { childrenNamed, textOf, type XmlElement } from '../../../../formats/xml/element.ts';
import { XmlRecords } from '../../../../formats/xml/records.ts';

/** The name of the root element, from the start of a text that may not be XML at all. */
export function rootName(head: string): string | undefined {
  if (!/^\s*</.test(head)) return undefined;
  for (const [, name] of head.matchAll(/<!--.*?(?:-->|$)|<([A-Za-z_][\w.:-]*)/gs)) if (name) return name;
  return undefined;
}

export function openReport(window: TextWindow, tool: string, roots: string[]): Promise<XmlRecords> {
  if (!roots.includes(rootName(window.text) ?? ''))
    throw new Refusal('invalid', `This is not ${tool}'s XML report, whose root element is <${roots[0]}>`);
  return XmlRecords.open(window, { cutOff: true, forbiddenCharacters: true });
}

/** The trimmed texts of the children with this name, without the blank ones. */
export function fields(parent: XmlElement | undefined, name: string): string[] {
  return childrenNamed(parent, name).flatMap((child) => textOf(child).trim() || []);
}

export function field(parent: XmlElement | undefined, name: string): string | undefined {
  return fields(parent, name)[0];
}
