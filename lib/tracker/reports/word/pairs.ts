import { MAX_NESTING } from '../tags/limits.ts';
import { faultyTag } from './faults.ts';
import { hasTag } from './tags.ts';
import { type Element, find, isBlank, isElement, isTag, type Section, type Tag, toXml } from './tree.ts';

export interface Pair {
  open: Tag;
  close: Tag;
  spans: Section['spans'];
}

/** A paragraph or a table row, and the element that holds it. */
interface Holder {
  element: Element;
  parent: Element;
}

interface Spot {
  tag: Tag;
  paragraph: Holder;
  row?: Holder;
}

function fillsListItem(paragraph: Element, open: Tag, close: Tag): boolean {
  if (Number(find(paragraph, 'w:pPr', 'w:numPr', 'w:numId')?.attributes.get('w:val') ?? 0) === 0)
    return false;
  const isContent = (node: Element['children'][number]): boolean => hasTag(node) || !isBlank(toXml(node));
  return paragraph.children.find(isContent) === open && paragraph.children.findLast(isContent) === close;
}

function spanOf(from: Spot, to: Spot): Pair['spans'] {
  const { element, parent } = from.paragraph;
  if (element === to.paragraph.element)
    return fillsListItem(element, from.tag, to.tag) ? 'paragraphs' : 'text';
  if (parent === to.paragraph.parent) return 'paragraphs';
  if (from.row && from.row.parent === to.row?.parent) return 'rows';
  throw faultyTag(
    from.tag,
    '% and its end in different tables, text boxes or content controls',
    'put both in the same one, or both in paragraphs outside it',
  );
}

/** Matches each `{{#x}}` and `{{^x}}` with its `{{/x}}`. Both tags are keys of the result. */
export function pairTags(root: Element): Map<Tag, Pair> {
  const pairs = new Map<Tag, Pair>();
  const opened: Spot[] = [];
  function meet(spot: Spot): void {
    const { tag } = spot;
    if (tag.sign !== '/') {
      if (opened.push(spot) <= MAX_NESTING) return;
      throw faultyTag(
        tag,
        '% nested too deep',
        `at most ${MAX_NESTING} loops and conditions may be open at once`,
      );
    }
    const from = opened.pop();
    if (!from) throw faultyTag(tag, 'the end tag % without a start', `put {{#${tag.name}}} before it`);
    if (tag.name && tag.name !== from.tag.name)
      throw faultyTag(tag, 'the end tag % out of turn', `{{/${from.tag.name}}} must come first`);
    const pair = { open: from.tag, close: tag, spans: spanOf(from, spot) };
    pairs.set(from.tag, pair).set(tag, pair);
  }
  function visit(parent: Element, paragraph?: Holder, row?: Holder): void {
    for (const element of parent.children) {
      if (isTag(element) && element.sign && paragraph) meet({ tag: element, paragraph, row });
      if (!isElement(element)) continue;
      if (element.name === 'w:p') visit(element, { element, parent }, row);
      else if (element.name === 'w:tr') visit(element, undefined, { element, parent });
      else visit(element, paragraph, element.name === 'w:txbxContent' ? undefined : row);
    }
  }
  visit(root);
  const last = opened.at(-1)?.tag;
  if (last) throw faultyTag(last, '% without an end', `close it with {{/${last.name}}}`);
  return pairs;
}
