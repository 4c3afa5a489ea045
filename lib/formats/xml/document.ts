import type { XmlElement } from './element.ts';
import { NamespaceTracker, type ResolvedName } from './namespaces.ts';
import { Scanner } from './scanner.ts';
import { type ElementFacts, TreeBuilder } from './tree.ts';

/** Scans from an element's start tag to its end tag, and keeps the elements between out of the tree. */
function readVerbatim(
  scanner: Scanner,
  namespaces: NamespaceTracker,
  tree: TreeBuilder,
  facts: ElementFacts,
): void {
  const { depth, end: start } = scanner;
  const { scope } = namespaces;
  const omitContent = tree.startOmission();
  let hasElements = false;
  for (let token = scanner.next(); scanner.depth >= depth; token = scanner.next()) {
    if (token === 'open') {
      hasElements = true;
      namespaces.open(scanner);
    } else if (token === 'close') namespaces.close();
    else if (!hasElements) tree.add(token);
  }
  if (hasElements) omitContent();
  facts.verbatim = { source: scanner.source.text.slice(start, scanner.start), scope, hasElements };
  namespaces.close();
  tree.add('close');
}

/**
 * Reads a whole document, with namespaces resolved, and gives its root.
 * What is inside the elements that `isVerbatim` picks is checked, but kept as source and not built.
 */
export function parseXml(text: string, isVerbatim?: (element: ResolvedName) => boolean): XmlElement {
  const scanner = new Scanner(text, 'document');
  const namespaces = new NamespaceTracker();
  let token = scanner.next();
  while (token !== 'open') token = scanner.next();

  const tree = new TreeBuilder(scanner);
  for (; ; token = scanner.next()) {
    if (token === 'open') {
      const facts = { ...namespaces.open(scanner), line: scanner.line };
      tree.addStartTag(facts);
      if (isVerbatim?.(facts)) readVerbatim(scanner, namespaces, tree, facts);
    } else {
      if (token === 'close') namespaces.close();
      tree.add(token);
    }
    if (scanner.depth === 0) break;
  }
  const root = tree.build();
  while (token !== 'end') token = scanner.next();
  return root;
}
