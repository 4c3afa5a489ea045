import { Refusal } from '../../core/refusal.ts';
import { escapeAttribute } from './characters.ts';
import type { VerbatimContent } from './element.ts';
import { NamespaceScanner } from './namespaces.ts';
import { XmlScanner } from './scanner.ts';

/**
 * Whether the text can be written between two tags as it is: well-formed, with every prefix declared,
 * and with no XML declaration or DOCTYPE. Plain text can, unless it needs escaping.
 */
export function isXmlContent(text: string): boolean {
  try {
    const scanner = new NamespaceScanner(text, 'content');
    while (scanner.next() !== 'end');
    return true;
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

/**
 * The source with the namespace declarations that it inherited added to its outermost elements,
 * so that it means the same elsewhere. Unused ones are added too: a value such as `xsi:type` may need them.
 * Refuses to add more than `maxAdded` characters, because many small elements would multiply them.
 * The result is in parts, because one string would be a second copy of the source.
 */
export function detachContent({ source, scope }: VerbatimContent, maxAdded: number): string[] {
  const inherited = [...scope.declarations()].map(([prefix, namespace]) => {
    const attribute = prefix ? `xmlns:${prefix}` : 'xmlns';
    return { attribute, written: ` ${attribute}="${escapeAttribute(namespace)}"` };
  });
  const scanner = new XmlScanner(source, 'content');
  const parts: string[] = [];
  let added = 0;
  let copiedTo = 0;
  for (let token = scanner.next(); token !== 'end'; token = scanner.next()) {
    if (token !== 'open' || scanner.depth > 1) continue;
    let missing = '';
    for (const { attribute, written } of inherited)
      if (!scanner.attributes.has(attribute)) missing += written;
    if (!missing) continue;
    const nameEnd = scanner.start + 1 + scanner.name.length;
    parts.push(source.slice(copiedTo, nameEnd), missing);
    copiedTo = nameEnd;
    added += missing.length;
    if (added > maxAdded)
      throw new Refusal(
        'too_large',
        `The content inherits over ${maxAdded} characters of namespace declarations`,
      );
  }
  return [...parts, source.slice(copiedTo)];
}
