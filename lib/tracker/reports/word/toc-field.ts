import { escapeText } from '../../../formats/xml/characters.ts';
import type { OutlineStyle } from './heading-styles.ts';
import type { Placed, TocField } from './outline.ts';

const ALTERNATE =
  '<mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" xmlns:w15="http://schemas.microsoft.com/office/word/2012/wordml">';
const HOLDS_SOMETHING = /<w:(t[\s>]|br\b|drawing|pict|object|fldChar|sectPr)/;
const STARTS_PAGE = /<w:pageBreakBefore\s*\/>/;
const SECTION = /<w:sectPr\b.*<\/w:sectPr>/s;
const BOOKMARKS = /<w:bookmark(?:Start|End)\b[^>]*\/>/g;

/**
 * A run's content that only Word sees. LibreOffice freezes the page numbers inside a TOC field, and works
 * them out anywhere else.
 */
export function forWordAlone(xml: string): string {
  return `${ALTERNATE}<mc:Choice Requires="w15">${xml}</mc:Choice><mc:Fallback/></mc:AlternateContent>`;
}

export function tocMarks(instruction: string): [start: string, end: string] {
  const inRun = (xml: string): string => `<w:r>${forWordAlone(xml)}</w:r>`;
  const mark = (type: string): string => inRun(`<w:fldChar w:fldCharType="${type}"/>`);
  const text = inRun(`<w:instrText xml:space="preserve"> ${escapeText(instruction)} </w:instrText>`);
  return [mark('begin') + text + mark('separate'), mark('end')];
}

/** What a TOC field's switches ask for. */
export interface Switches {
  levelOf(paragraph: Placed, style: OutlineStyle | undefined): number | undefined;
  showsPage(level: number): boolean;
}

/** Undefined for a table of anything but the whole document's headings. */
export function readSwitches(instruction: string): Switches | undefined {
  const given = new Map(
    Array.from(
      instruction.matchAll(/\\([a-z])\s*(?:"([^"]*)"|([^\s\\]*))/gi),
      ([, name = '', quoted, bare]) => [name.toLowerCase(), quoted ?? bare ?? ''],
    ),
  );
  const has = (names: string): boolean => [...names].some((name) => given.has(name));
  if (has('abc') || (has('fl') && !has('otu'))) return undefined;
  const covers = (name: string, level = 0): boolean => {
    const [from = 1, to = 9] = given.get(name)?.match(/\d/g)?.map(Number) ?? [];
    return level >= from && level <= to;
  };
  const named = new Map(
    Array.from(given.get('t')?.matchAll(/([^,;]+)[,;]\s*([1-9])/g) ?? [], ([, name = '', level]) => [
      name.trim().toLowerCase(),
      Number(level),
    ]),
  );
  return {
    levelOf(paragraph, { name, level }: OutlineStyle = { name: '' }) {
      const heading = has('o') || !has('tu') ? Number(/^heading (\d)$/.exec(name)?.[1]) : undefined;
      const outlined = has('u') ? (paragraph.level ?? level) : undefined;
      return named.get(name) ?? [outlined, heading].find((each) => covers('o', each));
    },
    showsPage: (level) => !has('n') || !covers('n', level),
  };
}

/** The names of the end tags that have no start tag in `xml`, and of the start tags that have no end tag. */
function unmatched(xml: string): string {
  const names: string[] = [];
  for (const [, closes, name = ''] of xml.matchAll(/<(\/?)([\w:]+)(?=[\s>])[^>]*(?<!\/)>/g)) {
    if (closes && names.at(-1) === name) names.pop();
    else names.push(closes + name);
  }
  return names.join(' ');
}

/** What to keep of a field's first and last paragraphs, when the text up to `end` is replaced. */
interface Surroundings {
  /** A paragraph with what came before the field, or else the properties that the first entry takes over. */
  head: string;
  properties: string;
  /** Those of the dropped paragraphs. */
  bookmarks: string;
  /** The start of a paragraph for what follows the field, if anything does. */
  reopening: string;
  end: number;
}

/** Undefined if the field cannot be cut out of its paragraphs. */
export function surroundings(xml: string, { first, last, marks }: TocField): Surroundings | undefined {
  const isSimple = marks.length === 1;
  const before = xml.slice(first.start, marks[0]?.start) + (isSimple ? '' : '</w:r>');
  const run = isSimple ? '' : '<w:r>';
  const fieldEnd = marks.at(-1)?.end ?? last.end;
  const after = xml.slice(fieldEnd, last.end);
  if (
    unmatched(before) !== 'w:p' ||
    unmatched(run + after) !== '/w:p' ||
    unmatched(xml.slice(first.start, last.end))
  )
    return undefined;
  const head = `${before.replace(SECTION, '')}</w:p>`;
  const own = /^<w:p\b[^>]*>\s*(<w:pPr>.*?<\/w:pPr>(?!\s*<\/w:pPrChange))/s.exec(
    xml.slice(last.start, last.end),
  );
  const properties = (first === last ? own?.[1]?.replace(STARTS_PAGE, '') : own?.[1]) ?? '';
  const reopening = `<w:p>${properties}${run}`;
  const tail = reopening + after;
  const [keptHead = '', keptTail = ''] = [head, tail].map((each) => (HOLDS_SOMETHING.test(each) ? each : ''));
  const dropped = (keptHead ? '' : head) + (keptTail ? '' : tail);
  return {
    head: keptHead,
    properties: !keptHead && STARTS_PAGE.test(head) ? '<w:pageBreakBefore/>' : '',
    bookmarks: dropped.match(BOOKMARKS)?.join('') ?? '',
    reopening: keptTail && reopening,
    end: keptTail ? fieldEnd : last.end,
  };
}
