import { type ComponentChildren, type Context, createContext, h, type JSX } from 'preact';
import { useContext, useMemo } from 'preact/hooks';
import { type Block, type Cell, type Inline, parseMarkdown } from '../../../formats/markdown/parse.ts';
import { CodeBlock } from './layout.tsx';
import './markdown.css';

export interface Attachments {
  render(id: number, caption: string): ComponentChildren;
  /** Takes a file that was pasted or dropped in an editor, and gives the Markdown that refers to it. */
  add?(file: File): Promise<string>;
}

/** Without it, `![caption](attachment:ID)` shows as its caption. */
export const AttachmentsContext: Context<Attachments> = createContext<Attachments>({
  render: (_id, caption) => caption,
});

const MARKS = { strong: 'strong', emphasis: 'em', strike: 's' } as const;

function Attachment({ id, caption }: { id: number; caption: string }): ComponentChildren {
  return useContext(AttachmentsContext).render(id, caption);
}

function drawInline(node: Inline): ComponentChildren {
  switch (node.type) {
    case 'text':
      return node.text;
    case 'code':
      return <code>{node.text}</code>;
    case 'break':
      return <br />;
    case 'attachment':
      return <Attachment id={node.id} caption={node.caption} />;
    case 'link':
      return (
        <a href={node.href} title={node.href} target="_blank" rel="noreferrer">
          {node.children.map(drawInline)}
        </a>
      );
    default:
      return h(MARKS[node.type], null, node.children.map(drawInline));
  }
}

function drawRow(tag: 'th' | 'td', cells: Cell[]): JSX.Element {
  return <tr>{cells.map(({ align, children }) => h(tag, { class: align }, children.map(drawInline)))}</tr>;
}

function drawBlock(node: Block): ComponentChildren {
  switch (node.type) {
    case 'paragraph':
      return <p>{node.children.map(drawInline)}</p>;
    case 'heading':
      // The page and its sections have the first two levels.
      return h(`h${Math.min(6, Math.max(3, node.level + 1))}`, null, node.children.map(drawInline));
    case 'code':
      return <CodeBlock>{node.text}</CodeBlock>;
    case 'quote':
      return <blockquote>{node.children.map(drawBlock)}</blockquote>;
    case 'list': {
      const items = node.items.map((blocks) => h('li', null, blocks.map(drawBlock)));
      return node.start === undefined ? <ul>{items}</ul> : <ol start={node.start}>{items}</ol>;
    }
    case 'table':
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <div class="markdown-table" tabIndex={0}>
          <table>
            <thead>{drawRow('th', node.head)}</thead>
            <tbody>{node.rows.map((row) => drawRow('td', row))}</tbody>
          </table>
        </div>
      );
    case 'rule':
      return <hr />;
  }
}

export function Markdown({ text }: { text: string }): JSX.Element {
  return useMemo(() => <div class="markdown">{parseMarkdown(text).map(drawBlock)}</div>, [text]);
}
