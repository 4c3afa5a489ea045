import type { JSX } from 'preact';
import { api } from '../../data/client.ts';
import { useDraft } from '../../data/draft.ts';
import { useLoad } from '../../data/load.ts';
import { useCanEdit } from '../../data/session.ts';
import { Button } from '../../ui/button.tsx';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { TextArea } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { CodeBlock } from '../../ui/layout.tsx';
import { fileCall, type Owner } from './tree.ts';

const MAX_SHOWN_CHARACTERS = 500_000;

interface Draft {
  text: string;
  /** What the file held when the edit began. */
  base: string;
}

export function TextFile({ owner, path }: { owner: Owner; path: string }): JSX.Element {
  const canEdit = useCanEdit();
  const [draft, setDraft] = useDraft<Draft>(`file:${JSON.stringify(owner)}:${path}`);
  const read = async (): Promise<string> =>
    (await api.call(...fileCall(owner, 'GET /pentests/{pentest_id}/files/read', { query: { path } })))
      .content;
  const file = useLoad(read, [owner, path]);

  async function save({ text, base }: Draft): Promise<void> {
    const stored = await read().catch(() => base);
    if (stored !== base) {
      setDraft({ text, base: stored });
      throw new Error('Someone else changed this file meanwhile. Save again to replace their version.');
    }
    // A text area gives every line end as \n.
    const content = base.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text;
    await api.call(...fileCall(owner, 'PUT /pentests/{pentest_id}/files/write', { body: { path, content } }));
    setDraft(undefined);
  }

  if (draft && canEdit)
    return (
      <Form
        submit="Save"
        onSubmit={() => save(draft)}
        extra={<Button onClick={() => setDraft(undefined)}>Discard changes</Button>}
      >
        <TextArea
          label="Content"
          class="mono"
          rows={22}
          spellcheck={false}
          value={draft.text}
          onInput={(event) => setDraft({ ...draft, text: event.currentTarget.value })}
        />
      </Form>
    );
  return (
    <Loaded load={file}>
      {(content) => (
        <>
          <CodeBlock>{content.slice(0, MAX_SHOWN_CHARACTERS) || ' '}</CodeBlock>
          {content.length > MAX_SHOWN_CHARACTERS ? (
            <Notice>Only the start of this file is shown. Download it for the rest.</Notice>
          ) : (
            canEdit && (
              <div class="row">
                <Button onClick={() => setDraft({ text: content, base: content })}>Edit</Button>
              </div>
            )
          )}
        </>
      )}
    </Loaded>
  );
}
