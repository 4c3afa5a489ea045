import { quote, Refusal } from '../../../core/refusal.ts';
import { escapeAttribute } from '../../../formats/xml/characters.ts';
import { decodeXml } from '../../../formats/xml/decode.ts';
import { parseXml } from '../../../formats/xml/document.ts';
import { childrenNamed } from '../../../formats/xml/element.ts';
import { notWord, type Parts, type PictureParts } from './archive.ts';
import { MAIN, RELATIONS, WORD_TYPE } from './markup.ts';
import { SetAside } from './set-aside.ts';
import { type Element, isElement, parseTree, toXml } from './tree.ts';

export const CONTENT_TYPES = '[Content_Types].xml';
export const PACKAGE = 'http://schemas.openxmlformats.org/package/2006';
const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const MAX_XML_BYTES = 5 * 1024 * 1024;

function relationsPath(part: string): string {
  return part.replace(/[^/]*$/, (name) => `_rels/${name}.rels`);
}

interface Relation {
  id: string;
  type: string;
  path: string;
}

function relationOf(from: string, attributes: ReadonlyMap<string, string>): Relation {
  const target = attributes.get('Target') ?? '';
  const path = target.startsWith('/') ? target.slice(1) : from.replace(/[^/]*$/, '') + target;
  const names: string[] = [];
  for (const name of path.split('/'))
    if (name === '..') names.pop();
    else if (name !== '.') names.push(name);
  return { id: attributes.get('Id') ?? '', type: attributes.get('Type') ?? '', path: names.join('/') };
}

/** The parts of a .docx, and the relations and content types that tie them together. */
export class WordPackage {
  readonly parts: Parts;
  readonly pictures: PictureParts = new Map();
  readonly setAside = new SetAside();
  readonly main: string;
  readonly #additions = new Map<string, string[]>();
  /** Their relations are not written until `finish`. */
  readonly #ensured = new Map<string, string>();
  readonly #unrelated = new Set<string>();
  readonly #prefix = `r${crypto.randomUUID().slice(0, 8)}n`;
  #relations = 0;

  constructor(parts: Parts) {
    this.parts = parts;
    const [main] = this.related('officeDocument', '');
    if (!main || !parts.has(CONTENT_TYPES)) throw notWord();
    this.main = main;
  }

  read(path: string): string {
    const bytes = this.parts.get(path);
    if (!bytes) throw new Refusal('invalid', `The template is damaged: it lacks ${quote(path)}`);
    if (bytes.length > MAX_XML_BYTES)
      throw new Refusal('too_large', `The template's ${quote(path)} is over ${MAX_XML_BYTES} bytes`);
    return decodeXml(bytes, `The template's ${quote(path)}`).replace(/^<\?xml[^>]*>\s*/, '');
  }

  write(path: string, xml: string): void {
    this.parts.set(path, new TextEncoder().encode(DECLARATION + xml));
  }

  /** The paths of the parts of one kind that a part refers to. */
  related(kind: string, from = this.main): string[] {
    const relations = this.#relationsOf(from).filter(({ type }) => type.endsWith(`/${kind}`));
    return [...new Set(relations.map(({ path }) => path))];
  }

  /** Takes relations from a part. What they led to goes with `finish`, unless something else leads there. */
  unrelate(from: string, isUnwanted: (relation: Relation) => boolean): void {
    const unwanted = this.#relationsOf(from).filter(isUnwanted);
    if (unwanted.length === 0) return;
    for (const { path } of unwanted) this.#unrelated.add(path);
    this.#dropEntries(relationsPath(from), ({ attributes }) => isUnwanted(relationOf(from, attributes)));
  }

  /** Adds a relation from the main part, and gives its id. */
  relate(kind: string, target: string): string {
    const id = this.#prefix + ++this.#relations;
    const mode = kind === 'hyperlink' ? ' TargetMode="External"' : '';
    this.append(
      relationsPath(this.main),
      `<Relationship Id="${id}" Type="${RELATIONS}/${kind}" Target="${escapeAttribute(target)}"${mode}/>`,
    );
    return id;
  }

