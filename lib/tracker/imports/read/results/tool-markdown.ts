// Tenable Web App Scanning writes Markdown. Its code, emphasis and lists are kept; links, images and HTML become text.
import { type Block, type Inline, parseMarkdown } from '../../../../formats/markdown/parse.ts';
import { codeBlock, escapeInline, escapeStart, linesOf } from './markdown.ts';

const ITEM = /^(?:[-*+]|\d{1,3}\.) /;

/** Its exports put a whole list on one line: `* a * b`, or `1. a 2. b`. */
function splitItems(line: string): string {
  if (line.startsWith('* ')) return line.replace(/`[^`]*`| \* /g, (part) => (part === ' * ' ? '\n* ' : part));
  let number = Number(/^(\d{1,3})\. /.exec(line)?.[1]);
  return line.replace(/ (\d{1,3})\. /g, (part, next) =>
    Number(next) === number + 1 ? `\n${++number}. ` : part,
  );
}

/** They also drop the blank lines, so each line that is no item or code is a paragraph. */
function restoreBlocks(text: string): string {
  let inCode = false;
  const lines = linesOf(text).map((line) => {
    const isFence = /^```[^`]*$/.test(line);
    if (isFence) inCode = !inCode;
    if (inCode || isFence || line.startsWith('|')) return line;
    return ITEM.test(line) ? splitItems(line) : `\n${line}\n`;
  });
  return lines.join('\n');
}

function writeInline(inline: Inline): string {
  switch (inline.type) {
    case 'text':
      return escapeInline(inline.text.replace(/\s/g, ' '));
    case 'code':
      return inline.text.includes('`') ? escapeInline(inline.text) : `\`${inline.text}\``;
    case 'break':
      return ' ';
    case 'attachment':
      return escapeInline(inline.caption.replace(/\s/g, ' '));
    case 'link': {
      const [label, url] = [writeInlines(inline.children), escapeInline(inline.href)];
      return label === url ? url : `${label} (${url})`;
    }
    default: {
      const mark = { strong: '**', emphasis: '*', strike: '~~' }[inline.type];
      return mark + writeInlines(inline.children) + mark;
    }
  }
}

function writeInlines(inlines: Inline[]): string {
  return inlines.map(writeInline).join('');
}

function writeBlock(block: Block): string {
  switch (block.type) {
    case 'code':
      return codeBlock(block.text);
    case 'quote':
      return writeBlocks(block.children);
    case 'list':
      return block.items
        .map((item, at) => {
          const marker = block.start === undefined ? '- ' : `${block.start + at}. `;
          return marker + writeBlocks(item).replace(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`);
        })
        .join('\n');
    case 'table':
      return [block.head, ...block.rows]
        .map((cells) =>
          escapeStart(
            cells
              .map(({ children }) => writeInlines(children))
              .join(' \\| ')
              .trim(),
          ),
        )
        .join('\n');
    case 'rule':
      return '';
    default:
      return escapeStart(writeInlines(block.children).trim());
  }
}

function writeBlocks(blocks: Block[]): string {
  return blocks.map(writeBlock).filter(Boolean).join('\n\n');
}

export function markdownWriteUp(text = ''): string {
  return writeBlocks(parseMarkdown(restoreBlocks(text)));
}
