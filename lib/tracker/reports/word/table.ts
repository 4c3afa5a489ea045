import type { Canvas } from './canvas.ts';
import { KEEP_NEXT, shading, TINT } from './markup.ts';
import { SET_ASIDE } from './set-aside.ts';

/** A row with more XML than this may be taller than a page, and must be free to split. */
const SHORT_ROW = 4000;
/** A table this short stays on one page, and a longer one starts with as many rows. */
const KEPT_ROWS = 10;

export interface WordCell {
  runs: string;
  fill?: string;
  /** Of its paragraph. */
  properties?: string;
}

export interface WordTable {
  /** Percent of the width. */
  widths: number[];
  head?: WordCell[];
  rows: WordCell[][];
  indent?: number;
}

export function alignment(side: string | undefined): string {
  return side ? `<w:jc w:val="${side}"/>` : '';
}

export function drawTable(canvas: Canvas, { widths, head, rows, indent = 0 }: WordTable): string {
  const total = canvas.page.width - indent;
  const grid = widths.map((share) => Math.floor((total * share) / 100));
  function row(cells: WordCell[], keepsNext: boolean, isHead = false): string {
    const content = grid
      .map((width, at) => {
        const { runs = '', fill = isHead ? TINT : '', properties = '' } = cells[at] ?? {};
        const text = canvas.paragraph('ReportCell', runs, (keepsNext ? KEEP_NEXT : '') + properties);
        return `<w:tc><w:tcPr><w:tcW w:w="${width}" w:type="dxa"/>${fill && shading(fill)}</w:tcPr>${text}</w:tc>`;
      })
      .join('');
    const whole = content.length < SHORT_ROW && !content.includes(`<${SET_ASIDE}`) ? '<w:cantSplit/>' : '';
    return `<w:tr><w:trPr>${whole}${isHead ? '<w:tblHeader/>' : ''}</w:trPr>${content}</w:tr>`;
  }
  return [
    `<w:tbl><w:tblPr><w:tblStyle w:val="${canvas.styles.ReportTable}"/><w:tblW w:w="${total}" w:type="dxa"/>`,
    `<w:tblInd w:w="${indent}" w:type="dxa"/><w:tblLayout w:type="fixed"/></w:tblPr>`,
    `<w:tblGrid>${grid.map((width) => `<w:gridCol w:w="${width}"/>`).join('')}</w:tblGrid>`,
    head ? row(head, true, true) : '',
    canvas.drawEach(rows, (cells, at) => row(cells, at < KEPT_ROWS - 1 && at < rows.length - 1)),
    // Word joins tables that have no paragraph between them.
    `</w:tbl>${canvas.paragraph('ReportGap', '')}`,
  ].join('');
}
