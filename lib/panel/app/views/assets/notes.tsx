import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useDraft, useDrafts } from '../../data/draft.ts';
import { announce } from '../../data/events.ts';
import { useCanEdit } from '../../data/session.ts';
import { Button, DiscardButton } from '../../ui/button.tsx';
import { Conflicts, REPLACE_THEIRS } from '../../ui/conflict.tsx';
import { TextArea } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { Badge } from '../../ui/status.tsx';
import type { TextDraft } from '../../ui/text-form.tsx';

interface NotesProps {
  /** Names the draft, such as `asset:7`. */
  owner: string;
  notes: string | null;
  /** Asks the server, since a colleague may have written since `notes` was loaded. */
  read(): Promise<string | null>;
  save(notes: string | null): Promise<unknown>;
}

const draftNameOf = (owner: string): string => `notes:${owner}`;

/** For a view that has folded its `Notes` away. */
export function UnsavedNote({ owner }: Pick<NotesProps, 'owner'>): JSX.Element | null {
  return useDrafts().holdsText(draftNameOf(owner)) ? <Badge tone="warn">Unsaved note</Badge> : null;
}

export function Notes({ owner, notes, read, save }: NotesProps): JSX.Element {
  const [draft, setDraft] = useDraft<TextDraft>(draftNameOf(owner));
  const canEdit = useCanEdit();
  const stored = notes ?? '';
  const opener = useRef<HTMLDivElement>(null);
  const wasOpen = useRef(false);
  // The form held the focus, and a keyboard's place would go with it.
  useLayoutEffect(() => {
    if (wasOpen.current && document.activeElement === document.body)
      opener.current?.querySelector('button')?.focus();
    wasOpen.current = Boolean(draft);
  });

  if (!draft || !canEdit) {
    return (
      <>
        {notes ? <p class="prewrap">{notes}</p> : !canEdit && <p class="muted">No notes</p>}
        {canEdit && (
          <div ref={opener}>
            <Button onClick={() => setDraft({ base: stored, text: stored })}>
              {notes ? 'Edit notes' : 'Add notes'}
            </Button>
          </div>
        )}
      </>
    );
  }

  const { base, text } = draft;
  const hasConflict = stored !== base && stored !== text;
  async function submit(): Promise<void> {
    // Loading the page's data again brings up both versions.
    if (![stored, text].includes((await read()) ?? '')) return announce('changed');
    await save(text.trim() ? text : null);
    setDraft(undefined);
  }
  const onChoose = (chosen: string): void => setDraft({ base: stored, text: chosen });
  return (
    <Form
      submit={hasConflict ? REPLACE_THEIRS : 'Save notes'}
      what="Saving notes"
      danger={hasConflict}
      extra={<DiscardButton unsaved={text !== stored} onDiscard={() => setDraft(undefined)} />}
      onSubmit={submit}
    >
      <TextArea
        label="Your notes"
        name="notes"
        rows={5}
        value={text}
        onInput={(event) => setDraft({ base, text: event.currentTarget.value })}
      />
      {hasConflict && (
        <Conflicts
          what="these notes"
          conflicts={[{ label: 'Notes', mine: text, theirs: stored, isProse: true, onChoose }]}
        />
      )}
    </Form>
  );
}
