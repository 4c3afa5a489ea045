import type { ImageBlock } from '../document.ts';
import type { Words } from '../words/words.ts';
import { readOutlineStyles } from './heading-styles.ts';
import { justifiedStyles, withoutJustification } from './justified.ts';
import { type WordPackage, withEndTag } from './package.ts';
import { MIN_PASSAGE } from './set-aside.ts';
import { resolveStyles, type StyleIds, type StyleKey } from './styles.ts';

export const LIST_INDENT = 400;
export const DEEPEST_LIST = 8;
export const CONTENTS_LEVELS = 2;
const ITEMS_AT_ONCE = 200;

function listXml(id: number, depth: number, start: number | undefined): string {
  const levels = Array.from({ length: depth + 1 }, (_, level) => {
    const [format, mark] =
      start === undefined ? ['bullet', level % 2 ? '–' : '•'] : ['decimal', `%${level + 1}.`];
    return `<w:lvl w:ilvl="${level}"><w:start w:val="${start ?? 1}"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${mark}"/><w:lvlJc w:val="left"/><w:pPr><w:ind w:left="${LIST_INDENT * (level + 1)}" w:hanging="${LIST_INDENT}"/></w:pPr></w:lvl>`;
  });
  return `<w:abstractNum w:abstractNumId="${id}"><w:multiLevelType w:val="multilevel"/>${levels.join('')}</w:abstractNum>`;
}

/** What drawing adds to a template besides text: styles, lists, pictures, and ids that it does not use. */
export class Canvas {
  readonly file: WordPackage;
  readonly words: Words;
  readonly styles: StyleIds;
  /** The deepest level of heading that the standard table of contents lists. */
  contentsDepth: number = CONTENTS_LEVELS;
  /** The room between the margins where drawing now happens, in twentieths of a point. */
  page = { width: 0, height: 0 };
  readonly #justified: Set<string>;
  readonly #numberingPath: string;
  readonly #taken = new Set<number>();
  readonly #lists = new Map<string, { id: number; xml: string }>();
  readonly #images = new Map<string, string>();
  readonly #anchors = new Set<string>();
  #headingStyles: string[] | undefined;
  #lastId = 0;

  constructor(file: WordPackage, sources: string[], words: Words) {
    this.words = words;
    this.file = file;
    const stylesPath = file.ensure('styles');
    const stylesXml = withEndTag(file.read(stylesPath));
    const { ids, missing } = resolveStyles(stylesXml);
    this.#justified = justifiedStyles(stylesXml.replace(/<\/[\w:]+>$/, (end) => missing + end));
    file.append(stylesPath, missing);
    this.styles = ids;
    this.#numberingPath = file.ensure('numbering');
    for (const xml of [...sources, file.read(this.#numberingPath)])
      for (const [, id] of xml.matchAll(/id=["'](\d+)/gi)) this.#taken.add(Number(id));
  }

  newId(): number {
    do this.#lastId++;
    while (this.#taken.has(this.#lastId));
    return this.#lastId;
  }

  paragraph(style: StyleKey, runs: string, properties = ''): string {
    const start = `<w:p><w:pPr><w:pStyle w:val="${this.styles[style]}"/>${properties}</w:pPr>`;
    const isKept = runs.length < MIN_PASSAGE || this.#hasHeading(start);
    return `${this.unstretched(start, runs)}${isKept ? runs : this.file.setAside.offer(runs)}</w:p>`;
  }

  /** Draws rows or blocks. The first and the last are never set aside, since they show what kind they are. */
  drawEach<Item>(items: Item[], draw: (item: Item, at: number) => string): string {
    let xml = '';
    for (let from = 0; from < items.length; ) {
      const isEdge = from === 0 || from === items.length - 1;
      const to = isEdge ? from + 1 : Math.min(from + ITEMS_AT_ONCE, items.length - 1);
      const drawn = items
        .slice(from, to)
        .map((item, at) => draw(item, from + at))
        .join('');
      xml += isEdge || this.#hasHeading(drawn) ? drawn : this.file.setAside.offer(drawn);
      from = to;
    }
    return xml;
  }

  /** A table of contents reads these. */
  #hasHeading(xml: string): boolean {
    this.#headingStyles ??= [...readOutlineStyles(this)].flatMap(([id, { level = 10 }]) =>
      level < 10 ? id : [],
    );
    return this.#headingStyles.some((id) => xml.includes(`<w:pStyle w:val="${id}"/>`));
  }

  /** Justification would stretch the line before a line break across the page, so such a paragraph goes without. */
  unstretched(start: string, runs: string): string {
    return runs.includes('<w:br/>')
      ? withoutJustification(start, this.#justified, this.styles.Normal)
      : start;
  }

  /** The contents reach down to the findings' headings. */
  listInContents(level: number): void {
    this.contentsDepth = Math.max(this.contentsDepth, level);
  }

  /** The mark that links to this name lead to. Word allows a name once, so it is empty from then on. */
  anchor(name: string): string {
    if (this.#anchors.has(name)) return '';
    this.#anchors.add(name);
    const id = this.newId();
    return `<w:bookmarkStart w:id="${id}" w:name="${name}"/><w:bookmarkEnd w:id="${id}"/>`;
  }

  /** Each numbered list gets a definition of its own, so that it counts afresh. */
  list(depth: number, start: number | undefined): number {
    const key = start === undefined ? `bullets ${depth}` : `numbers ${this.#lists.size}`;
    const known = this.#lists.get(key);
    if (known) return known.id;
    const id = this.newId();
    this.#lists.set(key, { id, xml: listXml(id, depth, start) });
    return id;
  }

  /** Gives the id of the relation to a picture, which is stored once. */
  image({ key, mediaType }: ImageBlock): string {
    const id = this.#images.get(key) ?? this.file.addPicture(key, mediaType);
    this.#images.set(key, id);
    return id;
  }

  /** Word wants every definition before the first `w:num`, so the new ones go between the two. */
  saveLists(): void {
    const xml = withEndTag(this.file.read(this.#numberingPath));
    const at = xml.search(/<w:num[\s>]|<w:numIdMacAtCleanup|<\/w:numbering>/);
    const lists = [...this.#lists.values()];
    const definitions = lists.map((list) => list.xml).join('');
    const uses = lists.map(({ id }) => `<w:num w:numId="${id}"><w:abstractNumId w:val="${id}"/></w:num>`);
    this.file.write(this.#numberingPath, xml.slice(0, at) + definitions + uses.join('') + xml.slice(at));
  }
}
