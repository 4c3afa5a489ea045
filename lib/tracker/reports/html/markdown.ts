import type { Block, Cell, Inline } from '../../../formats/markdown/parse.ts';
import { escapeAttribute, escapeText } from '../../../formats/xml/characters.ts';

const MARKS = { strong: 'strong', emphasis: 'em', strike: 's' };

/** Longer listings may run over a page's end. */
const SHORT_LISTING = 800;

function inlineHtml(inline: Inline): string {
  switch (inline.type) {
    case 'text':
      return escapeText(inline.text);
    case 'code':
      return `<code>${escapeText(inline.text)}</code>`;
    case 'break':
      return '<br>';
    case 'link':
      return `<a href="${escapeAttribute(inline.href)}" rel="noreferrer">${inlinesHtml(inline.children)}</a>`;
    case 'attachment':
      return escapeText(inline.caption);
    default:
      return `<${MARKS[inline.type]}>${inlinesHtml(inline.children)}</${MARKS[inline.type]}>`;
  }
}

function inlinesHtml(inlines: Inline[]): string {
  return inlines.map(inlineHtml).join('');
}

function rowHtml(cells: Cell[], tag: 'th' | 'td'): string {
  const cellHtml = ({ align, children }: Cell): string =>
    `<${tag}${align ? ` class="${align}"` : ''}>${inlinesHtml(children)}</${tag}>`;
  return `<tr>${cells.map(cellHtml).join('')}</tr>`;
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
    case 'table': {
      const rows = block.rows.map((row) => rowHtml(row, 'td')).join('');
      return `<table><thead>${rowHtml(block.head, 'th')}</thead><tbody>${rows}</tbody></table>`;
    }
    case 'rule':
      return '<hr>';
  }
}

export function markdownHtml(blocks: Block[]): string {
  return blocks.map(blockHtml).join('\n');
}
