import type { XmlElement } from './element.ts';
import { NamespaceScanner, type ResolvedName } from './namespaces.ts';
import type { Token } from './scanner.ts';
import { TreeBuilder } from './tree.ts';

/** Scans from an element's start tag to its end tag, and keeps the elements between out of the tree. */
function readVerbatim(scanner: NamespaceScanner, tree: TreeBuilder, element: XmlElement): void {
  const { depth, scope, end: start } = scanner;
  let firstChildAt: number | undefined;
  for (let token = scanner.next(); scanner.depth >= depth; token = scanner.next()) {
    if (token === 'open') firstChildAt ??= scanner.start;
    if (firstChildAt === undefined) tree.add(token);
  }
  if (firstChildAt !== undefined) tree.replace(firstChildAt, scanner.start, '');
  const source = scanner.text.slice(start, scanner.start);
  element.verbatim = { source, scope, hasElements: firstChildAt !== undefined };
  tree.add('close');
}

/**
 * Reads a whole document, with namespaces resolved, and gives its root.
 * What is inside the elements that `isVerbatim` picks is checked, but kept as source and not built.
 */
export function parseXml(text: string, isVerbatim?: (element: ResolvedName) => boolean): XmlElement {
  const scanner = new NamespaceScanner(text, 'document');
  while (scanner.next() !== 'open');

  const tree = new TreeBuilder(scanner);
  for (let token: Token = 'open'; ; token = scanner.next()) {
    const element = tree.add(token);
    if (element) Object.assign(element, scanner.resolvedName);
    if (element && isVerbatim?.(element)) readVerbatim(scanner, tree, element);
    if (scanner.depth === 0) break;
  }
  const root = tree.build();
  while (scanner.next() !== 'end');
  return root;
}
