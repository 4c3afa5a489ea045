import { Pencil } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { ApiError } from '../../../../client/http.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useCanEdit, useCanEditShared, useHasRoleHere, useIdentity, usePentest } from '../../data/session.ts';
import { engagementHref, findingHref } from '../../navigation/links.ts';
import { navigate } from '../../navigation/location.ts';
import type { ViewProps } from '../../navigation/routes.ts';
import { Button } from '../../ui/button.tsx';
import { DeleteButton } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Page, Tabs } from '../../ui/layout.tsx';
import { Badge } from '../../ui/status.tsx';
import { AfterSave, type Editing, useEditing } from './editing.tsx';
import { Editor } from './editor.tsx';
import { requireFits, useStoredEvidence } from './evidence-store.ts';
import { DeletedFinding } from './history/deleted.tsx';
import { History } from './history/history.tsx';
import { SaveToLibrary } from './save-to-library.tsx';
import { readFinding } from './versions.ts';
import { WholeFinding } from './whole.tsx';

function parentOf(pentestId: number): { label: string; href: string } {
  return { label: 'Findings', href: engagementHref(pentestId, 'findings') };
}

function Saved({ finding_id, editing }: { finding_id: number; editing: Editing }): JSX.Element {
  const pentestId = usePentest().id;
  const canEdit = useCanEdit();
  const isMember = useHasRoleHere('member');
  const canEditLibrary = useCanEditShared();
  const load = useLoad(() => readFinding(finding_id), [finding_id]);
  const stored = useStoredEvidence(finding_id);
  const { max_upload_bytes } = useIdentity();
  const version = load.data;
  // A paste is easily a mistake, so it opens the editor and waits for Save.
  async function paste(file: File): Promise<void> {
    if (!version) return;
    requireFits(file, max_upload_bytes);
    editing.start(version);
    await editing.evidence.add(file, max_upload_bytes);
    requestAnimationFrame(() =>
      document.querySelector('.finding-tiles')?.scrollIntoView({ block: 'center' }),
    );
  }
  const parent = parentOf(pentestId);

  const ownPentestId = version?.finding.pentest_id ?? pentestId;
  useEffect(() => {
    if (ownPentestId !== pentestId) navigate(findingHref(ownPentestId, finding_id), { replace: true });
  }, [ownPentestId]);

  if (load.error instanceof ApiError && load.error.status === 404)
    return <DeletedFinding findingId={finding_id} />;

  async function remove(): Promise<void> {
    await api.call('DELETE /findings/{finding_id}', { finding_id });
    navigate(parent.href, { replace: true });
  }
  const actions = canEdit && version && (
    <>
      <DeleteButton
        what={version.finding.ref}
        consequence="You can bring it back, with its places and evidence, from Deleted in the list of findings."
        action={remove}
      />
      <Button icon={Pencil} onClick={() => editing.start(version)}>
        Edit
      </Button>
    </>
  );
  return (
    <Page
      title={version?.finding.ref ?? 'Finding'}
      parent={parent}
      actions={
        <>
          {isMember && canEditLibrary && version && <SaveToLibrary findingId={finding_id} />}
          {actions}
        </>
      }
    >
      <Loaded load={load}>
        {(current) => (
          <Tabs
            tabs={[
              {
                name: 'finding',
                label: 'Finding',
                render: () => <WholeFinding version={current} store={{ ...stored, paste }} />,
              },
              {
                name: 'history',
                label: 'History',
                render: () => <History findingId={finding_id} current={current} />,
              },
            ]}
          />
        )}
      </Loaded>
    </Page>
  );
}

/** The editor needs nothing loaded, so unsaved text stays on screen even if the finding is deleted or the user's role changes. */
function Finding({ finding_id, draftName }: { finding_id: number; draftName: string }): JSX.Element {
  const parent = parentOf(usePentest().id);
  const editing = useEditing(draftName);
  if (!editing.base) return <Saved finding_id={finding_id} editing={editing} />;
  return (
    <Page title={editing.base.finding.ref} parent={parent} badges={<Badge>Editing</Badge>} narrow>
      <Editor editing={editing} onLeave={() => scrollTo(0, 0)} />
    </Page>
  );
}

export default function FindingPage({ params }: ViewProps): JSX.Element {
  const name = `finding:${params.finding}`;
  return (
    <AfterSave name={name}>
      <Finding finding_id={Number(params.finding)} draftName={name} />
    </AfterSave>
  );
}
