import { escapeAttribute } from '../../../formats/xml/characters.ts';
import { parseXml } from '../../../formats/xml/document.ts';
import { childNamed, childrenNamed } from '../../../formats/xml/element.ts';
import { BOLD, borders, colour, INK, KEEP_NEXT, MUTED, RULE, shading, TINT } from './markup.ts';

interface Style {
  name: string;
  type?: 'character' | 'table';
  paragraph?: string;
  run?: string;
  table?: string;
}

const MONOSPACE = '<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New" w:cs="Courier New"/>';
const BOX = ['top', 'left', 'bottom', 'right'];
const INSET = '<w:ind w:left="120" w:right="120"/>';

const size = (points: number): string => `<w:sz w:val="${points * 2}"/>`;
const spacing = (before: number, after: number, line = 240): string =>
  `<w:spacing w:before="${before}" w:after="${after}" w:line="${line}" w:lineRule="auto"/>`;

function heading(level: number, points: number, before: number): Style {
  const rule = level === 1 ? `<w:pBdr>${borders(['bottom'], INK, 8, 4)}</w:pBdr>` : '';
  return {
    name: `heading ${level}`,
    paragraph: `${KEEP_NEXT}<w:keepLines/>${rule}${spacing(before, level === 1 ? 200 : 100)}<w:outlineLvl w:val="${level - 1}"/>`,
    run: BOLD + colour(level > 3 ? MUTED : INK) + size(points),
  };
}

const STYLES = {
  Normal: { name: 'Normal' },
  BodyText: { name: 'Body Text', paragraph: spacing(0, 120, 276) },
  Title: { name: 'Title', paragraph: spacing(120, 240), run: BOLD + colour(INK) + size(30) },
  Subtitle: { name: 'Subtitle', run: colour(MUTED) + size(16) },
  Heading1: heading(1, 18, 440),
  Heading2: heading(2, 13, 360),
  Heading3: heading(3, 11, 240),
  Heading4: heading(4, 10, 200),
  Heading5: heading(5, 10, 160),
  Heading6: heading(6, 9, 160),
  TOCHeading: { name: 'TOC Heading', paragraph: spacing(0, 200), run: BOLD + colour(INK) + size(18) },
  TOC1: { name: 'toc 1', paragraph: spacing(160, 60), run: BOLD },
  TOC2: { name: 'toc 2', paragraph: `${spacing(0, 60)}<w:ind w:left="280"/>` },
  TOC3: { name: 'toc 3', paragraph: `${spacing(0, 60)}<w:ind w:left="560"/>`, run: size(9) },
  Header: { name: 'header', run: colour(MUTED) + size(8) },
  Footer: { name: 'footer', run: colour(MUTED) + size(8) },
  Caption: {
    name: 'caption',
    paragraph: `${spacing(60, 200)}<w:jc w:val="center"/>`,
    run: `<w:i/>${colour(MUTED)}${size(9)}`,
  },
  ListParagraph: { name: 'List Paragraph', paragraph: spacing(0, 70, 276) },
  Quote: {
    name: 'Quote',
    paragraph: `<w:pBdr>${borders(['left'], RULE, 18, 8)}</w:pBdr>${spacing(0, 120, 276)}<w:ind w:left="240"/>`,
    run: colour(MUTED),
  },
  Hyperlink: { name: 'Hyperlink', type: 'character', run: `${colour('1F5AA6')}<w:u w:val="single"/>` },
  ReportCode: {
    name: 'Report Code',
    paragraph: `<w:pBdr>${borders(BOX, RULE, 4, 5)}</w:pBdr>${shading(TINT)}${spacing(120, 180)}${INSET}<w:jc w:val="left"/>`,
    run: `${MONOSPACE}<w:noProof/>${size(8.5)}`,
  },
  ReportInlineCode: {
    name: 'Report Inline Code',
    type: 'character',
    run: `${MONOSPACE}<w:noProof/>${size(9)}`,
  },
  ReportNote: {
    name: 'Report Note',
    paragraph: `<w:pBdr>${borders(['left'], RULE, 12, 5)}</w:pBdr>${spacing(120, 180)}${INSET}`,
    run: colour(MUTED) + size(9),
  },
  ReportListing: {
    name: 'Report Listing Title',
    paragraph: `${KEEP_NEXT}${spacing(120, 0)}<w:jc w:val="left"/>`,
    run: `<w:i/>${colour(MUTED)}${size(9)}`,
  },
  ReportFigure: { name: 'Report Figure', paragraph: `${KEEP_NEXT}${spacing(120, 0)}<w:jc w:val="center"/>` },
  ReportCell: { name: 'Report Cell', paragraph: `${spacing(50, 50)}<w:jc w:val="left"/>`, run: size(9) },
  ReportGap: { name: 'Report Gap', paragraph: spacing(0, 0), run: size(6) },
  ReportTable: {
    name: 'Report Table',
    type: 'table',
    table: `<w:tblBorders>${borders(['top', 'bottom', 'insideH'], RULE)}</w:tblBorders><w:tblCellMar><w:left w:w="100" w:type="dxa"/><w:right w:w="100" w:type="dxa"/></w:tblCellMar>`,
  },
} satisfies Record<string, Style>;

export type StyleKey = keyof typeof STYLES;
export type StyleIds = Record<StyleKey, string>;

function styleXml(id: string, { name, type, paragraph, run, table }: Style, normal: string): string {
  const wrap = (tag: string, content?: string): string => (content ? `<w:${tag}>${content}</w:${tag}>` : '');
  const isNormal = name === 'Normal';
  const base = type || isNormal ? '' : `<w:basedOn w:val="${normal}"/><w:next w:val="${normal}"/>`;
  const flag = isNormal ? ' w:default="1"' : name.startsWith('Report') ? ' w:customStyle="1"' : '';
  return `<w:style w:type="${type ?? 'paragraph'}"${flag} w:styleId="${id}"><w:name w:val="${name}"/>${base}<w:qFormat/>${wrap('pPr', paragraph)}${wrap('rPr', run)}${wrap('tblPr', table)}</w:style>`;
}

/** A template's styles win. They are found by name, because Word translates their ids. */
export function resolveStyles(stylesXml: string): { ids: StyleIds; missing: string } {
  const idByName = new Map(
    childrenNamed(parseXml(stylesXml), 'style').map((style) => [
      childNamed(style, 'name')?.attributes.get('w:val')?.toLowerCase(),
      escapeAttribute(style.attributes.get('w:styleId') ?? ''),
    ]),
  );
  const taken = new Set(idByName.values());
  const ids = {} as StyleIds;
  let missing = '';
  for (const [key, style] of Object.entries(STYLES) as [StyleKey, Style][]) {
    const own = idByName.get(style.name.toLowerCase());
    ids[key] = own || (taken.has(key) ? `Parapet${key}` : key);
    if (!own) missing += styleXml(ids[key], style, ids.Normal);
  }
  return { ids, missing };
}
