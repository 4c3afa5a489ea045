import type { JSX } from 'preact';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { engagementHref, findingHref } from '../../navigation/links.ts';
import { navigate, usePlace } from '../../navigation/location.ts';
import { Empty, Notice } from '../../ui/feedback.tsx';
import { Page } from '../../ui/layout.tsx';
import { useEditing } from './editing.ts';
import { Editor } from './editor.tsx';
import type { Fields } from './fields.ts';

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
      <Editor editing={editing} store={editing.heldEvidence} onLeave={leave} />
    </>
  );
}

export default function NewFinding(): JSX.Element {
  const { id } = usePentest();
  const { asset = '', check = '', title = '' } = usePlace().query;
  // A comma would split the tag in two.
  const tags = [asset && `asset:${asset}`, check && `check:${check}`]
    .filter((tag) => tag && !tag.includes(','))
    .join(', ');
  const name = `new-finding:${JSON.stringify([id, asset, check, title])}`;
  return (
    <Page title="New finding" narrow parent={{ label: 'Findings', href: engagementHref(id, 'findings') }}>
      <NewDraft key={name} name={name} prefilled={{ title, affected_asset: asset, tags }} />
    </Page>
  );
}