  /** Adds a part beside the main one, and gives the id of the relation to it. */
  add(kind: string, name: string, contentType: string, content: Uint8Array | string): string {
    const path = this.#beside(name);
    if (typeof content === 'string') this.write(path, content);
    else this.parts.set(path, content);
    this.append(
      CONTENT_TYPES,
      `<Override PartName="/${escapeAttribute(path)}" ContentType="${contentType}"/>`,
    );
    return this.relate(kind, name);
  }

  /** Adds one of the report's pictures, and gives the id of the relation to it. */
  addPicture(key: string, mediaType: string): string {
    const name = `media/${crypto.randomUUID()}.${mediaType.slice('image/'.length)}`;
    this.pictures.set(this.#beside(name), key);
    return this.add('image', name, mediaType, new Uint8Array());
  }

  /** The path of the styles, numbering or settings, which is made if the template has none. */
  ensure(kind: 'styles' | 'numbering' | 'settings'): string {
    const path = this.#ensured.get(kind) ?? this.related(kind)[0];
    if (path) return path;
    const name = `${kind}${this.parts.has(this.#beside(`${kind}.xml`)) ? this.#prefix : ''}.xml`;
    this.add(kind, name, `${WORD_TYPE}.${kind}+xml`, `<w:${kind} xmlns:w="${MAIN}"/>`);
    this.#ensured.set(kind, this.#beside(name));
    return this.#beside(name);
  }

  /** Goes at the end of the part's root element, when `finish` is called. */
  append(path: string, xml: string): void {
    const pending = this.#additions.get(path) ?? [];
    pending.push(xml);
    this.#additions.set(path, pending);
  }

  finish(): Parts {
    if (this.#unrelated.size > 0) this.#dropUnrelated();
    for (const [path, pending] of this.#additions) {
      const xml = this.parts.has(path)
        ? this.read(path)
        : `<Relationships xmlns="${PACKAGE}/relationships"/>`;
      const open = withEndTag(xml);
      const end = open.lastIndexOf('</');
      this.write(path, open.slice(0, end) + pending.join('') + open.slice(end));
    }
    this.#additions.clear();
    return this.parts;
  }

  #relationsOf(from: string): Relation[] {
    if (!this.parts.has(relationsPath(from))) return [];
    const entries = childrenNamed(parseXml(this.read(relationsPath(from))), 'Relationship');
    return entries.map(({ attributes }) => relationOf(from, attributes));
  }

  #dropEntries(path: string, isUnwanted: (entry: Element) => boolean): void {
    const root = parseTree(this.read(path));
    root.children = root.children.filter((entry) => !(isElement(entry) && isUnwanted(entry)));
    this.write(path, toXml(root));
  }

  #dropUnrelated(): void {
    const gone = this.#unrelated;
    for (const from of gone) for (const { path } of this.#relationsOf(from)) gone.add(path);
    const kept = new Set(['', ...this.parts.keys()].filter((path) => !gone.has(path)));
    for (const from of kept)
      for (const { path } of this.#relationsOf(from)) if (gone.delete(path)) kept.add(path);
    for (const path of gone) {
      this.parts.delete(path);
      this.parts.delete(relationsPath(path));
    }
    this.#dropEntries(CONTENT_TYPES, ({ attributes }) =>
      gone.has(attributes.get('PartName')?.slice(1) ?? ''),
    );
  }

  #beside(name: string): string {
    return this.main.replace(/[^/]*$/, '') + name;
  }
}

/** Gives an empty root element an end tag. */
export function withEndTag(xml: string): string {
  const whole = xml.trimEnd();
  return whole.endsWith('/>') ? `${whole.slice(0, -2)}></${/<([\w:]+)/.exec(whole)?.[1]}>` : whole;
}
