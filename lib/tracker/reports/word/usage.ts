import { nearest } from '../../../config/nearest.ts';
import type { CustomField } from '../../fields/schemas.ts';
import { comparable, type Reference } from '../tags/lookup.ts';
import type { Layout } from '../tags/report.ts';
import { faultyTag } from './faults.ts';
import { comparedValues } from './resolve.ts';
import { type Element, type Section, type Tag, textIn, toXml, walk } from './tree.ts';

/** What the parts of a template use, gathered while they are compiled. */
export class Usage {
  readonly names = new Set<string>();
  /** The lines of its `{{#words}}`. */
  readonly wordLines: string[] = [];
  readonly #parts = new Map<string, Layout['parts'][number]>();
  readonly #sections = new Set<string>();
  readonly #fields: { tag: Tag; name: string; isInFinding: boolean }[] = [];
  tags = 0;

  /** A list counts only once something of its records is printed, since `findings` says that findings print. */
  note(tag: Tag, { name, definition, depth }: Reference): void {
    if (name.startsWith('fields.'))
      this.#fields.push({ tag, name: name.slice('fields.'.length), isInFinding: depth > 0 });
    if (name.startsWith('words.') || (tag.sign && (definition.list || definition.isSection))) return;
    this.names.add(name);
  }

  noteBlock(tag: Tag, { name, definition: { part, isSection }, depth }: Reference, level: number): void {
    if (isSection && this.#sections.has(name)) throw faultyTag(tag, 'the block % more than once', 'keep one');
    if (isSection) this.#sections.add(name);
    if (part && depth > 0 && !this.#parts.has(name)) this.#parts.set(name, { ...part, level });
  }

  noteWords(section: Section): void {
    const add = (node: Element | Section): void => {
      for (const line of toXml(node).split(/<w:(?:br|cr)\b[^>]*>/)) this.wordLines.push(textIn(line));
    };
    this.names.add('words');
    if (section.spans === 'text') add(section);
    walk(section, (node) => {
      if (typeof node === 'string' || node === section) return;
      if (node.type !== 'element') {
        const tag = node.type === 'tag' ? node : node.tag;
        throw faultyTag(tag, '% inside {{#words}}', 'a value there has single braces, as in {n}');
      }
      if (node.name === 'w:p') add(node);
    });
  }

  get layout(): Layout {
    const hasLocationsAppendix = [...this.#sections].some((name) => name.startsWith('locations_appendix'));
    return { parts: [...this.#parts.values()], hasLocationsAppendix };
  }

  /** For an upload. A field that is deleted later prints nothing. */
  requireFields(defined: CustomField[]): void {
    for (const { tag, name, isInFinding } of this.#fields) {
      const offered = defined.filter(({ applies_to }) => isInFinding || applies_to === 'engagement');
      const field = offered
        .filter((each) => each.name === name)
        .sort((a, b) => b.applies_to.localeCompare(a.applies_to))[0];
      if (field) {
        checkField(tag, field);
        continue;
      }
      const guess = nearest(
        name,
        offered.map((each) => each.name),
      );
      const advice = defined.some((each) => each.name === name)
        ? 'it belongs inside {{#findings}}'
        : `define it first${guess ? `; the nearest is {{${tag.sign}fields.${guess}}}` : ''}`;
      throw faultyTag(tag, 'the unknown custom field %', advice);
    }
  }
}

function checkField(tag: Tag, { type, choices }: CustomField): void {
  if (tag.argument === undefined) return;
  if (!tag.sign && type !== 'date') throw faultyTag(tag, 'a wrong format in %', 'only a date takes one');
  if (!tag.sign || type !== 'choice') return;
  const isChoice = (value: string): boolean => choices.some((choice) => comparable(choice) === value);
  const [whole = '', ...each] = comparedValues(tag.argument);
  if (!isChoice(whole) && !each.every(isChoice))
    throw faultyTag(tag, 'an unknown value in %', `the choices are ${choices.join(', ')}`);
}
