import type { ClientReport } from '../document.ts';
import { pack } from './archive.ts';
import { drawBlocks, drawHeading } from './blocks.ts';
import { Canvas } from './canvas.ts';
import { drawContents } from './contents.ts';
import { textElement } from './markup.ts';
import { applyEdits, type Edit } from './paragraphs.ts';
import { blockPlaceholders, textPlaceholders } from './placeholders.ts';
import type { Story, Template } from './template.ts';

type Paragraph = Story['paragraphs'][number];

/** A value takes the look of the run in which its placeholder starts. */
function fillText({ pieces, placeholders }: Paragraph, report: ClientReport): (Edit & { text: string })[] {
  let offset = 0;
  return pieces.map((piece) => {
    let text = '';
    let copiedTo = 0;
    for (const { name, start, end } of placeholders) {
      if (end <= offset || start >= offset + piece.text.length) continue;
      if (start >= offset)
        text += piece.text.slice(copiedTo, start - offset) + (textPlaceholders.get(name)?.(report) ?? '');
      copiedTo = end - offset;
    }
    text += piece.text.slice(copiedTo);
    offset += piece.text.length;
    return { ...piece, text, xml: textElement(text) };
  });
}

/** The page of the section that holds this place, whose properties come at its end. */
function pageAt(xml: string, place: number): Canvas['page'] {
  const section = xml.slice(xml.indexOf('<w:sectPr', place)).split('</w:sectPr>', 1)[0] ?? '';
  const measure = (tag: string, name: string, usual: number): number =>
    Number(new RegExp(`<w:${tag}\\b[^>]*\\sw:${name}="(\\d+)[".]`).exec(section)?.[1] ?? usual);
  const margin = (side: string): number => measure('pgMar', side, 1440);
  const width = measure('pgSz', 'w', 11906) - margin('left') - margin('right');
  return {
    width: Math.max(4000, Math.floor(width / Math.max(1, measure('cols', 'num', 1)))),
    height: Math.max(4000, measure('pgSz', 'h', 16838) - margin('top') - margin('bottom')),
  };
}

function drawNamed(canvas: Canvas, name: string, report: ClientReport): string {
  if (name === 'details') return drawBlocks(canvas, [{ type: 'facts', facts: report.cover.facts }]);
  const section = report.sections.find((each) => name === each.name || name === `${each.name}_section`);
  if (!section) return '';
  const pageBreak = section.startsPage ? '<w:pageBreakBefore/>' : '';
  const heading = name === section.name ? '' : drawHeading(canvas, 1, section.title, pageBreak);
  return heading + drawBlocks(canvas, section.blocks);
}

function fillStory(canvas: Canvas, { path, xml, paragraphs }: Story, report: ClientReport): string {
  const edits: Edit[] = [];
  let contents: Edit | undefined;
  for (const paragraph of paragraphs) {
    const { start, end, contentEnd, keepsAt, placeholders, pieces } = paragraph;
    const name = placeholders[0]?.name ?? '';
    const filled = fillText(paragraph, report);
    if (blockPlaceholders.includes(name)) {
      canvas.page = pageAt(xml, start);
      const edit = { start, end, xml: drawNamed(canvas, name, report) };
      if (keepsAt !== undefined) {
        const follows = !paragraph.endsSection && keepsAt < (pieces[0]?.start ?? 0);
        edit.start = edit.end = follows ? end : start;
        for (const piece of filled) edits.push(piece);
      }
      edits.push(edit);
      if (name === 'contents') contents = edit;
      continue;
    }
    if (name) for (const piece of filled) edits.push(piece);
    const level = [canvas.styles.Heading1, canvas.styles.Heading2].indexOf(paragraph.style ?? '') + 1;
    const title = filled.map(({ text }) => text).join('');
    if (level > 0 && title.trim() && !paragraph.isNested && path === canvas.file.main)
      edits.push({ start: contentEnd, end: contentEnd, xml: canvas.bookmark(level, title) });
  }
  if (contents) contents.xml = drawContents(canvas);
  return applyEdits(xml, edits);
}

export function fillTemplate({ file, stories }: Template, report: ClientReport): Promise<Blob> {
  const canvas = new Canvas(
    file,
    stories.map(({ xml }) => xml),
    report.words,
  );
  for (const story of stories) file.write(story.path, fillStory(canvas, story, report));
  canvas.saveLists();
  return pack(file.finish());
}
