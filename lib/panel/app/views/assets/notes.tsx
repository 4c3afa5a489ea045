import type { JSX } from 'preact';
import { useDraft } from '../../data/draft.ts';
import { useCanEdit } from '../../data/session.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { TextArea } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';

interface NotesProps {
  /** Names the draft, such as `asset:7`. */
  owner: string;
  notes: string | null;
  save(notes: string | null): Promise<unknown>;
}

export function Notes({ owner, notes, save }: NotesProps): JSX.Element {
  const [draft, setDraft] = useDraft<{ base: string | null; text: string }>(`notes:${owner}`);
  const canEdit = useCanEdit();
  if (!draft || !canEdit) {
    return (
      <>
        {notes ? <p class="prewrap">{notes}</p> : !canEdit && <p class="muted">No notes</p>}
        {canEdit && (
          <div>
            <Button onClick={() => setDraft({ base: notes, text: notes ?? '' })}>
              {notes ? 'Edit notes' : 'Add notes'}
            </Button>
          </div>
        )}
      </>
    );
  }
  return (
    <Form
      submit="Save notes"
      extra={<Button onClick={() => setDraft(undefined)}>Discard</Button>}
      onSubmit={async () => {
        await save(draft.text.trim() ? draft.text : null);
        setDraft(undefined);
      }}
    >
      {draft.base !== notes && draft.text !== notes && (
        <Notice tone="warn">
          <span class="prewrap">
            Someone changed these notes while you typed. Saving replaces theirs: {notes}
          </span>
        </Notice>
      )}
      <TextArea
        label="Your notes"
        rows={5}
        value={draft.text}
        onInput={(event) => setDraft({ ...draft, text: event.currentTarget.value })}
      />
    </Form>
  );
}
