import { Library } from 'lucide-preact';
import type { JSX } from 'preact';
import { changesFrom } from '../../data/changes.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { engagementHref, findingHref } from '../../navigation/links.ts';
import { navigate, useLocation } from '../../navigation/location.ts';
import { Button } from '../../ui/button.tsx';
import { Empty, Loaded, Notice } from '../../ui/feedback.tsx';
import { Page } from '../../ui/layout.tsx';
import { useEditing } from './editing.ts';
import { Editor } from './editor.tsx';
import { type Fields, fieldsOf } from './fields.ts';

function NewDraft({ name, prefilled }: { name: string; prefilled: Partial<Fields> }): JSX.Element {
  const { id } = usePentest();
  const editing = useEditing(name, prefilled);
  const canEdit = useCanEdit();
  if (!canEdit && !editing.isStarted) return <Empty title="You cannot add findings to this engagement" />;
  const leave = (findingId?: number): void =>
    navigate(findingId ? findingHref(id, findingId) : engagementHref(id, 'findings'), { replace: true });
  return (
    <>
      {editing.base && (
        <Notice>{editing.base.finding.ref} is created. Its evidence is not all saved yet.</Notice>
      )}
      <Editor editing={editing} store={editing.unsavedEvidence} onLeave={leave} />
    </>
  );
}

function FromLibrary({
  name,
  entryId,
  given,
}: {
  name: string;
  entryId: number;
  given: Partial<Fields>;
}): JSX.Element {
  const load = useLoad(() => api.call('GET /library/{entry_id}', { entry_id: entryId }), [entryId], {
    once: true,
  });
  return (
    <Loaded load={load}>
      {(entry) => {
        const tags = [entry.tags, given.tags].filter(Boolean).join(', ');
        const fields = { ...fieldsOf(entry), affected_asset: given.affected_asset ?? '', tags };
        return <NewDraft name={name} prefilled={changesFrom(fieldsOf(), fields)} />;
      }}
    </Loaded>
  );
}

export default function NewFinding(): JSX.Element {
  const { id } = usePentest();
  const { asset = '', check = '', title = '', entry } = useLocation().query;
  // A comma would split the tag in two.
  const tags = [asset && `asset:${asset}`, check && `check:${check}`]
    .filter((tag) => tag && !tag.includes(','))
    .join(', ');
  const name = `new-finding:${JSON.stringify([id, asset, check, title, entry])}`;
  const prefilled = { title, affected_asset: asset, tags };
  const choose = useCanEdit() && (
    <Button icon={Library} href={engagementHref(id, 'findings/new/library', { asset, check, title })}>
      From library
    </Button>
  );
  return (
    <Page
      title="New finding"
      narrow
      actions={choose}
      parent={{ label: 'Findings', href: engagementHref(id, 'findings') }}
    >
      {entry ? (
        <FromLibrary key={name} name={name} entryId={Number(entry)} given={prefilled} />
      ) : (
        <NewDraft key={name} name={name} prefilled={prefilled} />
      )}
    </Page>
  );
}
