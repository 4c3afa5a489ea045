import { faultyTag } from './faults.ts';
import { type Pair, pairTags } from './pairs.ts';
import { hasTag } from './tags.ts';
import {
  type Element,
  find,
  isBlank,
  isElement,
  isTag,
  type Node,
  type Section,
  splitAt,
  type Tag,
  toXml,
  without,
} from './tree.ts';

type Pairs = Map<Tag, Pair>;

function isEmpty(element: Element): boolean {
  return !hasTag(element) && isBlank(toXml(element));
}

/** Gathers what lies between each pair of these nodes into a section. */
function fold(nodes: Node[], pairs: Pairs, spans: Section['spans']): Node[] {
  const levels: Node[][] = [[]];
  for (const node of nodes) {
    const current = levels.at(-1) as Node[];
    if (!isTag(node) || pairs.get(node)?.spans !== spans) current.push(node);
    else if (node.sign === '/') levels.pop();
    else {
      levels.push([]);
      current.push({ type: 'section', tag: node, spans, children: levels.at(-1) as Node[] });
    }
  }
  return levels[0] as Node[];
}

/** The tags come to stand between paragraphs. A page section still ends where the whole paragraph did. */
function splitParagraph(paragraph: Element, isCut: (node: Node) => boolean): Node[] {
  const properties = find(paragraph, 'w:pPr');
  const swap = (element: Element, from: Node | undefined, to: Node): Element => ({
    ...element,
    children: element.children.map((child) => (child === from ? to : child)),
  });
  const inner = properties && without(properties, 'w:sectPr');
  const pieces = splitAt(inner ? swap(paragraph, properties, inner) : paragraph, isCut).filter(
    (piece) => !isElement(piece) || !isEmpty(piece),
  );
  if (!properties || !find(properties, 'w:sectPr')) return pieces;
  const last = pieces.at(-1);
  return isElement(last)
    ? pieces.with(-1, swap(last, inner, properties))
    : [...pieces, { ...paragraph, children: [properties] }];
}

/** The tags come to stand before and after their row. A row that holds nothing else only marks the place. */
function surroundRow(row: Element, tags: Tag[], pairs: Pairs): Node[] {
  const holdsPair = tags.some((tag) => tag.sign !== '/' && tags.includes((pairs.get(tag) as Pair).close));
  if (!holdsPair && isEmpty(row)) return tags;
  const late = tags.find((tag, at) => tag.sign !== '/' && tags[at - 1]?.sign === '/');
  if (late)
    throw faultyTag(
      late,
      '% in a table row where another loop or condition ends',
      'tags in different cells take in whole rows, so give it a row of its own or end it in the same cell',
    );
  return [...tags.filter(({ sign }) => sign !== '/'), row, ...tags.filter(({ sign }) => sign === '/')];
}

/** `rowTags` collects the tags that are taken out of the row which holds `node`. */
function arrange(node: Node, pairs: Pairs, rowTags: Tag[]): Node | Node[] {
  if (!isElement(node)) return node;
  const tags = node.name === 'w:tr' ? [] : rowTags;
  const inner = node.children.flatMap((child) => arrange(child, pairs, tags));
  if (node.name !== 'w:p') {
    node.children = inner.some(isTag) ? fold(fold(inner, pairs, 'paragraphs'), pairs, 'rows') : inner;
    return tags !== rowTags && tags.length > 0 ? surroundRow(node, tags, pairs) : node;
  }
  const spans = (child: Node): Section['spans'] | undefined => pairs.get(child as Tag)?.spans;
  const taken = inner.filter((child): child is Tag => spans(child) === 'rows');
  rowTags.push(...taken);
  node.children = fold(inner, pairs, 'text').filter((child) => spans(child) !== 'rows');
  const isCut = (child: Node): boolean => spans(child) === 'paragraphs';
  if (node.children.some(isCut)) return splitParagraph(node, isCut);
  return taken.length > 0 && isEmpty(node) ? [] : node;
}

/** Turns each pair of tags in a part into a section of text, of paragraphs and tables, or of rows. */
export function nestSections(root: Element): void {
  const pairs = pairTags(root);
  if (pairs.size > 0) arrange(root, pairs, []);
}
