import { Pencil } from 'lucide-preact';
import type { JSX } from 'preact';
import { api } from '../../data/client.ts';
import { useDraft } from '../../data/draft.ts';
import { useLoad } from '../../data/load.ts';
import { type Pentest, useCanEdit } from '../../data/session.ts';
import { readVersion, saveOver, type Versioned } from '../../data/versions.ts';
import { Button } from '../../ui/button.tsx';
import { ClientReads } from '../../ui/client-reads.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Card } from '../../ui/layout.tsx';
import { Markdown } from '../../ui/markdown.tsx';
import { type TextDraft, TextForm } from '../../ui/text-form.tsx';

const TITLE = 'Executive summary';

const summaryOf = ({ executive_summary }: Pentest): string => executive_summary ?? '';

function storeOf(pentest_id: number): Versioned<Pentest, string> {
  return {
    read: () => readVersion(api.send('GET /pentests/{pentest_id}', { pentest_id })),
    write: (text, headers) =>
      api.call('PATCH /pentests/{pentest_id}', {
        pentest_id,
        body: { executive_summary: text.trim() ? text : null },
        headers,
      }),
  };
}

export function ExecutiveSummary({ pentest_id }: { pentest_id: number }): JSX.Element {
  const store = storeOf(pentest_id);
  const load = useLoad(store.read, [pentest_id]);
  const [draft, setDraft] = useDraft<TextDraft>(`summary:${pentest_id}`);
  const canEdit = useCanEdit();

  return (
    <Loaded load={load}>
      {(version) => {
        const stored = summaryOf(version.data);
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
        // The ETag covers the engagement's other fields too, and those are no conflict.
        const save = (text: string): Promise<boolean> =>
          saveOver(store, version, (latest) =>
            [stored, text].includes(summaryOf(latest)) ? text : undefined,
          );
        return (
          <Card title={TITLE}>
            <TextForm label="Summary" rows={16} {...{ stored, draft, setDraft, save }} reload={load.reload}>
              <ClientReads />
              {draft.text !== stored && (
                <small class="muted">Downloads have this text only once it is saved.</small>
              )}
            </TextForm>
          </Card>
        );
      }}
    </Loaded>
  );
}
