import { editDistance, nearest } from '../../../config/nearest.ts';
import { quote } from '../../../core/refusal.ts';
import type { Scope } from '../tags/definition.ts';
import { adviceFor, comparable, lookUp, type Reference } from '../tags/lookup.ts';
import { datePatternFault } from '../words/words.ts';
import { faultyTag } from './faults.ts';
import { childrenOf, type Element, isElement, isTag, type Node, type Tag, textIn, toXml } from './tree.ts';

/** Where a tag stands. */
export interface Setting {
  scopes: Scope[];
  /** The width of the table cell around it. */
  cell?: number;
  isInTextBox?: boolean;
}

export function resolve(tag: Tag, { scopes }: Setting): Reference {
  const reference = lookUp(tag.name, scopes);
  if (reference) return reference;
  throw faultyTag(tag, 'the unknown tag %', adviceFor(tag.name, tag.sign, scopes));
}

/** Links and pictures can be drawn only there. */
export function takesBlocks(tag: Tag, { isInTextBox }: Setting): boolean {
  return tag.place === 'body' && !isInTextBox;
}

/** A text box that is anchored in the paragraph does not count. */
function isAlone(tag: Tag, paragraph: Element): boolean {
  const isOtherTag = (node: Node): boolean =>
    isTag(node) ? node !== tag : !isElement(node, 'w:txbxContent') && childrenOf(node).some(isOtherTag);
  return !isOtherTag(paragraph) && !textIn(toXml(paragraph)).trim();
}

/** For a tag such as `{{title}}`. */
export function checkValue(
  tag: Tag,
  { name, definition }: Reference,
  setting: Setting,
  paragraph: Element,
): void {
  const { text, blocks, paints, list, isDate, isSection } = definition;
  if (tag.argument !== undefined) {
    const fault = isDate ? datePatternFault(tag.argument) : 'only a date takes one';
    if (fault) throw faultyTag(tag, 'a wrong format in %', fault);
  }
  if (paints) {
    if (setting.cell === undefined)
      throw faultyTag(tag, '% outside a table', 'it colours the cell that holds it');
  } else if (!text && !blocks) {
    const advice = `write {{#${name}}} and {{/${name}}} around what it ${list ? 'repeats' : 'shows'}`;
    throw faultyTag(tag, `the ${list ? 'list' : 'condition'} % as a value`, advice);
  } else if (isSection) {
    const advice = 'it needs a paragraph of its own in the body';
    if (tag.place !== 'body') throw faultyTag(tag, 'the block %', advice);
    if (setting.cell !== undefined || setting.isInTextBox)
      throw faultyTag(tag, 'the block % in a table or text box', advice);
    if (!isAlone(tag, paragraph)) throw faultyTag(tag, 'the block % among other text', advice);
    if (setting.scopes.length > 1)
      throw faultyTag(tag, 'the block % inside a loop', 'it can be printed only once');
  } else if (!text && !takesBlocks(tag, setting))
    throw faultyTag(tag, 'the block %', 'it must be in the body, and outside text boxes');
}

/** What follows `=`, in lower case: whole, since a custom field's choice may hold a comma, and then in pieces. */
export function comparedValues(argument: string): string[] {
  return [argument, ...argument.split(',')].map((value) =>
    comparable(value)
      .replace(/^["“„«'](.*)["”“»']$/s, '$1')
      .trim(),
  );
}

/** For a tag that opens a section. Gives the values that `=` asks for. */
export function checkSection(tag: Tag, { definition }: Reference, { scopes }: Setting): string[] | undefined {
  const { text, paints, list, choices } = definition;
  if (paints) throw faultyTag(tag, '% as a condition', 'write it without a sign, in the cell to colour');
  if (tag.argument === undefined) {
    if (list && tag.sign === '#' && scopes.includes(list.scope))
      throw faultyTag(
        tag,
        'the loop % inside itself',
        'to test for an empty list, use a count such as {{#total_count}}',
      );
    return undefined;
  }
  if (!text || list) throw faultyTag(tag, 'a comparison in %', 'only a value can be compared');
  const all = comparedValues(tag.argument);
  if (!choices) return all;
  const wanted = all.slice(1);
  const unknown = wanted.find((value) => !choices.includes(value));
  if (unknown === undefined) return wanted;
  // A translated word is no typo, and the value that is spelled most like it may mean something else.
  const guess = nearest(unknown, choices) ?? '';
  const advice =
    editDistance(unknown.slice(0, 100), guess) <= 2
      ? `the nearest to ${quote(unknown)} is ${guess}, of ${choices.join(', ')}`
      : `in any report language, the values are ${choices.join(', ')}`;
  throw faultyTag(tag, 'an unknown value in %', advice);
}
