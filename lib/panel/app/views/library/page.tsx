import { Pencil } from 'lucide-preact';
import type { JSX } from 'preact';
import { describeCvss } from '../../../../tracker/findings/cvss/versions.ts';
import type { LibraryEntry } from '../../../../tracker/library/schemas.ts';
import { api } from '../../data/client.ts';
import { useCustomFields } from '../../data/custom-fields.ts';
import { useLoad } from '../../data/load.ts';
import { useCanEditShared } from '../../data/session.ts';
import { readVersion, saveOver, type Version, type Versioned, writeIfCurrent } from '../../data/versions.ts';
import { hrefOf, navigate } from '../../navigation/location.ts';
import type { ViewProps } from '../../navigation/routes.ts';
import { DeleteButton, DialogButton } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Facts, Page } from '../../ui/layout.tsx';
import { Markdown } from '../../ui/markdown.tsx';
import { Time, Word } from '../../ui/status.tsx';
import { customFacts } from '../fields/reading.ts';
import { LABELS } from '../findings/fields.ts';
import { useWritten } from '../findings/reading.tsx';
import { type WriteUpChanges, WriteUpDialog } from '../findings/write-up-dialog.tsx';
import '../findings/findings.css';

function Reading({ entry }: { entry: LibraryEntry }): JSX.Element {
  return (
    <div class="finding-reading">
      <h2 class="finding-heading">{entry.title}</h2>
      <div class="finding-properties">
        <Facts
          facts={[
            [LABELS.severity, <Word key="severity" value={entry.severity} />],
            ['CVSS', describeCvss(entry)],
            [LABELS.cwe, entry.cwe],
            ...customFacts(useCustomFields('finding'), entry.fields),
            [LABELS.tags, entry.tags.replaceAll(',', ', ')],
            ['Added by', entry.created_by],
            ['Updated', <Time key="updated" at={entry.updated_at} />],
          ]}
        />
      </div>
      <div class="stack finding-text">
        {useWritten(entry).map(([label, text], at) => (
          <section key={`${at} ${label}`} class="stack finding-section">
            <h2>{label}</h2>
            <Markdown text={text} />
          </section>
        ))}
      </div>
    </div>
  );
}

function storeOf(entry_id: number): Versioned<LibraryEntry, WriteUpChanges> {
  return {
    read: () => readVersion(api.send('GET /library/{entry_id}', { entry_id })),
    write: (body, headers) => api.call('PATCH /library/{entry_id}', { entry_id, body, headers }),
  };
}

export default function EntryPage({ params }: ViewProps): JSX.Element {
  const entry_id = Number(params.entry);
  const store = storeOf(entry_id);
  const load = useLoad(store.read, [entry_id]);
  const version = load.data;
  const parent = { label: 'Library', href: hrefOf('/library') };
  async function remove(shown: Version<LibraryEntry>): Promise<void> {
    if (
      await writeIfCurrent(shown, (headers) => api.call('DELETE /library/{entry_id}', { entry_id, headers }))
    )
      return navigate(parent.href, { replace: true });
    load.reload();
    throw new Error('Someone has just changed this write-up. Cancel, and read it before you delete it.');
  }
  const actions = useCanEditShared() && version && (
    <>
      <DeleteButton
        what="this write-up"
        consequence="Findings that were started from it stay."
        action={() => remove(version)}
      />
      <DialogButton
        icon={Pencil}
        dialog={(close) => (
          <WriteUpDialog
            title="Edit write-up"
            draftName={String(entry_id)}
            writeUp={version.data}
            onClose={close}
            save={async (_, changesTo) => {
              const isSaved = await saveOver(store, version, changesTo);
              if (!isSaved) load.reload();
              return isSaved;
            }}
          />
        )}
      >
        Edit
      </DialogButton>
    </>
  );
  return (
    <Page title="Write-up" parent={parent} actions={actions}>
      <Loaded load={load}>{({ data }) => <Reading entry={data} />}</Loaded>
    </Page>
  );
}
