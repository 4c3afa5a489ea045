import type { Severity } from '../../findings/severity.ts';
import type { Fact, ReportBlock } from '../document.ts';
import type { Canvas } from './canvas.ts';
import { drawMarkdown, headingStyle } from './markdown.ts';
import { BOLD, colour, MUTED, run, shading } from './markup.ts';
import { drawPicture } from './picture.ts';
import { alignment, drawTable, type WordCell } from './table.ts';

export function drawHeading(
  canvas: Canvas,
  level: number,
  text: string,
  properties = '',
  anchor = '',
): string {
  return canvas.paragraph(headingStyle(level), (anchor && canvas.anchor(anchor)) + run(text), properties);
}

function linked(canvas: Canvas, text: string, anchor: string): string {
  return `<w:hyperlink w:anchor="${anchor}">${run(text, `<w:rStyle w:val="${canvas.styles.Hyperlink}"/>`)}</w:hyperlink>`;
}

function severityCell({ words }: Canvas, severity: Severity, label: string): WordCell {
  const { fill, ink } = words.colours(severity);
  return { runs: run(label, BOLD + colour(ink)), fill };
}

function factRow({ label, value }: Fact): WordCell[] {
  return [{ runs: run(label, colour(MUTED)) }, { runs: run(value) }];
}

function drawFacts(canvas: Canvas, rows: WordCell[][]): string {
  return rows.length > 0 ? drawTable(canvas, { widths: [24, 76], rows }) : '';
}

/** Each bar is a shaded paragraph, which every reader draws alike and anyone can edit. */
function drawChart(canvas: Canvas, { bars }: ReportBlock & { type: 'chart' }): string {
  const most = Math.max(1, ...bars.map(({ count }) => count));
  const room = canvas.page.width * 0.76 - 400;
  const rows = bars.map(({ severity, label, count, countText }): WordCell[] => {
    const bar = `${shading(canvas.words.colours(severity).fill)}<w:ind w:right="${Math.floor(room * (1 - count / most))}"/>`;
    return [
      { runs: run(label) },
      { runs: run(countText, BOLD), properties: alignment('right') },
      { runs: '', properties: count > 0 ? bar : '' },
    ];
  });
  return drawTable(canvas, { widths: [16, 8, 76], rows });
}

function drawColumns(canvas: Canvas, { columns, rows }: ReportBlock & { type: 'table' }): string {
  const monospace = `<w:rStyle w:val="${canvas.styles.ReportInlineCode}"/>`;
  const head = columns.map(({ title, align }) => ({ runs: run(title, BOLD), properties: alignment(align) }));
  return drawTable(canvas, {
    widths: columns.map(({ width }) => width),
    head: columns.some(({ title }) => title) ? head : undefined,
    rows: rows.map((row) =>
      row.map(({ text, severity, link }, at) =>
        severity
          ? severityCell(canvas, severity, text)
          : {
              runs: link ? linked(canvas, text, link) : run(text, columns[at]?.monospace ? monospace : ''),
              properties: alignment(columns[at]?.align),
            },
      ),
    ),
  });
}

function drawBlock(canvas: Canvas, block: ReportBlock): string {
  switch (block.type) {
    case 'heading':
      return drawHeading(canvas, block.level, block.text, '', block.anchor);
    case 'paragraph':
      return canvas.paragraph(
        'BodyText',
        block.link ? linked(canvas, block.text, block.link) : run(block.text),
      );
    case 'markdown':
      return drawMarkdown(canvas, block.blocks);
    case 'facts':
      return drawFacts(canvas, block.facts.map(factRow));
    case 'table':
      return drawColumns(canvas, block);
    case 'chart':
      return drawChart(canvas, block);
    case 'image':
      return drawPicture(canvas, block);
    case 'listing':
      return (
        canvas.paragraph('ReportListing', run(block.title)) + canvas.paragraph('ReportCode', run(block.text))
      );
    case 'placeholder':
      return canvas.paragraph('ReportNote', run(block.text));
    case 'finding': {
      canvas.listInContents(block.level);
      const band = [
        severityCell(canvas, block.severity, block.severityFact.label),
        severityCell(canvas, block.severity, block.severityFact.value),
      ];
      return (
        drawHeading(canvas, block.level, `${block.ref} ${block.title}`, '', block.anchor) +
        drawFacts(canvas, [band, ...block.facts.map(factRow)]) +
        drawBlocks(canvas, block.blocks)
      );
    }
  }
}

export function drawBlocks(canvas: Canvas, blocks: ReportBlock[]): string {
  return blocks.map((block) => drawBlock(canvas, block)).join('');
}
