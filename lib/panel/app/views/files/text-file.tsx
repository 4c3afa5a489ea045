import type { JSX } from 'preact';
import { ApiError } from '../../../../client/http.ts';
import { decodeTextLeniently } from '../../../../formats/text/encoding.ts';
import { api } from '../../data/client.ts';
import { useDraft } from '../../data/draft.ts';
import { useLoad } from '../../data/load.ts';
import { useCanEdit } from '../../data/session.ts';
import { Button } from '../../ui/button.tsx';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { CodeBlock } from '../../ui/layout.tsx';
import { withPlainEnds } from '../../ui/line-ends.ts';
import { type FileDraft, FileEditor, MAX_SHOWN_CHARACTERS } from './editor.tsx';
import { draftNameOf, fileCall, type Owner, readText, type StoredText } from './tree.ts';

interface Props {
  owner: Owner;
  path: string;
}

interface Shown {
  content: string;
  /** Absent if a save could not keep the other bytes. */
  base?: StoredText;
}

async function readShown({ owner, path }: Props): Promise<Shown> {
  try {
    const base = await readText(owner, path);
    return { content: base.content, base };
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 400)) throw error;
    const response = await api.send(
      ...fileCall(owner, 'GET /pentests/{pentest_id}/files/download', { query: { path } }),
    );
    return { content: decodeTextLeniently(new Uint8Array(await response.arrayBuffer())) };
  }
}

function FileContent({ onEdit, ...file }: Props & { onEdit?(draft: FileDraft): void }): JSX.Element {
  function heading({ content, base }: Shown): JSX.Element | undefined {
    if (content.length > MAX_SHOWN_CHARACTERS)
      return (
        <Notice>
          This file is too long to edit here, and only its start is shown. Download it for the rest.
        </Notice>
      );
    if (!base)
      return (
        <Notice>
          This file is read-only here: it is not UTF-8 or UTF-16 text, so saving would change other bytes.
          Download it for the exact content.
        </Notice>
      );
    return (
      onEdit && (
        <div class="row">
          <Button onClick={() => onEdit({ text: withPlainEnds(content), base })}>Edit</Button>
        </div>
      )
    );
  }
  return (
    <Loaded load={useLoad(() => readShown(file), [])}>
      {(shown) => (
        <>
          {heading(shown)}
          <CodeBlock>{withPlainEnds(shown.content.slice(0, MAX_SHOWN_CHARACTERS)) || ' '}</CodeBlock>
        </>
      )}
    </Loaded>
  );
}

export function TextFile({ owner, path }: Props): JSX.Element {
  const canEdit = useCanEdit();
  const [draft, setDraft] = useDraft<FileDraft>(draftNameOf(owner, path));
  if (draft && canEdit) return <FileEditor owner={owner} path={path} draft={draft} setDraft={setDraft} />;
  return <FileContent owner={owner} path={path} onEdit={canEdit ? setDraft : undefined} />;
}
