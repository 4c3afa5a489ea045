import { createYielder } from '../../core/time-slices.ts';
import type { XmlElement } from './element.ts';
import { NamespaceScanner, type ResolvedName } from './namespaces.ts';
import type { Token } from './scanner.ts';
import { TreeBuilder } from './tree.ts';

const TOKENS_PER_STEP = 512;

type IsVerbatim = (element: ResolvedName) => boolean;

/** Scans from an element's start tag to its end tag, and keeps the elements between out of the tree. */
function* readVerbatim(scanner: NamespaceScanner, tree: TreeBuilder, element: XmlElement): Generator<void> {
  const { depth, scope, end: start } = scanner;
  let firstChildAt: number | undefined;
  for (let token = scanner.next(), count = 1; scanner.depth >= depth; token = scanner.next(), count++) {
    if (token === 'open') firstChildAt ??= scanner.start;
    if (firstChildAt === undefined) tree.add(token);
    if (count % TOKENS_PER_STEP === 0) yield;
  }
  if (firstChildAt !== undefined) {
    tree.replace(firstChildAt, scanner.start, '');
    element.children.length = 0;
  }
  const source = scanner.text.slice(start, scanner.start);
  element.verbatim = { source, scope, hasElements: firstChildAt !== undefined };
  tree.add('close');
}

/** Yields wherever its caller may pause. */
function* parseInSteps(text: string, isVerbatim?: IsVerbatim): Generator<void, XmlElement> {
  const scanner = new NamespaceScanner(text, 'document');
  while (scanner.next() !== 'open') yield;

  const tree = new TreeBuilder(scanner);
  for (let token: Token = 'open', count = 0; ; token = scanner.next(), count++) {
    if (count % TOKENS_PER_STEP === 0) yield;
    const element = tree.add(token);
    if (element) Object.assign(element, scanner.resolvedName);
    if (element && isVerbatim?.(element)) {
      yield* readVerbatim(scanner, tree, element);
      yield;
    }
    if (scanner.depth === 0) break;
  }
  const root = tree.build();
  while (scanner.next() !== 'end') yield;
  return root;
}

/**
 * Reads a whole document, with namespaces resolved, and gives its root.
 * What is inside the elements that `isVerbatim` picks is checked, but kept as source and not built.
 */
export function parseXml(text: string, isVerbatim?: IsVerbatim): XmlElement {
  const steps = parseInSteps(text, isVerbatim);
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}

/** Like `parseXml`, while other requests are served. */
export async function parseLongXml(text: string, isVerbatim?: IsVerbatim): Promise<XmlElement> {
  const yieldIfDue = createYielder();
  const steps = parseInSteps(text, isVerbatim);
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    const pause = yieldIfDue();
    if (pause) await pause;
  }
}
