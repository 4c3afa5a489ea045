import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Seen } from '../../../../formats/input/seen.ts';
import { useDraft, useDrafts } from '../../data/draft.ts';
import { announce } from '../../data/events.ts';
import { useCanEdit } from '../../data/session.ts';
import { unlessChanged } from '../../data/versions.ts';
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
  save(body: { notes: string | null; seen: Seen }): Promise<object>;
}

const draftNameOf = (owner: string): string => `notes:${owner}`;

/** For a view that has folded its `Notes` away. */
export function UnsavedNote({ owner }: Pick<NotesProps, 'owner'>): JSX.Element | null {
  return useDrafts().holdsText(draftNameOf(owner)) ? <Badge tone="warn">Unsaved note</Badge> : null;
}

export function Notes({ owner, notes, save }: NotesProps): JSX.Element {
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
    const isSaved = await unlessChanged(save({ notes: text.trim() ? text : null, seen: { notes } }));
    // Loading the page's data again brings up both versions.
    if (isSaved) setDraft(undefined);
    else announce('changed');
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
