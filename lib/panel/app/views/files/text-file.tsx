import type { JSX } from 'preact';
import { useDraft } from '../../data/draft.ts';
import { useLoad } from '../../data/load.ts';
import { useCanEdit } from '../../data/session.ts';
import { Button } from '../../ui/button.tsx';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { CodeBlock } from '../../ui/layout.tsx';
import { withPlainEnds } from '../../ui/line-ends.ts';
import { type FileDraft, FileEditor, MAX_SHOWN_CHARACTERS } from './editor.tsx';
import { type Owner, readText } from './tree.ts';

interface Props {
  owner: Owner;
  path: string;
}

function FileContent({ owner, path, onEdit }: Props & { onEdit?(draft: FileDraft): void }): JSX.Element {
  const file = useLoad(() => readText(owner, path), []);
  return (
    <Loaded load={file}>
      {(base) => (
        <>
          {base.content.length > MAX_SHOWN_CHARACTERS ? (
            <Notice>
              This file is too long to edit here, and only its start is shown. Download it for the rest.
            </Notice>
          ) : (
            onEdit && (
              <div class="row">
                <Button onClick={() => onEdit({ text: withPlainEnds(base.content), base })}>Edit</Button>
              </div>
            )
          )}
          <CodeBlock>{withPlainEnds(base.content.slice(0, MAX_SHOWN_CHARACTERS)) || ' '}</CodeBlock>
        </>
      )}
    </Loaded>
  );
}

export function TextFile({ owner, path }: Props): JSX.Element {
  const canEdit = useCanEdit();
  const [draft, setDraft] = useDraft<FileDraft>(`file:${JSON.stringify(owner)}:${path}`);
  if (draft && canEdit) return <FileEditor owner={owner} path={path} draft={draft} setDraft={setDraft} />;
  return <FileContent owner={owner} path={path} onEdit={canEdit ? setDraft : undefined} />;
}
