import { escapeAttribute, escapeText } from '../../formats/xml/characters.ts';
import type { ContentBinding } from './bindings.ts';
import { TAXII_10, type Version } from './versions.ts';

export type Attributes = Record<string, string | number | boolean | null | undefined>;

/** Writes the elements of one version. Each carries a prefix, so that content without a namespace stays without one. */
export class Markup {
  private readonly version: Version;

  constructor(version: Version) {
    this.version = version;
  }

  startTag(name: string, attributes: Attributes = {}): string {
    let tag = `<${this.version.prefix}:${name}`;
    for (const [key, value] of Object.entries(attributes)) {
      if (value !== undefined && value !== null) tag += ` ${key}="${escapeAttribute(String(value))}"`;
    }
    return `${tag}>`;
  }

  endTag(name: string): string {
    return `</${this.version.prefix}:${name}>`;
  }

  /** The children are markup, not text. */
  element(name: string, attributes: Attributes, ...children: (string | string[])[]): string {
    return this.startTag(name, attributes) + children.flat().join('') + this.endTag(name);
  }

  /** Nothing at all if there is no text. */
  text(name: string, text: string | number | null | undefined, attributes: Attributes = {}): string {
    if (text === undefined || text === null) return '';
    return this.startTag(name, attributes) + escapeText(String(text)) + this.endTag(name);
  }

  /** A `Content_Binding` for each. TAXII 1.0 has no subtypes, and libtaxii fails there on an empty id. */
  bindings(bindings: ContentBinding[]): string {
    const elements = bindings.map(({ binding, subtypes }) =>
      this.version === TAXII_10
        ? this.text('Content_Binding', binding || 'unknown')
        : this.element(
            'Content_Binding',
            { binding_id: binding },
            subtypes.map((subtype_id) => this.element('Subtype', { subtype_id })),
          ),
    );
    return elements.join('');
  }
}
