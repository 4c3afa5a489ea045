import type { ComponentChildren, JSX } from 'preact';
import { DiscardButton } from './button.tsx';
import { Conflicts, REPLACE_THEIRS } from './conflict.tsx';
import { Form } from './form.tsx';
import { MarkdownEditor } from './markdown-editor.tsx';

export interface TextDraft {
  /** The stored text that the writer started from. */
  base: string;
  text: string;
}

interface Props {
  label: string;
  rows: number;
  /** The server's text, as last loaded. */
  stored: string;
  draft: TextDraft;
  setDraft(draft: TextDraft | undefined): void;
  /** False if the server's text is no longer `stored`. */
  save(text: string): Promise<boolean>;
  reload(): void;
  children?: ComponentChildren;
}

/** Edits one long text that colleagues can change too. */
export function TextForm({
  label,
  rows,
  stored,
  draft,
  setDraft,
  save,
  reload,
  children,
}: Props): JSX.Element {
  const hasConflict = stored !== draft.base && stored !== draft.text;
  const onChoose = (text: string): void => setDraft({ base: stored, text });
  return (
    <Form
      submit={hasConflict ? REPLACE_THEIRS : 'Save'}
      danger={hasConflict}
      onSubmit={async () => ((await save(draft.text)) ? setDraft(undefined) : reload())}
      extra={<DiscardButton unsaved={draft.text !== stored} onDiscard={() => setDraft(undefined)} />}
    >
      <MarkdownEditor
        label={label}
        rows={rows}
        value={draft.text}
        onChange={(text) => setDraft({ ...draft, text })}
      />
      {children}
      {hasConflict && (
        <Conflicts
          what={`the ${label.toLowerCase()}`}
          conflicts={[{ label, mine: draft.text, theirs: stored, isProse: true, onChoose }]}
        />
      )}
    </Form>
  );
}
