import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { ApiError } from '../../../../client/http.ts';
import { api } from '../../data/client.ts';
import { unlessChanged } from '../../data/versions.ts';
import { DiscardButton } from '../../ui/button.tsx';
import { Conflicts } from '../../ui/conflict.tsx';
import { describeFailure } from '../../ui/failure-text.ts';
import { TextArea } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { keepLineEnds, withPlainEnds } from '../../ui/line-ends.ts';
import { TextDiff } from '../../ui/text-diff.tsx';
import { fileCall, type Owner, readText, type StoredText } from './tree.ts';

export const MAX_SHOWN_CHARACTERS = 500_000;

export interface FileDraft {
  text: string;
  /** The only version that a save may replace. */
  base: StoredText;
}

interface Props {
  owner: Owner;
  path: string;
  draft: FileDraft;
  setDraft(draft: FileDraft | undefined): void;
}

export function FileEditor({ owner, path, draft, setDraft }: Props): JSX.Element {
  const { text, base } = draft;
  const [theirs, setTheirs] = useState<StoredText>();

  function readTheirs(): Promise<StoredText> {
    return readText(owner, path).catch((error) => {
      if (error instanceof ApiError && error.status === 404) return { ...base, etag: null };
      throw new Error(`Someone replaced this file, so your text is not saved. ${describeFailure(error)}`);
    });
  }

  async function save(): Promise<void> {
    const content = keepLineEnds(base.content, text);
    const body = { path, content, encoding: base.encoding };
    const headers: Record<string, string> = base.etag ? { 'If-Match': base.etag } : { 'If-None-Match': '*' };
    const write = api.call(...fileCall(owner, 'PUT /pentests/{pentest_id}/files/write', { body, headers }));
    if (await unlessChanged(write)) return setDraft(undefined);
    const stored = await readTheirs();
    // An earlier save arrived, and only its reply was lost.
    if (stored.etag && stored.content === content) return setDraft(undefined);
    setTheirs(stored);
    throw new Error('The file has two versions. Choose one, then save again.');
  }

  function conflict(stored: StoredText): JSX.Element {
    const shown = stored.etag ? withPlainEnds(stored.content.slice(0, MAX_SHOWN_CHARACTERS)) : '';
    function onChoose(chosen: string): void {
      setTheirs(undefined);
      setDraft(chosen === text ? { text, base: stored } : undefined);
    }
    const blank = stored.etag ? undefined : '(no file)';
    return (
      <>
        <Conflicts
          what="this file"
          conflicts={[{ label: 'Content', mine: text, theirs: shown, isProse: false, blank, onChoose }]}
        >
          {!stored.etag && 'They deleted or moved it. Keeping yours brings it back.'}
        </Conflicts>
        {stored.etag && (
          <div class="field">
            <small>What they changed</small>
            <TextDiff before={withPlainEnds(base.content)} after={shown} />
          </div>
        )}
      </>
    );
  }

  return (
    <Form
      // A choice of version clears the failure that asked for it.
      key={base.etag}
      submit="Save"
      what={`Saving ${path}`}
      onSubmit={save}
      extra={
        <DiscardButton unsaved={text !== withPlainEnds(base.content)} onDiscard={() => setDraft(undefined)} />
      }
    >
      <TextArea
        label="Content"
        class="mono"
        rows={22}
        spellcheck={false}
        value={text}
        onInput={(event) => setDraft({ base, text: event.currentTarget.value })}
      />
      {theirs && <div class="stack files-versions">{conflict(theirs)}</div>}
    </Form>
  );
}
