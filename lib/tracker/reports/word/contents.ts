import type { Canvas } from './canvas.ts';
import { FIELD_END, fieldStart, run } from './markup.ts';

export const CONTENTS_LEVELS = 2;

/** Only a word processor knows the page numbers. It adds them when the field is updated. */
export function drawContents(canvas: Canvas): string {
  const { headings } = canvas;
  const deepest = headings.reduce((most, { level }) => Math.max(most, level), CONTENTS_LEVELS);
  return headings
    .map(({ level, text, bookmark }, at) => {
      const start = at === 0 ? fieldStart(`TOC \\o "1-${deepest}" \\h \\z`) : '';
      const end = at === headings.length - 1 ? FIELD_END : '';
      const link = `<w:hyperlink w:anchor="${bookmark}">${run(text)}</w:hyperlink>`;
      return canvas.paragraph(level === 1 ? 'TOC1' : level === 2 ? 'TOC2' : 'TOC3', start + link + end);
    })
    .join('');
}
