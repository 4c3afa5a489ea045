import { engagementScope } from '../tags/engagement.ts';
import { findingScope } from '../tags/findings.ts';
import { positionScope, type Reference } from '../tags/lookup.ts';
import { type Canvas, CONTENTS_LEVELS } from './canvas.ts';
import { cellWidths } from './cells.ts';
import { ListItems } from './lists.ts';
import { pagesOf } from './pages.ts';
import { prepareLoop } from './repeats.ts';
import { checkSection, checkValue, resolve, type Setting, takesBlocks } from './resolve.ts';
import type { FindingLoop, LoopStep, ParagraphStep, Step, TextStep } from './steps.ts';
import {
  type Element,
  find,
  isElement,
  type Node,
  type Section,
  type Tag,
  toXml,
  valueAt,
  without,
} from './tree.ts';
import type { Usage } from './usage.ts';

interface Context extends Setting {
  loops: LoopStep[];
  findings?: FindingLoop;
  cellWidths?: Map<Element, number>;
  paragraph?: { element: Element; step: ParagraphStep; headingLevel: number };
  isInLink?: boolean;
}

/** Checks the tags of one part, and turns its tree into steps. */
export class Compiler {
  readonly #root: Element;
  readonly #isBody: boolean;
  readonly #usage: Usage;
  readonly #headingStyles: string[];
  readonly #pageAt: (node: Node) => Canvas['page'];
  readonly #lists = new ListItems();
  /** Of the latest heading. */
  #level = 0;

  constructor(root: Element, usage: Usage, headingStyles: string[]) {
    this.#root = root;
    this.#isBody = find(root, 'w:body') !== undefined;
    this.#usage = usage;
    this.#headingStyles = headingStyles;
    this.#pageAt = pagesOf(root);
  }

  compile(): Step[] {
    const steps = this.#all([this.#root], { scopes: [engagementScope], loops: [] });
    this.#lists.assignRestarts();
    return steps;
  }

  #all(nodes: Node[], context: Context): Step[] {
    const steps: Step[] = [];
    function add(step: Step): void {
      if (typeof step === 'string' && typeof steps.at(-1) === 'string') steps[steps.length - 1] += step;
      else steps.push(step);
    }
    nodes.forEach((node, at) => {
      // Tables that touch in the template are meant to, and this keeps a gap from being put between them.
      if (isElement(node, 'w:tbl') && isElement(nodes[at - 1], 'w:tbl')) add('\n');
      add(this.#one(node, context));
    });
    return steps;
  }

