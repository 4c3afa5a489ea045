import { Refusal } from '../../core/refusal.ts';
import { escapeText } from '../../formats/xml/characters.ts';
import { detachContent, isXmlContent } from '../../formats/xml/content.ts';
import { parseXml } from '../../formats/xml/document.ts';
import { textOf, type XmlElement } from '../../formats/xml/element.ts';
import { NamespaceScope } from '../../formats/xml/namespaces.ts';

/** The most characters of namespace declarations that the blocks of one message may inherit in total. */
const MAX_INHERITED_LENGTH = 64 * 1024 * 1024;

export interface BlockContent {
  /** Self-contained XML, or plain text, in parts. */
  parts: string[];
  /** Of all parts. */
  length: number;
  isXml: boolean;
}

/** Whether the prefix is used in a name or a value, and not just as the end of a longer word. */
function mentionsPrefix(source: string, prefix: string): boolean {
  const mention = `${prefix}:`;
  for (let at = source.indexOf(mention); at >= 0; at = source.indexOf(mention, at + 1)) {
    if (!/[\w.-]/.test(source.charAt(at - 1))) return true;
  }
  return false;
}

/** TAXII's own prefixes belong to the message, and are left behind unless the content mentions them. */
function inheritedBy(source: string, scope: NamespaceScope): NamespaceScope {
  const kept = [...scope.declarations()].filter(
    ([prefix, namespace]) =>
      !prefix || !namespace.startsWith('http://taxii.mitre.org/') || mentionsPrefix(source, prefix),
  );
  return new NamespaceScope(new Map(kept));
}

function contentOf(parts: string[], isXml: boolean): BlockContent {
  return { parts, length: parts.reduce((sum, { length }) => sum + length, 0), isXml };
}

/** Returns a function that reads the `Content` elements of one message. */
export function createContentReader(): (element: XmlElement) => BlockContent {
  let allowance = MAX_INHERITED_LENGTH;
  return (element) => {
    const { verbatim } = element;
    if (!verbatim?.hasElements) return contentOf([textOf(element)], false);
    const parts = detachContent(
      { ...verbatim, scope: inheritedBy(verbatim.source, verbatim.scope) },
      allowance,
    );
    const content = contentOf(parts, true);
    allowance -= content.length - verbatim.source.length;
    return content;
  };
}

/** Other programs do not record which content is XML. Like OpenTAXII, we take it to be whatever parses. */
function asMarkup(text: string): string | undefined {
  if (!/^\s*</.test(text)) return undefined;
  const markup = text.replace(/^\s*<\?xml\s[^>]*>/, '');
  try {
    parseXml(markup, () => true);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
  return /<!DOCTYPE|<\?xml/.test(markup) && !isXmlContent(markup) ? undefined : markup;
}

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

/** What goes between the tags of `Content`. */
export function contentMarkup(stored: Uint8Array, isXml: boolean | null): string {
  const text = utf8.decode(stored);
  if (isXml) return text;
  return (isXml === null ? asMarkup(text) : undefined) ?? escapeText(text);
}
