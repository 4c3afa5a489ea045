import { Refusal } from '../../../core/refusal.ts';
import { escapeText } from '../../../formats/xml/characters.ts';
import type { WordPackage } from './package.ts';
import type { Step } from './steps.ts';
import { hasTag } from './tags.ts';
import { type Element, find, isElement, parseTree, textIn, toXml, walk, without } from './tree.ts';

// A control on Word's cover pages is bound to a document property or to custom XML. What is typed into it
// is stored there too, and Word fills the control from there whenever it opens the file.

const STORES = /^(?:docProps\/\w+|customXml\/item\d+)\.xml$/i;
const MAX_VALUES = 100;

/** A part of properties, and those of its values that hold tags. */
export interface Store {
  path: string;
  root: Element;
  values: { element: Element; steps: Step[] }[];
}

/** Frees each control that holds a tag, since what it is bound to may be stale, or empty and shown as a prompt. */
export function unbindControls(root: Element): void {
  walk(root, (control) => {
    const properties = isElement(control, 'w:sdt') && find(control, 'w:sdtPr');
    if (!properties || !hasTag(control)) return;
    const bonds = ['w:dataBinding', 'w15:dataBinding', 'w:showingPlcHdr', 'w:text', 'w:date'];
    properties.children = without(properties, ...bonds).children;
  });
}

function unlessRefused<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** Nobody sees these while editing, so what cannot be read or filled stays as it is. */
export function readStores(file: WordPackage, compile: (xml: string) => Step[]): Store[] {
  let count = 0;
  return [...file.parts.keys()]
    .filter((path) => STORES.test(path))
    .flatMap((path) => {
      const root = unlessRefused(() => {
        const xml = file.read(path);
        return xml.includes('{{') ? parseTree(xml) : undefined;
      });
      if (!root) return [];
      const values: Store['values'] = [];
      walk(root, (element) => {
        if (!isElement(element) || element.children.some((child) => isElement(child))) return;
        const text = element.children.join('');
        if (!text.includes('{{') || text.includes('<') || ++count > MAX_VALUES) return;
        const steps = unlessRefused(() => compile(`<value><w:p><w:r><w:t>${text}</w:t></w:r></w:p></value>`));
        if (steps) values.push({ element, steps });
      });
      return values.length > 0 ? { path, root, values } : [];
    });
}

export function fillStore({ root, values }: Store, fill: (steps: Step[]) => string): string {
  for (const { element, steps } of values) element.children = [escapeText(textIn(fill(steps)))];
  return toXml(root);
}
