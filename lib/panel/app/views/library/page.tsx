import { Pencil } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Entry } from '../../../../tracker/library/schemas.ts';
import { api } from '../../data/api.ts';
import { useLoad } from '../../data/load.ts';
import { useHasRole } from '../../data/session.ts';
import { hrefOf, navigate } from '../../navigation/location.ts';
import type { ViewProps } from '../../navigation/routes.ts';
import { DeleteButton, DialogButton } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Facts, Page } from '../../ui/layout.tsx';
import { Markdown } from '../../ui/markdown.tsx';
import { Time, Word } from '../../ui/status.tsx';
import { LABELS, MARKDOWN_FIELDS } from '../findings/fields.ts';
import { WriteUpDialog } from './write-up-dialog.tsx';
import '../findings/findings.css';

function Reading({ entry }: { entry: Entry }): JSX.Element {
  return (
    <div class="finding-reading">
      <h2 class="finding-heading">{entry.title}</h2>
      <div class="finding-properties">
        <Facts
          facts={[
            [LABELS.severity, <Word key="severity" value={entry.severity} />],
            ['CVSS', entry.cvss_vector && `${entry.cvss_score?.toFixed(1)} ${entry.cvss_vector}`],
            [LABELS.cwe, entry.cwe],
            [LABELS.tags, entry.tags.replaceAll(',', ', ')],
            ['Added by', entry.created_by],
            ['Updated', <Time key="updated" at={entry.updated_at} />],
          ]}
        />
      </div>
      <div class="stack finding-text">
        {MARKDOWN_FIELDS.filter((name) => entry[name]?.trim()).map((name) => (
          <section key={name} class="stack finding-section">
            <h2>{LABELS[name]}</h2>
            <Markdown text={entry[name] ?? ''} />
          </section>
        ))}
      </div>
    </div>
  );
}

export default function EntryPage({ params }: ViewProps): JSX.Element {
  const entry_id = Number(params.entry);
  const load = useLoad(() => api.call('GET /library/{entry_id}', { entry_id }), [entry_id]);
  const parent = { label: 'Library', href: hrefOf('/library') };
  async function remove(): Promise<void> {
    await api.call('DELETE /library/{entry_id}', { entry_id });
    navigate(parent.href, { replace: true });
  }
  const actions = useHasRole('member') && load.data && (
    <>
      <DeleteButton
        what="this write-up"
        consequence="Findings that were started from it stay."
        action={remove}
      />
      <DialogButton
        icon={Pencil}
        dialog={(close) => (
          <WriteUpDialog
            title="Edit write-up"
            draftName={String(entry_id)}
            writeUp={load.data}
            onClose={close}
            save={(body) => api.call('PATCH /library/{entry_id}', { entry_id, body })}
          />
        )}
      >
        Edit
      </DialogButton>
    </>
  );
  return (
    <Page title="Write-up" parent={parent} actions={actions}>
      <Loaded load={load}>{(entry) => <Reading entry={entry} />}</Loaded>
    </Page>
  );
}