  #one(node: Node, context: Context): Step {
    if (typeof node === 'string') return node;
    if (node.type === 'tag') return this.#tag(node, context);
    if (node.type === 'section') return this.#section(node, context);
    return node.name === 'w:p' ? this.#paragraph(node, context) : this.#element(node, context);
  }

  #inside(element: Element, context: Context): Context {
    switch (element.name) {
      case 'w:tbl':
        return { ...context, cellWidths: cellWidths(element, context.cell ?? this.#pageAt(element).width) };
      case 'w:tc':
        return { ...context, cell: context.cellWidths?.get(element) };
      case 'w:txbxContent':
        return { ...context, cell: undefined, isInTextBox: true };
      case 'w:hyperlink':
        return { ...context, isInLink: true };
      default:
        return context;
    }
  }

  #element(element: Element, context: Context): Step {
    const { name, open, children } = element;
    if (children.length === 0) return toXml(element);
    // The body's last page section stays last.
    const tail = name === 'w:body' && isElement(children.at(-1), 'w:sectPr') ? children.slice(-1) : [];
    const steps = this.#all(children.slice(0, children.length - tail.length), this.#inside(element, context));
    const close = `${tail.map(toXml).join('')}</${name}>`;
    const isFixed = steps.every((step) => typeof step === 'string');
    return isFixed ? open + steps.join('') + close : { type: 'element', name, open, close, steps };
  }

  #paragraph(element: Element, context: Context): Step {
    const properties = find(element, 'w:pPr');
    const headingLevel = this.#headingStyles.indexOf(valueAt(properties, 'w:pStyle') ?? '') + 1;
    const step: ParagraphStep = {
      type: 'paragraph',
      open: element.open,
      properties,
      steps: [],
      mayVanish: false,
    };
    this.#level = headingLevel || this.#level;
    this.#lists.add(properties, context.loops, headingLevel > 0);
    step.steps = this.#all(without(element, 'w:pPr').children, {
      ...context,
      paragraph: { element, step, headingLevel },
    });
    return step.steps.some((inner) => typeof inner !== 'string') ? step : toXml(element);
  }

  #section(section: Section, context: Context): Step {
    const { tag, spans } = section;
    if (context.paragraph && spans === 'text') context.paragraph.step.mayVanish = true;
    if (tag.name === 'words' && tag.sign === '#') {
      this.#usage.noteWords(section);
      return { type: 'element', name: '', open: '', close: '', steps: [] };
    }
    const reference = resolve(tag, context);
    const wanted = checkSection(tag, reference, context);
    const { list } = reference.definition;
    const level = this.#level;
    this.#usage.note(tag, reference);
    let step: Step;
    if (list && tag.sign === '#') {
      const loop: LoopStep = {
        type: 'loop',
        reference,
        spans,
        steps: [],
        marks: prepareLoop(section),
        writesUp: new Set(),
      };
      const scopes = [...context.scopes, positionScope, list.scope];
      const findings = list.scope === findingScope ? { loop, depth: scopes.length - 1 } : context.findings;
      loop.steps = this.#all(section.children, {
        ...context,
        scopes,
        findings,
        loops: [...context.loops, loop],
      });
      step = loop;
    } else
      step = {
        type: 'condition',
        reference,
        wanted,
        isNegated: tag.sign === '^',
        steps: this.#all(section.children, context),
      };
    this.#level = level;
    return step;
  }

  #tag(tag: Tag, context: Context): Step {
    const { element, step, headingLevel } = context.paragraph as NonNullable<Context['paragraph']>;
    const reference = resolve(tag, context);
    const { name, definition, depth } = reference;
    checkValue(tag, reference, context, element);
    this.#usage.note(tag, reference);
    // Each loop adds two scopes: its position's and its record's.
    const owner = context.loops[depth / 2 - 1];
    if (owner) this.#usage.names.add(owner.reference.name);
    if (definition.paints) {
      step.mayVanish = true;
      return { type: 'paint', reference };
    }
    if (!definition.blocks || !takesBlocks(tag, context)) return this.#text(tag, reference, context);

    // A heading inside a loop's block is too slight for the contents.
    const level = Math.max(this.#level + 1, context.loops.length > 0 ? CONTENTS_LEVELS + 1 : 2);
    this.#usage.noteBlock(tag, reference, level);
    if (!name.startsWith('fields.')) context.findings?.loop.writesUp.add(name);
    step.mayVanish = true;
    const page = this.#pageAt(element);
    // The standard sections look the same in every paragraph.
    const keepsStyle = headingLevel === 0 && definition.isSection === undefined;
    return {
      type: 'block',
      reference,
      level,
      room: { ...page, width: context.cell ?? page.width },
      style: keepsStyle ? valueAt(step.properties, 'w:pStyle') : undefined,
      text: this.#text(tag, reference, context),
    };
  }

  #text(
    { run, argument }: Tag,
    reference: Reference,
    { findings, paragraph, isInLink, isInTextBox }: Context,
  ): TextStep {
    const open = run.open + run.children.map(toXml).join('');
    const text: TextStep = { type: 'text', reference, dateFormat: argument, open, close: `</${run.name}>` };
    const namesFinding = reference.depth === findings?.depth && ['ref', 'title'].includes(reference.name);
    if (!namesFinding || !paragraph || !this.#isBody) return text;
    if (paragraph.headingLevel > 0 && !isInTextBox) {
      paragraph.step.level = paragraph.headingLevel;
      findings.loop.writesUp.add('heading');
    }
    return isInLink ? text : { ...text, namesFinding: findings };
  }
}
