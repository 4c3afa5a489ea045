import { h, type JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { CodeBlock } from './layout.tsx';
import { textChanges } from './text-changes.ts';
import './text-diff.css';

const TAGS = { same: 'span', added: 'ins', removed: 'del', skipped: 'small' } as const;

export function TextDiff({ before, after }: { before: string; after: string }): JSX.Element {
  const pieces = useMemo(() => textChanges(before, after), [before, after]);
  return (
    <div class="text-diff">
      <CodeBlock>{pieces.map(({ kind, text }) => h(TAGS[kind], null, text))}</CodeBlock>
    </div>
  );
}
