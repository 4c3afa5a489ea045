import { Refusal } from '../../../core/refusal.ts';
import type { ReportFinding } from '../content/findings.ts';
import { sectionNames } from '../document.ts';
import { findingAnchor } from '../sections/anchors.ts';
import type { Rows } from '../tags/definition.ts';
import { MAX_FILLED_LENGTH, MAX_STEPS } from '../tags/limits.ts';
import { holds } from '../tags/lookup.ts';
import type { Report } from '../tags/report.ts';
import { drawBlocks, drawHeading } from './blocks.ts';
import type { Canvas } from './canvas.ts';
import { paintCell } from './cells.ts';
import { drawContents } from './contents.ts';
import { FindingLinks } from './links.ts';
import { textElement } from './markup.ts';
import { asBlock, finishParagraph } from './paragraphs.ts';
import { renumber } from './repeats.ts';
import type { Restarts } from './restarts.ts';
import type {
  BlockStep,
  ConditionStep,
  ElementStep,
  LoopStep,
  ParagraphStep,
  Step,
  TextStep,
} from './steps.ts';

/** XML cannot hold this character, so no text is mistaken for it. */
const CONTENTS = '\u0001';
const ENDS_WITH_PARAGRAPH = new Set([
  'w:body',
  'w:tc',
  'w:txbxContent',
  'w:hdr',
  'w:ftr',
  'w:footnote',
  'w:endnote',
]);

/** Fills a template's steps. What it has filled is never read for tags again, so users' text stays text. */
export class Renderer {
  readonly #canvas: Canvas;
  readonly #report: Report;
  readonly #restarts: Restarts;
  /** The record of each open scope. */
  readonly #rows: unknown[] = [undefined];
  readonly #begun = new Set<LoopStep>();
  #links = new FindingLinks();
  #cellColours: { fill: string; ink: string } | undefined;
  #afterTable = '';
  #steps = 0;
  #length = 0;

  constructor(canvas: Canvas, report: Report, restarts: Restarts) {
    this.#restarts = restarts;
    this.#canvas = canvas;
    this.#report = report;
  }

