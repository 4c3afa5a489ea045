import type { Block, Cell, Inline } from '../../../formats/markdown/parse.ts';
import { DENSE_TEXT_SIZE, fitTable } from '../column-widths.ts';
import { type Canvas, DEEPEST_LIST, LIST_INDENT } from './canvas.ts';
import { BOLD, borders, KEEP_NEXT, RELATIONS, RULE, run } from './markup.ts';
import type { StyleKey } from './styles.ts';
import { alignment, drawTable, type WordCell } from './table.ts';

type Marks = Partial<Record<'strong' | 'emphasis' | 'strike' | 'link' | 'dense', boolean>>;

const TWIPS_PER_POINT = 20;
/** In points. No more columns fit this than the 63 with which Word opens a table. */
const WIDEST_TABLE = 1150;

interface Nesting {
  depth: number;
  style: StyleKey;
}

export function headingStyle(level: number): StyleKey {
  return `Heading${Math.min(level, 6)}` as StyleKey;
}

function linkTarget(href: string): string | undefined {
  if (!URL.canParse(href)) return undefined;
  return /^mailto:/i.test(href) && !/^mailto:[\w.+-]+@\w[\w.-]*(\?|$)/i.test(href) ? undefined : href;
}

function drawInlines(canvas: Canvas, inlines: Inline[], marks: Marks = {}): string {
  const look = (style: StyleKey | undefined): string =>
    (style ? `<w:rStyle w:val="${canvas.styles[style]}"/>` : '') +
    (marks.strong ? BOLD : '') +
    (marks.emphasis ? '<w:i/>' : '') +
    (marks.strike ? '<w:strike/>' : '') +
    (marks.dense ? `<w:sz w:val="${2 * DENSE_TEXT_SIZE}"/>` : '');
  function draw(inline: Inline): string {
    switch (inline.type) {
      case 'text':
        return run(inline.text, look(marks.link ? 'Hyperlink' : undefined));
      case 'code':
        return run(inline.text, look('ReportInlineCode'));
      case 'break':
        return '<w:r><w:br/></w:r>';
      case 'attachment':
        return run(inline.caption);
      case 'link': {
        const target = !marks.link && linkTarget(inline.href);
        if (!target) return drawInlines(canvas, inline.children, marks);
        const runs = drawInlines(canvas, inline.children, { ...marks, link: true });
        return `<w:hyperlink xmlns:r="${RELATIONS}" r:id="${canvas.file.relate('hyperlink', target)}">${runs}</w:hyperlink>`;
      }
      default:
        return drawInlines(canvas, inline.children, { ...marks, [inline.type]: true });
    }
  }
  return inlines.map(draw).join('');
}

function drawList(canvas: Canvas, { start, items }: Block & { type: 'list' }, { depth }: Nesting): string {
  const level = Math.min(depth, DEEPEST_LIST);
  const numbering = `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="${canvas.list(level, start)}"/></w:numPr>`;
  const drawItem = (blocks: Block[]): string => {
    const lead = blocks[0]?.type === 'paragraph' ? blocks[0] : undefined;
    return (
      canvas.paragraph('ListParagraph', drawInlines(canvas, lead?.children ?? []), numbering) +
      drawMarkdown(canvas, blocks.slice(lead ? 1 : 0), { depth: level + 1, style: 'ListParagraph' })
    );
  };
  return canvas.drawEach(items, drawItem);
}

function drawGrid(canvas: Canvas, table: Block & { type: 'table' }, indent: number): string {
  const parts = fitTable(table, Math.min(WIDEST_TABLE, (canvas.page.width - indent) / TWIPS_PER_POINT));
  const drawn = parts.map(({ head, rows, widths, isDense: dense }) => {
    const cellOf = ({ align, children }: Cell, strong = false): WordCell => ({
      runs: drawInlines(canvas, children, { strong, dense }),
      properties: alignment(align),
    });
    return drawTable(canvas, {
      widths,
      head: head.map((cell) => cellOf(cell, true)),
      rows: rows.map((row) => row.map((cell) => cellOf(cell))),
      indent,
    });
  });
  return drawn.join('');
}

export function drawMarkdown(
  canvas: Canvas,
  blocks: Block[],
  nesting: Nesting = { depth: 0, style: 'BodyText' },
): string {
  const left = nesting.depth * LIST_INDENT;
  const indent = left ? `<w:ind w:left="${left}"/>` : '';
  function draw(block: Block, at: number): string {
    switch (block.type) {
      case 'paragraph': {
        const keep = blocks[at + 1]?.type === 'code' ? KEEP_NEXT : '';
        return canvas.paragraph(nesting.style, drawInlines(canvas, block.children), keep + indent);
      }
      case 'heading':
        return canvas.paragraph(headingStyle(block.level), drawInlines(canvas, block.children), indent);
      case 'code':
        return canvas.paragraph('ReportCode', run(block.text), indent);
      case 'quote':
        return drawMarkdown(canvas, block.children, { ...nesting, style: 'Quote' });
      case 'list':
        return drawList(canvas, block, nesting);
      case 'table':
        return drawGrid(canvas, block, left);
      case 'rule':
        return canvas.paragraph('BodyText', '', `<w:pBdr>${borders(['bottom'], RULE)}</w:pBdr>${indent}`);
    }
  }
  return canvas.drawEach(blocks, draw);
}
