import { unescapeText } from '../../../formats/xml/characters.ts';
import type { Span } from './edits.ts';

// The body is well-formed and may be megabytes long, so this looks only at the few tags that matter.

const TAGS = /<(\/?)w:(p|pStyle|outlineLvl|numId|pPrChange|fldChar|fldSimple|instrText)(?=[\s/>])([^>]*)>/g;
const TEXT = /<w:t(?:\s[^>]*)?(?<!\/)>([^<]*)|<w:(?:tab|br|cr)\s*\/>|<w:noBreakHyphen\s*\/>/g;

export interface Placed extends Span {
  style?: string;
  /** From 1, if the paragraph has its own. */
  level?: number;
  list?: string;
}

/** A table of contents, or of figures. */
export interface TocField {
  instruction: string;
  /** The elements that make it a field, from its beginning to its end. */
  marks: Span[];
  first: Placed;
  last: Placed;
}

export function attributeOf(tag: string, name = 'val'): string | undefined {
  return new RegExp(`\\sw:${name}\\s*=\\s*(["'])(.*?)\\1`, 's').exec(tag)?.[2];
}

/** A paragraph's text on one line, without that of its text boxes. */
export function lineIn(xml: string): string {
  const own = xml.replace(/<w:txbxContent>.*?<\/w:txbxContent>/gs, '');
  const pieces = Array.from(
    own.matchAll(TEXT),
    ([tag, text]) => text ?? (tag.includes('Hyphen') ? '-' : ' '),
  );
  return unescapeText(pieces.join('')).trim();
}

/** Gives the tables of contents, and the paragraphs outside text boxes that `isWanted` picks. */
export function readOutline(
  xml: string,
  isWanted: (paragraph: Placed) => boolean,
): { paragraphs: Placed[]; tables: TocField[] } {
  const paragraphs: Placed[] = [];
  const tables: TocField[] = [];
  const open: Placed[] = [];
  const fields: TocField[] = [];
  let isFormer = false;
  for (const { 0: tag, 1: closes, 2: name, 3: rest = '', index: start } of xml.matchAll(TAGS)) {
    const isEmpty = rest.endsWith('/');
    const end = start + tag.length;
    const paragraph = open.at(-1);
    if (name === 'p' && !closes && !isEmpty) open.push({ start, end });
    else if (name === 'pPrChange') isFormer = !closes && !isEmpty;
    if (!paragraph || isFormer) continue;
    if (closes) {
      if (name !== 'p') continue;
      paragraph.end = end;
      open.pop();
      if (open.length === 0 && isWanted(paragraph)) paragraphs.push(paragraph);
    } else if (name === 'pStyle') paragraph.style = attributeOf(rest);
    else if (name === 'outlineLvl') paragraph.level = Number(attributeOf(rest)) + 1;
    else if (name === 'numId') paragraph.list = attributeOf(rest);
    else if (name === 'fldChar' || name === 'fldSimple' || name === 'instrText') {
      const endTag = isEmpty ? '' : `</w:${name}>`;
      const contentEnd = xml.indexOf(endTag, end);
      const type = attributeOf(rest, 'fldCharType');
      if (name === 'fldSimple' || type === 'begin')
        fields.push({
          instruction: attributeOf(rest, 'instr') ?? '',
          marks: [],
          first: paragraph,
          last: paragraph,
        });
      const field = fields.at(-1);
      if (!field) continue;
      field.marks.push({ start, end: contentEnd + endTag.length });
      if (name === 'instrText') field.instruction += xml.slice(end, contentEnd);
      if (name !== 'fldSimple' && type !== 'end') continue;
      fields.pop();
      if (/^\s*TOC\b/i.test(field.instruction) && fields.length === 0)
        tables.push({ ...field, instruction: unescapeText(field.instruction).trim(), last: paragraph });
    }
  }
  return { paragraphs, tables };
}
