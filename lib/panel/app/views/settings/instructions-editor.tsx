import { Pencil, RotateCcw } from 'lucide-preact';
import type { JSX } from 'preact';
import { useContext } from 'preact/hooks';
import type { ReplyOf } from '../../../../client/tracker.ts';
import { api } from '../../data/api.ts';
import { useDraft } from '../../data/draft.ts';
import { useLoad } from '../../data/load.ts';
import { PentestContext, useHasRole, useIdentity } from '../../data/session.ts';
import { Button } from '../../ui/button.tsx';
import { DeleteButton } from '../../ui/dialog.tsx';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { Form } from '../../ui/form.tsx';
import { Card, CodeBlock } from '../../ui/layout.tsx';
import { Markdown } from '../../ui/markdown.tsx';
import { MarkdownEditor } from '../../ui/markdown-editor.tsx';

interface Store {
  read(): Promise<ReplyOf<'GET /org/rt-instructions'>>;
  /** Null resets them. */
  write(content: string | null): Promise<unknown>;
}

function storeOf(pentest_id: number | undefined): Store {
  if (pentest_id === undefined)
    return {
      read: () => api.call('GET /org/rt-instructions'),
      write: (content) => api.call('PUT /org/rt-instructions', { body: { content } }),
    };
  return {
    read: () => api.call('GET /pentests/{pentest_id}/rt-instructions', { pentest_id }),
    write: (content) =>
      api.call('PUT /pentests/{pentest_id}/rt-instructions', { pentest_id, body: { content } }),
  };
}

const TITLES = {
  default: 'Default instructions',
  org: "The organization's instructions",
  pentest: "This engagement's instructions",
};

/** An engagement's instructions or, without one, the organization's. */
export function InstructionsEditor({ pentestId }: { pentestId?: number }): JSX.Element {
  const { read, write } = storeOf(pentestId);
  const load = useLoad(read, [pentestId]);
  // `base` is the stored text that the writer last knew of.
  const [draft, setDraft] = useDraft<{ base: string; text: string }>(
    `instructions:${useIdentity().org.id}:${pentestId ?? ''}`,
  );
  const isArchived = useContext(PentestContext)?.status === 'archived';
  const canEdit = useHasRole(pentestId ? 'member' : 'admin') && !isArchived;

  async function save(text: string, shown: string): Promise<void> {
    if ((await read()).content !== shown) return load.reload();
    await write(text);
    setDraft(undefined);
  }

  return (
    <Loaded load={load}>
      {({ content, source }) => {
        if (draft && canEdit) {
          const isOvertaken = content !== draft.base;
          return (
            <Card title={TITLES[pentestId ? 'pentest' : 'org']}>
              <Form
                submit={isOvertaken ? 'Replace their version' : 'Save'}
                danger={isOvertaken}
                onSubmit={() => save(draft.text, content)}
                extra={<Button onClick={() => setDraft(undefined)}>Discard changes</Button>}
              >
                <MarkdownEditor
                  label="Instructions"
                  rows={20}
                  value={draft.text}
                  onChange={(text) => setDraft({ ...draft, text })}
                />
                {isOvertaken && (
                  <>
                    <Notice tone="bad">
                      Someone changed the instructions while you were editing. Yours are not saved yet. Their
                      version is below.
                    </Notice>
                    <CodeBlock>{content}</CodeBlock>
                  </>
                )}
              </Form>
            </Card>
          );
        }
        const actions = canEdit && (
          <>
            {source === (pentestId ? 'pentest' : 'org') && (
              <DeleteButton
                verb="Reset"
                what="the instructions"
                icon={RotateCcw}
                action={() => write(null)}
                consequence={`This text is deleted, and the ${pentestId ? "organization's" : 'default'} instructions apply again.`}
              >
                Reset
              </DeleteButton>
            )}
            <Button
              icon={Pencil}
              label="Edit instructions"
              onClick={() => setDraft({ base: content, text: content })}
            >
              Edit
            </Button>
          </>
        );
        return (
          <Card title={TITLES[source]} actions={actions}>
            <Markdown text={content} />
          </Card>
        );
      }}
    </Loaded>
  );
}
