import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { CodeBlock } from '../../ui/layout.tsx';
import type { Editing } from './editing.ts';
import { fieldsOf, LABELS, MARKDOWN_FIELDS } from './fields.ts';

export function Conflicts({ editing }: { editing: Editing }): JSX.Element {
  const { base, fields: mine, conflicts, resolve } = editing;
  const theirs = fieldsOf(base?.finding);
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => element.current?.focus(), []);
  return (
    <div ref={element} class="stack" tabIndex={-1}>
      <Notice tone="warn">
        A colleague saved this finding while you were editing. Their other changes are merged in. Choose a
        version of each field that you both changed, then save.
      </Notice>
      {conflicts.map((name) => {
        const blank = name === 'severity' ? 'Follows the score' : '(empty)';
        return (
          <section key={name} class="card stack" aria-label={`Two versions of ${LABELS[name]}`}>
            <h2>{LABELS[name]}</h2>
            <div class="columns">
              <div class="field">
                <small>Yours</small>
                <CodeBlock>{mine[name] || blank}</CodeBlock>
              </div>
              <div class="field">
                <small>Theirs</small>
                <CodeBlock>{theirs[name] || blank}</CodeBlock>
              </div>
            </div>
            <div class="row">
              <Button onClick={() => resolve(name, mine[name])}>Keep yours</Button>
              <Button onClick={() => resolve(name, theirs[name])}>Take theirs</Button>
              {MARKDOWN_FIELDS.some((each) => each === name) && (
                <Button onClick={() => resolve(name, `${mine[name]}\n\n${theirs[name]}`)}>Keep both</Button>
              )}
            </div>
          </section>
        );
      })}
    </div>
  );
}