  part(steps: Step[]): string {
    this.#links = new FindingLinks();
    // Word joins tables that have no paragraph between them.
    const gap = `</w:tbl>${this.#canvas.paragraph('ReportGap', '')}<w:tbl>`;
    const xml = this.#links.settle(this.#all(steps), this.#canvas).replaceAll('</w:tbl><w:tbl>', () => gap);
    return xml.replace(CONTENTS, () => drawContents(this.#canvas));
  }

  /** Loops inside loops multiply, so the work is counted as it is done. */
  #spend(xml: string, steps = 0): string {
    this.#steps += steps;
    this.#length += xml.length;
    if (this.#steps <= MAX_STEPS && this.#length + this.#canvas.file.setAside.length <= MAX_FILLED_LENGTH)
      return xml;
    throw new Refusal(
      'too_large',
      `The template makes too large a report: over ${this.#steps > MAX_STEPS ? `${MAX_STEPS} tags and passes` : `${MAX_FILLED_LENGTH} characters of XML`}. Look for a loop inside a loop that repeats more than was meant`,
    );
  }

  #all(steps: Step[]): string {
    let xml = '';
    for (const step of steps) xml += this.#one(step);
    return xml;
  }

  #one(step: Step): string {
    if (typeof step === 'string') return this.#spend(step);
    switch (step.type) {
      case 'text':
        return this.#spend(this.#text(step), 1);
      case 'block':
        return this.#spend(this.#block(step), 1);
      case 'paint': {
        const severity = step.reference.definition.paints?.(this.#rows[step.reference.depth]);
        this.#cellColours = severity && this.#report.words.colours(severity);
        return this.#spend('', 1);
      }
      case 'condition':
        return this.#holds(step) === step.isNegated ? '' : this.#all(step.steps);
      case 'loop':
        return this.#loop(step);
      case 'paragraph':
        return this.#paragraph(step);
      case 'element':
        return this.#element(step);
    }
  }

  #text({ reference: { definition, depth }, dateFormat, open, close, namesFinding }: TextStep): string {
    const row = this.#rows[depth];
    const text = definition.text?.(row, this.#report, dateFormat);
    if (!text) return '';
    const run = open + textElement(text) + close;
    if (!namesFinding) return run;
    const anchor = findingAnchor(row as ReportFinding);
    const weight = namesFinding.loop.writesUp.size;
    return weight > 0
      ? this.#links.offer(anchor, weight) + run
      : `<w:hyperlink w:anchor="${anchor}">${run}</w:hyperlink>`;
  }

  #block({ reference: { name, definition, depth }, level, room, style, text }: BlockStep): string {
    if (name === 'contents') return asBlock(CONTENTS);
    const canvas = this.#canvas;
    const blocks = definition.blocks?.(this.#rows[depth], this.#report, level);
    if (!blocks) return this.#text(text);
    canvas.page = room;
    const headed = blocks.length > 0 && sectionNames.find((each) => name === `${each}_section`);
    const section = headed && this.#report.section(headed);
    const heading = section
      ? drawHeading(canvas, 1, section.title, section.startsPage ? '<w:pageBreakBefore/>' : '')
      : '';
    const { BodyText, ListParagraph, Normal } = canvas.styles;
    const own = style?.replaceAll('"', '&quot;') ?? BodyText;
    canvas.styles.BodyText = own;
    // List Paragraph goes with the body's text, and would stand out among a cell's smaller one.
    if (own !== BodyText && own !== Normal) canvas.styles.ListParagraph = own;
    const xml = drawBlocks(canvas, blocks);
    Object.assign(canvas.styles, { BodyText, ListParagraph });
    return asBlock(heading + xml);
  }

  #read({ reference: { definition, depth } }: ConditionStep | LoopStep): Rows | undefined {
    return definition.list?.read(this.#rows[depth], this.#report);
  }

  #holds(step: ConditionStep): boolean {
    const { definition, depth } = step.reference;
    const list = this.#read(step);
    this.#spend('', 1 + (list?.rows.length ?? 0));
    return list ? list.rows.length > 0 : holds(definition, this.#rows[depth], this.#report, step.wanted);
  }

  #loop(loop: LoopStep): string {
    const { rows = [], notice } = this.#read(loop) ?? {};
    this.#spend('', 1 + rows.length);
    const passes = rows.map((row, index) => {
      this.#rows.push({ index, length: rows.length }, row);
      const xml = this.#all(loop.steps);
      this.#rows.length -= 2;
      if (this.#begun.has(loop)) return renumber(xml, loop.marks, this.#canvas, this.#restarts);
      if (xml) this.#begun.add(loop);
      return xml;
    });
    const note = notice && this.#spend(drawBlocks(this.#canvas, [{ type: 'placeholder', text: notice }]));
    if (note && loop.spans === 'rows') this.#afterTable += note;
    else if (note) passes.push(loop.spans === 'text' ? asBlock(note) : note);
    return passes.join('');
  }

  #paragraph(step: ParagraphStep): string {
    if (step.level) this.#canvas.listInContents(step.level);
    return finishParagraph(
      step,
      this.#all(step.steps),
      (start, runs) => `${this.#spend(this.#canvas.unstretched(start, runs))}${runs}</w:p>`,
    );
  }

  #element({ name, open, close, steps }: ElementStep): string {
    const [outerColours, outerNotes] = [this.#cellColours, this.#afterTable];
    if (name === 'w:tc') this.#cellColours = undefined;
    if (name === 'w:tbl') this.#afterTable = '';
    let content = this.#all(steps);
    if (
      ENDS_WITH_PARAGRAPH.has(name) &&
      !/^<\/w:p>(?!.*<\/w:tbl>)/s.test(content.slice(content.lastIndexOf('</w:p>')))
    )
      content += this.#canvas.paragraph('ReportGap', '');
    this.#spend(open + close);
    const xml = open + content + close;
    if (name === 'w:tbl') {
      const notes = this.#afterTable;
      this.#afterTable = outerNotes;
      return (content.includes('</w:tr>') ? xml : '') + notes;
    }
    if (name !== 'w:tc') return xml;
    const colours = this.#cellColours;
    this.#cellColours = outerColours;
    return colours ? paintCell(xml, colours) : xml;
  }
}
