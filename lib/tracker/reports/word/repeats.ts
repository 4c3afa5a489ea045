import type { Canvas } from './canvas.ts';
import { faultyTag } from './faults.ts';
import type { Restarts } from './restarts.ts';
import { childrenOf, type Element, isElement, type Node, type Section, toXml, walk } from './tree.ts';

// Word needs ids and bookmark names to be unique, so each further pass of a loop gets new ones.

/** What a loop's own XML holds. Generated content never uses any of these. */
export interface Marks {
  ids: Set<string>;
  bookmarks: Set<string>;
  /** The numbered lists that start again in each pass, with their top level. */
  lists: Map<string, number>;
}

const OPTIONAL_IDS = /\s\w+:(?:paraId|textId|anchorId|editId)="[^"]*"/g;
/** A control needs no id, and a comment can be in one place only. */
const UNREPEATABLE = new Set(['w:id', 'w:commentRangeStart', 'w:commentRangeEnd', 'w:commentReference']);
const ID = /(\s(?:w:)?id=")(\d+)/g;
const BOOKMARK = /(\sw:(?:name|anchor)="|REF\s+)([^\s"<]+)/g;
/** Users' text has no "<", so it never matches. */
const MARKED =
  /<w:instrText[^<]*|<w:numId [^<>]*|<(?:w:fldSimple|[\w:]+(?=\s)(?=[^<>]*\s(?:id|w:id|w:anchor)="))[^<>]*/g;
/** Word allows 40 characters. */
const KEPT_OF_NAME = 28;

/** Takes out of a loop what cannot be repeated, and lists what must be renumbered. */
export function prepareLoop(section: Section): Marks {
  const bookmarks = new Set<string>();
  walk(section, (node) => {
    if (typeof node === 'string' || node.type === 'tag') return;
    node.children = node.children.filter((child) => !(isElement(child) && UNREPEATABLE.has(child.name)));
    if (!isElement(node)) return;
    if (node.name.endsWith('noteReference'))
      throw faultyTag(
        section.tag,
        'a footnote or endnote inside the loop %',
        'a note cannot be repeated, so move it out',
      );
    node.open = node.open.replace(OPTIONAL_IDS, '');
    if (node.name === 'w:bookmarkStart') bookmarks.add(node.attributes.get('w:name') ?? '');
  });
  const starts = toXml(section).match(MARKED) ?? [];
  const ids = new Set(starts.flatMap((start) => Array.from(start.matchAll(ID), ([, , id = '']) => id)));
  return { ids, bookmarks, lists: new Map() };
}

/** A bookmark that reaches into or out of a section could lose one end, so it shrinks to its start. */
export function balanceBookmarks(root: Element): void {
  const idOf = (mark: Element): string => mark.attributes.get('w:id') ?? '';
  const [starts, ends] = [new Map<string, Node>(), new Map<string, Node>()];
  function note(node: Node, owner: Node): void {
    if (isElement(node, 'w:bookmarkStart')) starts.set(idOf(node), owner);
    if (isElement(node, 'w:bookmarkEnd')) ends.set(idOf(node), owner);
    for (const child of childrenOf(node)) note(child, isElement(node) ? owner : node);
  }
  function mend(node: Node): Node | Node[] {
    if (!isElement(node) || !/^w:bookmark(Start|End)$/.test(node.name)) return node;
    if (starts.get(idOf(node)) === ends.get(idOf(node))) return node;
    if (node.name === 'w:bookmarkEnd') return [];
    const end = {
      ...node,
      name: 'w:bookmarkEnd',
      open: `<w:bookmarkEnd w:id="${idOf(node).replaceAll('"', '')}">`,
    };
    return [node, end];
  }
  function mendBelow(node: Node): void {
    if (typeof node === 'string' || node.type === 'tag') return;
    node.children.forEach(mendBelow);
    node.children = node.children.flatMap(mend);
  }
  note(root, root);
  mendBelow(root);
}

/** Gives one pass of a loop ids, bookmarks and lists of its own. Links within the pass follow. */
export function renumber(
  xml: string,
  { ids, bookmarks, lists }: Marks,
  canvas: Canvas,
  restarts: Restarts,
): string {
  if (ids.size + lists.size === 0) return xml;
  const fresh = new Map<string, number>();
  function once(key: string, make = (): number => canvas.newId()): number {
    const id = fresh.get(key) ?? make();
    fresh.set(key, id);
    return id;
  }
  return xml.replace(MARKED, (start) => {
    if (start.startsWith('<w:numId '))
      return start.replace(/\d+/, (id) => {
        const level = lists.get(id);
        return level === undefined ? id : String(once(`list ${id}`, () => restarts.add(id, level)));
      });
    return start
      .replace(ID, (whole, before, id) => (ids.has(id) ? before + once(`id ${id}`) : whole))
      .replace(BOOKMARK, (whole, before, name: string) =>
        bookmarks.has(name)
          ? `${before}${name.slice(0, KEPT_OF_NAME).replace(/&[^;]*$/, '')}_${once(`name ${name}`)}`
          : whole,
      );
  });
}
