import { type Block, type Inline, parseMarkdown } from './parse.ts';

/** A bare address is a link too, whose `href` has been percent-encoded. */
function isSpeltOut(href: string, text: string): boolean {
  return /^(https?:\/\/|mailto:)/i.test(text) || href === `mailto:${text}`;
}

function inlineText(inline: Inline): string {
  switch (inline.type) {
    case 'text':
    case 'code':
      return inline.text;
    case 'break':
      return '\n';
    case 'attachment':
      return '';
    case 'link': {
      const text = lineOf(inline.children);
      return isSpeltOut(inline.href, text) ? text : `${text} (${inline.href})`;
    }
    default:
      return lineOf(inline.children);
  }
}

function lineOf(inlines: Inline[]): string {
  return inlines.map(inlineText).join('');
}

function blockText(block: Block): string {
  switch (block.type) {
    case 'code':
      return block.text;
    case 'quote':
      return joined(block.children, '\n\n');
    case 'list':
      return block.items
        .map((item, at) => {
          const marker = block.start === undefined ? '•' : `${block.start + at}.`;
          return `${marker} ${joined(item, '\n').replaceAll('\n', '\n  ')}`;
        })
        .join('\n');
    case 'table':
      return [block.head, ...block.rows]
        .map((cells) => cells.map(({ children }) => lineOf(children)).join(' | '))
        .join('\n');
    case 'rule':
      return '';
    default:
      return lineOf(block.children).trim();
  }
}

function joined(blocks: Block[], separator: string): string {
  return blocks.map(blockText).filter(Boolean).join(separator);
}

/** The words without their markup. A link keeps its address, and attached pictures are left out. */
export function plainTextOf(markdown: string): string {
  return joined(parseMarkdown(markdown), '\n\n');
}
