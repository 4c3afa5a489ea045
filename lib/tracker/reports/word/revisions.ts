import type { WordPackage } from './package.ts';
import { type Element, find, isElement, type Node, toXml, without } from './tree.ts';

// A template is often an old report that colleagues have edited. What they struck out or remarked is not for the client.

const REVISED =
  /<w:(?:ins|del|move\w+|cell(?:Ins|Del|Merge)|\w+Change|customXml\w+Range\w+|comment\w+)[\s/>]/;
const DROPPED = /^w:(?:del|moveFrom|cellIns|cellMerge|\w+Change|\w+Range(?:Start|End)|commentReference)$/;
const INSERTED = ['w:ins', 'w:moveTo'];
const REVIEW_PARTS = /\/(?:comments\w*|people)$/;

function isDeleted(element: Element): boolean {
  return Boolean(find(element, 'w:trPr', 'w:del') ?? find(element, 'w:tcPr', 'w:cellDel'));
}

function lostItsEnd(node: Node): node is Element {
  const mark = find(node, 'w:pPr', 'w:rPr');
  return Boolean(find(mark, 'w:del') ?? find(mark, 'w:moveFrom'));
}

/** Before a table, or at the end of a cell, there is no paragraph to join. */
function joinParagraphs(nodes: Node[]): Node[] {
  const joined: Node[] = [];
  let carried: Node[] = [];
  const lastParagraph = nodes.findLastIndex((node) => isElement(node, 'w:p'));
  let ending: Element | undefined;
  for (const [at, node] of nodes.entries()) {
    if (isElement(node, 'w:p')) {
      for (const child of without(node, 'w:pPr').children) carried.push(child);
      ending = node;
      if (lostItsEnd(node) && at < lastParagraph) continue;
    } else if (!isElement(node) || !['w:tbl', 'w:sdt'].includes(node.name) || isDeletedTable(node)) {
      joined.push(node);
      continue;
    }
    if (ending) {
      const properties = find(ending, 'w:pPr') ?? [];
      joined.push({ ...ending, children: [properties, carried].flat() });
    }
    if (node !== ending) joined.push(node);
    [carried, ending] = [[], undefined];
  }
  return joined;
}

function isDeletedTable({ name, children }: Element): boolean {
  const isRow = (node: Node): node is Element => isElement(node) && !/^w:(?:tbl|bookmark)/.test(node.name);
  return name === 'w:tbl' && children.filter(isRow).every(isDeleted);
}

function accepted(node: Node): Node | Node[] {
  if (!isElement(node)) return node;
  if (DROPPED.test(node.name) || isDeleted(node) || isDeletedTable(node)) return [];
  const children = joinParagraphs(node.children).flatMap(accepted);
  return INSERTED.includes(node.name) ? children : { ...node, children };
}

function relationIds(xml: string): Set<string> {
  return new Set(Array.from(xml.matchAll(/\sr:\w+="([^"]*)"/g), ([, id]) => id as string));
}

/** As Word's "Accept All Changes" does. The pictures and links of deleted text leave the file too. */
export function acceptChanges(file: WordPackage, path: string, xml: string, root: Element): void {
  if (!REVISED.test(xml)) return;
  root.children = joinParagraphs(root.children).flatMap(accepted);
  const [before, after] = [relationIds(xml), relationIds(toXml(root))];
  file.unrelate(path, ({ id }) => before.has(id) && !after.has(id));
}

/** Also stops tracking, or Word would mark the page numbers that it works out as changes. */
export function dropComments(file: WordPackage): void {
  file.unrelate(file.main, ({ type }) => REVIEW_PARTS.test(type));
  for (const path of file.related('settings').filter((each) => file.parts.has(each)))
    file.write(path, file.read(path).replace(/<w:trackRevisions\b[^<>]*\/>/, ''));
}
