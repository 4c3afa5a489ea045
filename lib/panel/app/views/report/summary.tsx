import { Pencil } from 'lucide-preact';
import type { JSX } from 'preact';
import { api } from '../../data/api.ts';
import { useDraft } from '../../data/draft.ts';
import { useLoad } from '../../data/load.ts';
import { useCanEdit } from '../../data/session.ts';
import { Button } from '../../ui/button.tsx';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { Form } from '../../ui/form.tsx';
import { Card, CodeBlock } from '../../ui/layout.tsx';
import { Markdown } from '../../ui/markdown.tsx';
import { MarkdownEditor } from '../../ui/markdown-editor.tsx';

const TITLE = 'Executive summary';

export function ExecutiveSummary({ pentest_id }: { pentest_id: number }): JSX.Element {
  const read = async (): Promise<string> =>
    (await api.call('GET /pentests/{pentest_id}', { pentest_id })).executive_summary ?? '';
  const load = useLoad(read, [pentest_id]);
  // `base` is the stored text that the writer started from.
  const [draft, setDraft] = useDraft<{ base: string; text: string }>(`summary:${pentest_id}`);
  const canEdit = useCanEdit();

  async function save(text: string, shown: string): Promise<void> {
    if ((await read()) !== shown) return load.reload();
    const body = { executive_summary: text.trim() ? text : null };
    await api.call('PATCH /pentests/{pentest_id}', { pentest_id, body });
    setDraft(undefined);
  }

  return (
    <Loaded load={load}>
      {(stored) => {
        if (!draft || !canEdit) {
          const edit = canEdit && (
            <Button icon={Pencil} onClick={() => setDraft({ base: stored, text: stored })}>
              {stored ? 'Edit summary' : 'Write summary'}
            </Button>
          );
          return (
            <Card title={TITLE} actions={edit}>
              {stored ? (
                <Markdown text={stored} />
              ) : (
                <p class="muted">There is none yet, so the report leaves this section out.</p>
              )}
            </Card>
          );
        }
        const isOvertaken = stored !== draft.base;
        return (
          <Card title={TITLE}>
            <Form
              submit={isOvertaken ? 'Replace their version' : 'Save'}
              danger={isOvertaken}
              onSubmit={() => save(draft.text, stored)}
              extra={<Button onClick={() => setDraft(undefined)}>Discard changes</Button>}
            >
              <MarkdownEditor
                label="Summary"
                rows={16}
                value={draft.text}
                onChange={(text) => setDraft({ ...draft, text })}
              />
              {draft.text !== stored && (
                <small class="muted">Downloads have this text only once it is saved.</small>
              )}
              {isOvertaken && (
                <>
                  <Notice tone="bad">
                    Someone changed the summary while you were editing. Yours is not saved yet.{' '}
                    {stored ? 'Their version is below.' : 'They removed it.'}
                  </Notice>
                  {stored && <CodeBlock>{stored}</CodeBlock>}
                </>
              )}
            </Form>
          </Card>
        );
      }}
    </Loaded>
  );
}
