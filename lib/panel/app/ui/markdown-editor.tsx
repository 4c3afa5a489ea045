import { Bold, Code, Italic, Link, List, ListOrdered, type LucideIcon } from 'lucide-preact';
import type { JSX } from 'preact';
import { useContext, useId, useRef, useState } from 'preact/hooks';
import { useAction } from '../data/action.ts';
import { Button } from './button.tsx';
import { eachFile } from './each-file.ts';
import { Failure } from './feedback.tsx';
import { Problem } from './fields.tsx';
import { AttachmentsContext, Markdown } from './markdown.tsx';

interface Tool {
  label: string;
  icon: LucideIcon;
  shortcut?: string;
  /** What goes before the selection, in its place, and after it. */
  apply(selected: string): [string, string, string];
  startsLine?: true;
}

function around(mark: string): Tool['apply'] {
  return (selected) => {
    const text = selected.trimEnd();
    const space = selected.slice(text.length);
    return [mark, text, mark + space];
  };
}

function eachLine(mark: string): Tool['apply'] {
  return (selected) => [mark, selected.replace(/\n(?=.)/g, `\n${mark}`), ''];
}

const TOOLS: Tool[] = [
  { label: 'Bold', icon: Bold, shortcut: 'b', apply: around('**') },
  { label: 'Italic', icon: Italic, shortcut: 'i', apply: around('*') },
  {
    label: 'Code',
    icon: Code,
    apply: (text) => (text.includes('\n') ? ['\n```\n', text, '\n```\n'] : around('`')(text)),
  },
  { label: 'Link', icon: Link, apply: (text) => [`[${text || 'link'}](`, 'https://', ')'] },
  { label: 'Bulleted list', icon: List, apply: eachLine('- '), startsLine: true },
  { label: 'Numbered list', icon: ListOrdered, apply: eachLine('1. '), startsLine: true },
];

interface EditorProps {
  label: string;
  /** The API's name for the field, where the label does not give it. */
  name?: string;
  value: string;
  onChange(value: string): void;
  rows?: number;
}

export function MarkdownEditor({ label, name, value, onChange, rows = 6 }: EditorProps): JSX.Element {
  const id = useId();
  const input = useRef<HTMLTextAreaElement>(null);
  const [isPreview, setPreview] = useState(false);
  const { add } = useContext(AttachmentsContext);
  const attaching = useAction('Adding a file');

  function type(area: HTMLTextAreaElement, text: string): void {
    // Only this way of inserting can be taken back with Ctrl-Z.
    if (document.activeElement === area && document.execCommand('insertText', false, text)) return;
    area.setRangeText(text, area.selectionStart, area.selectionEnd, 'end');
    onChange(area.value);
  }

  function format({ apply, startsLine }: Tool): void {
    const area = input.current;
    if (!area) return;
    area.focus();
    if (startsLine) area.selectionStart = area.value.slice(0, area.selectionStart).lastIndexOf('\n') + 1;
    const start = area.selectionStart;
    const [before, text, after] = apply(area.value.slice(start, area.selectionEnd));
    type(area, before + text + after);
    area.setSelectionRange(start + before.length, start + before.length + text.length);
  }

  function attach(event: Event, transfer: DataTransfer | null): void {
    const area = input.current;
    if (!add || !area || !transfer?.files.length) return;
    // Office programs copy a picture of the text along with the text.
    if (transfer.types.includes('text/html') && transfer.types.includes('text/plain')) return;
    event.preventDefault();
    const files = [...transfer.files];
    attaching.run(() =>
      eachFile(files, async (file) => {
        const reference = await add(file);
        if (area.isConnected) type(area, `${reference}\n`);
      }),
    );
  }

  return (
    <div class="field">
      <div class="markdown-tools">
        <label for={id} class="grow">
          {label}
        </label>
        {!isPreview &&
          TOOLS.map((tool) => (
            <Button
              key={tool.label}
              kind="quiet"
              icon={tool.icon}
              label={tool.label}
              onClick={() => format(tool)}
            />
          ))}
        <Button kind="quiet" onClick={() => setPreview(!isPreview)}>
          {isPreview ? 'Write' : 'Preview'}
        </Button>
      </div>
      <textarea
        ref={input}
        id={id}
        name={name}
        class="markdown-source"
        rows={rows}
        style={{ minHeight: `${rows * 1.5 + 1}em` }}
        hidden={isPreview}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
        onPaste={(event) => attach(event, event.clipboardData)}
        onDrop={(event) => attach(event, event.dataTransfer)}
        onKeyDown={(event) => {
          const isShortcut = (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey;
          const tool = isShortcut && TOOLS.find(({ shortcut }) => shortcut === event.key.toLowerCase());
          if (!tool) return;
          event.preventDefault();
          format(tool);
        }}
      />
      <Problem controlId={id} />
      <Failure error={attaching.error} />
      {isPreview && (
        <div class="markdown-preview">
          {value.trim() ? <Markdown text={value} /> : <span class="muted">Nothing to preview</span>}
        </div>
      )}
    </div>
  );
}
