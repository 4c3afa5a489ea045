import type { Block, Cell, Inline } from '../../../formats/markdown/parse.ts';
import { escapeAttribute, escapeText } from '../../../formats/xml/characters.ts';
import { type FittedTable, fitTable, LONG_WORD } from '../column-widths.ts';

const MARKS = { strong: 'strong', emphasis: 'em', strike: 's' };

/** Longer listings may run over a page's end. */
const SHORT_LISTING = 800;

/** Marks what may break anywhere. Allowed for a whole cell, that would let its column shrink to one letter. */
function cellText(text: string): string {
  return text
    .split(new RegExp(`(${LONG_WORD.source})`))
    .map((part, at) => (at % 2 ? `<span class="long">${escapeText(part)}</span>` : escapeText(part)))
    .join('');
}

function inlineHtml(inline: Inline, textHtml: typeof escapeText): string {
  switch (inline.type) {
    case 'text':
      return textHtml(inline.text);
    case 'code':
      return `<code>${textHtml(inline.text)}</code>`;
    case 'break':
      return '<br>';
    case 'link':
      return `<a href="${escapeAttribute(inline.href)}" rel="noreferrer">${inlinesHtml(inline.children, textHtml)}</a>`;
    case 'attachment':
      return escapeText(inline.caption);
    default:
      return `<${MARKS[inline.type]}>${inlinesHtml(inline.children, textHtml)}</${MARKS[inline.type]}>`;
  }
}

function inlinesHtml(inlines: Inline[], textHtml = escapeText): string {
  return inlines.map((inline) => inlineHtml(inline, textHtml)).join('');
}

function rowHtml(cells: Cell[], tag: 'th' | 'td', widths: number[] = []): string {
  function cellHtml({ align, children }: Cell, at: number): string {
    const look = (align ? ` class="${align}"` : '') + (widths[at] ? ` style="width:${widths[at]}%"` : '');
    return `<${tag}${look}>${inlinesHtml(children, cellText)}</${tag}>`;
  }
  return `<tr>${cells.map(cellHtml).join('')}</tr>`;
}

/** The widths are only a wish, so a column still grows for a word that is wider than estimated. */
function tableHtml({ head, rows, widths, isDense }: FittedTable): string {
  const body = rows.map((row) => rowHtml(row, 'td')).join('');
  return `<table${isDense ? ' class="dense"' : ''}><thead>${rowHtml(head, 'th', widths)}</thead><tbody>${body}</tbody></table>`;
}

function blockHtml(block: Block): string {
  switch (block.type) {
    case 'paragraph':
      return `<p>${inlinesHtml(block.children)}</p>`;
    case 'heading':
      return `<h${block.level}>${inlinesHtml(block.children)}</h${block.level}>`;
    case 'code':
      return `<pre${block.text.length < SHORT_LISTING ? ' class="whole"' : ''}><code>${escapeText(block.text)}</code></pre>`;
    case 'quote':
      return `<blockquote>${markdownHtml(block.children)}</blockquote>`;
    case 'list': {
      const items = block.items.map((item) => `<li>${markdownHtml(item)}</li>`).join('');
      return block.start === undefined ? `<ul>${items}</ul>` : `<ol start="${block.start}">${items}</ol>`;
    }
    case 'table':
      return fitTable(block).map(tableHtml).join('\n');
    case 'rule':
      return '<hr>';
  }
}

export function markdownHtml(blocks: Block[]): string {
  return blocks.map(blockHtml).join('\n');
}
