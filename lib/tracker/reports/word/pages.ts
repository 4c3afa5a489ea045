import type { Canvas } from './canvas.ts';
import { attributeOf } from './outline.ts';
import { type Element, find, isElement, type Node, walk } from './tree.ts';

function pageWith(attribute: (tag: string, name: string) => string | undefined): Canvas['page'] {
  function measure(tag: string, name: string, usual: number): number {
    const [, digits = usual] = /^(\d+)(?:\.|$)/.exec(attribute(tag, name) ?? '') ?? [];
    return Number(digits);
  }
  const margin = (side: string): number => measure('pgMar', side, 1440);
  const width = measure('pgSz', 'w', 11906) - margin('left') - margin('right');
  return {
    width: Math.max(4000, Math.floor(width / Math.max(1, measure('cols', 'num', 1)))),
    height: Math.max(4000, measure('pgSz', 'h', 16838) - margin('top') - margin('bottom')),
  };
}

function pageOf(section?: Element): Canvas['page'] {
  return pageWith((tag, name) => find(section, `w:${tag}`)?.attributes.get(`w:${name}`));
}

/** The room between the margins at a place in a filled body. */
export function pageAt(xml: string, place: number): Canvas['page'] {
  const start = xml.indexOf('<w:sectPr', place);
  const section = start < 0 ? '' : xml.slice(start, xml.indexOf('</w:sectPr>', start));
  return pageWith((tag, name) => attributeOf(new RegExp(`<w:${tag}\\s[^>]*`).exec(section)?.[0] ?? '', name));
}

/** Gives the room between the margins at a paragraph or a table. A page section's properties come at its end. */
export function pagesOf(root: Element): (node: Node) => Canvas['page'] {
  const pages = new Map<Node, Canvas['page']>();
  const waiting: Node[] = [];
  walk(root, (node) => {
    if (isElement(node, 'w:p') || isElement(node, 'w:tbl')) waiting.push(node);
    else if (isElement(node, 'w:sectPr')) {
      const page = pageOf(node);
      for (const each of waiting.splice(0)) pages.set(each, page);
    }
  });
  return (node) => pages.get(node) ?? pageOf();
}
