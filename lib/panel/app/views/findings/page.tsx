import { Pencil } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { ApiError } from '../../../../client/http.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useCanEdit, useHasRole, usePentest } from '../../data/session.ts';
import { engagementHref, findingHref } from '../../navigation/links.ts';
import { navigate } from '../../navigation/location.ts';
import type { ViewProps } from '../../navigation/routes.ts';
import { Button } from '../../ui/button.tsx';
import { DeleteButton } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Page, Tabs } from '../../ui/layout.tsx';
import { Badge } from '../../ui/status.tsx';
import { useEditing } from './editing.ts';
import { Editor } from './editor.tsx';
import { useStoredEvidence } from './evidence-store.ts';
import { DeletedFinding } from './history/deleted.tsx';
import { History } from './history/history.tsx';
import { SaveToLibrary } from './save-to-library.tsx';
import { readFinding } from './versions.ts';
import { WholeFinding } from './whole.tsx';

export default function FindingPage({ params }: ViewProps): JSX.Element {
  const pentestId = usePentest().id;
  const finding_id = Number(params.finding);
  const canEdit = useCanEdit();
  const isMember = useHasRole('member');
  const load = useLoad(() => readFinding(finding_id), [finding_id]);
  const editing = useEditing(`finding:${finding_id}`);
  const store = useStoredEvidence(finding_id);
  const version = load.data;
  const parent = { label: 'Findings', href: engagementHref(pentestId, 'findings') };

  const ownPentestId = version?.finding.pentest_id ?? pentestId;
  useEffect(() => {
    if (ownPentestId !== pentestId) navigate(findingHref(ownPentestId, finding_id), { replace: true });
  }, [ownPentestId]);

  // Checked first, so that unsaved text stays on screen even if the finding is deleted or the user's role changes.
  if (editing.base) {
    return (
      <Page title={editing.base.finding.ref} parent={parent} badges={<Badge>Editing</Badge>} narrow>
        <Editor editing={editing} store={store} onLeave={() => scrollTo(0, 0)} />
      </Page>
    );
  }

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
          {isMember && version && <SaveToLibrary findingId={finding_id} />}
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
                render: () => <WholeFinding version={current} store={store} />,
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
