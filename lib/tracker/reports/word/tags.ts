import { escapeText, unescapeText } from '../../../formats/xml/characters.ts';
import { MAX_TAGS } from '../tags/limits.ts';
import { mayBeBlock } from '../tags/lookup.ts';
import { faulty, faultyTag } from './faults.ts';
import {
  childrenOf,
  type Element,
  holds,
  isElement,
  isProperties,
  isTag,
  type Node,
  splitAt,
  type Tag,
  toXml,
  walk,
} from './tree.ts';

const TAG = /\{\{([^{}]*)(\}\})?/g;
/** In characters, on each side of a tag that a message quotes. */
export const CONTEXT = 30;

/** A `w:t`. Word splits text among them at will, even inside a tag. */
interface Piece {
  element: Element;
  run: Element;
  text: string;
}

function piecesOf(run: Element): Piece[] {
  return run.children.flatMap((element): Piece | Piece[] => {
    if (!isElement(element) || element.name === 'w:p') return [];
    if (element.name !== 'w:t') return piecesOf(element);
    return { element, run, text: unescapeText(element.children.map(toXml).join('')) };
  });
}

function parse(inner: string): Pick<Tag, 'sign' | 'name' | 'argument'> {
  // Pasting brings soft hyphens and zero-width spaces, which nobody can see to remove.
  const text = inner.replace(/[\u00AD\u200B\u2060]/g, '').trim();
  const sign = (/^[#^/]/.exec(text)?.[0] ?? '') as Tag['sign'];
  const [name = '', ...rest] = text.slice(sign.length).split(sign ? '=' : '|');
  const argument = rest.length > 0 ? rest.join(sign ? '=' : '|').trim() : undefined;
  return { sign, name: name.trim().toLowerCase(), argument };
}

/** For those who know Handlebars or Jinja. */
function ownSpelling(name: string): string | undefined {
  if (name === 'else') return 'end the condition, and start its opposite with ^, as in {{^client}}';
  const [, keyword, subject] = /^(each|if|unless)\s+([\w.]+)$/.exec(name) ?? [];
  return (
    keyword && `write {{${keyword === 'unless' ? '^' : '#'}${subject}}}, and end it with {{/${subject}}}`
  );
}

/** Puts each tag in the piece where it starts, in the place of its characters. */
function replaceText(pieces: Piece[], tags: (Omit<Tag, 'run'> & { start: number })[]): void {
  const replacements = new Map<Node, Node[]>();
  let [offset, next, copiedTo] = [0, 0, 0];
  for (const { element, run, text } of pieces) {
    const end = offset + text.length;
    const nodes: Node[] = [];
    const copyUpTo = (to: number): void => {
      if (to <= copiedTo) return;
      const children = [escapeText(text.slice(copiedTo - offset, to - offset))];
      nodes.push({ ...element, open: '<w:t xml:space="preserve">', children });
      copiedTo = to;
    };
    for (let tag = tags[next]; tag && tag.start < end; tag = tags[++next]) {
      copyUpTo(tag.start);
      nodes.push({ ...tag, run: { ...run, children: run.children.filter(isProperties) } });
      copiedTo = tag.start + tag.typed.length;
    }
    copyUpTo(end);
    replacements.set(element, nodes);
    offset = end;
  }
  for (const run of new Set(pieces.map((piece) => piece.run)))
    run.children = run.children.flatMap((child) => replacements.get(child) ?? child);
}

function needsParagraph(node: Node): boolean {
  return isTag(node) && (node.sign !== '' || mayBeBlock(node.name));
}

/** Each tag leaves its run. One that may split the paragraph also leaves links, controls and tracked changes. */
function lift(node: Node, runs: Set<Node>): Node | Node[] {
  if (!isElement(node) || node.name === 'w:p') return node;
  if (runs.has(node)) return splitAt(node, isTag);
  node.children = node.children.flatMap((child) => lift(child, runs));
  if (!node.children.some(needsParagraph)) return node;
  if (node.name === 'w:hyperlink') return splitAt(node, needsParagraph);
  return node.children.filter((child) => !isProperties(child));
}

/** Turns the text of each tag in a part into a node. `room` is how many more the template may have. */
export function markTags(root: Element, place: string, room = MAX_TAGS): number {
  const paragraphs: { paragraph: Element; pieces: Piece[]; text: string }[] = [];
  walk(root, (paragraph) => {
    if (!isElement(paragraph, 'w:p')) return;
    const pieces = piecesOf(paragraph);
    paragraphs.push({ paragraph, pieces, text: pieces.map(({ text }) => text).join('') });
  });
  const whole = paragraphs.flatMap(({ text }) => text || []).join(' ¶ ');
  let [offset, count] = [0, 0];
  for (const { paragraph, pieces, text } of paragraphs) {
    const tags = Array.from(text.matchAll(TAG), ({ 0: typed, 1: inner = '', 2: closing, index: start }) => {
      if (++count > room) throw faulty(`has more than ${MAX_TAGS} tags`);
      const at = offset + start;
      const around = whole.slice(Math.max(0, at - CONTEXT), at + Math.min(typed.length, 80) + CONTEXT);
      const tag = { type: 'tag' as const, ...parse(inner), typed, place, around, start };
      if (text[start + 2] === '{')
        throw faultyTag(tag, 'a third brace after %', 'a tag has two on each side');
      if (!closing) throw faultyTag(tag, 'the unclosed tag %', 'end it with }}');
      const advice = ownSpelling(tag.name);
      if (advice) throw faultyTag(tag, 'the unknown tag %', advice);
      return tag;
    });
    if (text) offset += text.length + ' ¶ '.length;
    if (tags.length === 0) continue;
    replaceText(pieces, tags);
    const runs = new Set(pieces.map(({ run }) => run));
    paragraph.children = childrenOf(paragraph).flatMap((child) => lift(child, runs));
  }
  return count;
}

export function hasTag(node: Node): boolean {
  return holds(node, (inner) => typeof inner === 'object' && inner.type !== 'element');
}
