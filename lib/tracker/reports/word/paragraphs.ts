import { unescapeText } from '../../../formats/xml/characters.ts';
import { XmlScanner } from '../../../formats/xml/scanner.ts';

export interface Span {
  start: number;
  end: number;
}

export interface Edit extends Span {
  xml: string;
}

/** A paragraph of a template, and where it lies in its part's source. */
export interface Paragraph extends Span {
  /** Where its end tag starts. */
  contentEnd: number;
  style?: string;
  /** Its `w:t` elements. Word splits text among them at will, even inside a word. */
  pieces: (Span & { text: string })[];
  text: string;
  /** In a table or a text box. */
  isNested: boolean;
  /** Where it first holds something to keep when its text is replaced: a break, a picture, a section's end. */
  keepsAt?: number;
  endsSection?: boolean;
}

const KEPT = new Set([
  'w:br',
  'w:drawing',
  'w:pict',
  'w:object',
  'w:fldChar',
  'w:sectPr',
  'w:pageBreakBefore',
]);

export function readParagraphs(xml: string): Paragraph[] {
  const scanner = new XmlScanner(xml, 'document');
  const paragraphs: Paragraph[] = [];
  const open: Paragraph[] = [];
  let tables = 0;
  let textTag: Span = { start: 0, end: 0 };
  for (let token = scanner.next(); token !== 'end'; token = scanner.next()) {
    const { name, start, end } = scanner;
    const current = open.at(-1);
    if (token === 'open') {
      if (name === 'w:tbl') tables++;
      else if (name === 'w:t') textTag = { start, end };
      else if (name === 'w:p') {
        const isNested = tables + open.length > 0;
        const paragraph: Paragraph = { start, end, contentEnd: end, pieces: [], text: '', isNested };
        paragraphs.push(paragraph);
        open.push(paragraph);
      } else if (current && name === 'w:pStyle') current.style ??= scanner.attributes.get('w:val');
      else if (current && KEPT.has(name)) {
        current.keepsAt ??= start;
        current.endsSection ||= name === 'w:sectPr';
      }
    } else if (token === 'close') {
      if (name === 'w:tbl') tables--;
      else if (name === 'w:p') Object.assign(open.pop() ?? {}, { contentEnd: start, end });
      else if (current && name === 'w:t') {
        const text = unescapeText(xml.slice(textTag.end, start));
        current.pieces.push({ start: textTag.start, end, text });
        current.text += text;
      }
    }
  }
  return paragraphs;
}

/** Edits never see each other's output, so users' text is never read as a placeholder. */
export function applyEdits(xml: string, edits: Edit[]): string {
  let done = '';
  let copiedTo = 0;
  for (const edit of [...edits].sort((a, b) => a.start - b.start || a.end - b.end)) {
    done += xml.slice(copiedTo, edit.start) + edit.xml;
    copiedTo = edit.end;
  }
  return done + xml.slice(copiedTo);
}
