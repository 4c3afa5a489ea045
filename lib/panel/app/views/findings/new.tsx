import { Library } from 'lucide-preact';
import type { JSX } from 'preact';
import { MAX_FIELDS } from '../../../../tracker/fields/limits.ts';
import { withNames } from '../../../../tracker/library/placeholders.ts';
import type { LibraryEntry } from '../../../../tracker/library/schemas.ts';
import { changesFrom } from '../../data/changes.ts';
import { api } from '../../data/client.ts';
import { useLoad } from '../../data/load.ts';
import { useCanEdit, usePentest } from '../../data/session.ts';
import { engagementHref, findingHref } from '../../navigation/links.ts';
import { navigate, useLocation } from '../../navigation/location.ts';
import { Button } from '../../ui/button.tsx';
import { Empty, Loaded, Notice } from '../../ui/feedback.tsx';
import { Page } from '../../ui/layout.tsx';
import { AfterSave, useEditing } from './editing.tsx';
import { Editor } from './editor.tsx';
import { type Fields, fieldsOf } from './fields.ts';
import { BLANK, withWriteUp } from './finding-draft.ts';

interface DraftProps {
  name: string;
  prefilled: Partial<Fields>;
}

function NewDraft({ name, prefilled, entry }: DraftProps & { entry?: LibraryEntry }): JSX.Element {
  const { id } = usePentest();
  const editing = useEditing(name, (stored = { ...BLANK, changes: changesFrom(fieldsOf(), prefilled) }) =>
    entry ? withWriteUp(stored, entry, prefilled) : stored,
  );
  const canEdit = useCanEdit();
  if (!canEdit && !editing.isStarted) return <Empty title="You cannot add findings to this engagement" />;
  const leave = (findingId?: number): void =>
    navigate(findingId ? findingHref(id, findingId) : engagementHref(id, 'findings'), { replace: true });
  return (
    <>
      {editing.base && (
        <Notice>{editing.base.finding.ref} is created. What you changed since is not saved yet.</Notice>
      )}
      <Editor editing={editing} onLeave={leave} />
    </>
  );
}

function FromLibrary({ entryId, ...draft }: DraftProps & { entryId: number }): JSX.Element {
  const pentest = usePentest();
  async function readEntry(): Promise<LibraryEntry> {
    const [entry, custom] = await Promise.all([
      api.call('GET /library/{entry_id}', { entry_id: entryId }),
      api.call('GET /org/fields', { query: { applies_to: 'finding', page_size: MAX_FIELDS } }),
    ]);
    return withNames(entry, pentest, custom.items);
  }
  const load = useLoad(readEntry, [entryId], { once: true });
  return <Loaded load={load}>{(entry) => <NewDraft {...draft} entry={entry} />}</Loaded>;
}

export default function NewFinding(): JSX.Element {
  const { id } = usePentest();
  const { asset = '', check = '', title = '', entry } = useLocation().query;
  // A comma would split the tag in two.
  const tags = [asset && `asset:${asset}`, check && `check:${check}`]
    .filter((tag) => tag && !tag.includes(','))
    .join(', ');
  const draft = {
    name: `new-finding:${JSON.stringify([id, asset, check, title])}`,
    prefilled: { title, affected_asset: asset, tags },
  };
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
      <AfterSave key={`${draft.name}:${entry}`} name={draft.name}>
        {entry ? <FromLibrary {...draft} entryId={Number(entry)} /> : <NewDraft {...draft} />}
      </AfterSave>
    </Page>
  );
}
