import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Occurrence } from '../../../../../tracker/findings/occurrences/schemas.ts';
import { useDraft } from '../../../data/draft.ts';
import { useIdentity, usePentest } from '../../../data/session.ts';
import { ActionButton, Button } from '../../../ui/button.tsx';
import { ClientReads } from '../../../ui/client-reads.tsx';
import { CancelButton, FormDialog } from '../../../ui/dialog.tsx';
import { CodeBlock } from '../../../ui/layout.tsx';
import { MarkdownEditor } from '../../../ui/markdown-editor.tsx';
import { TextDiff } from '../../../ui/text-diff.tsx';
import { Tiles, WithEvidence } from '../evidence.tsx';
import { type EvidenceChanges, EvidenceDraft, NO_EVIDENCE_CHANGES } from '../evidence-draft.ts';
import { useStoredEvidence } from '../evidence-store.ts';
import { useConflictCheck } from './conflict.ts';
import { type ChangePlaces, nameOf } from './decisions.ts';

interface Draft {
  text: string;
  /** A draft outlives a reload, so it names the version that it was made from. */
  etag: string;
  files: EvidenceChanges;
}

interface Props {
  place: Occurrence;
  change: ChangePlaces;
  onClose(): void;
}

export function EvidenceDialog({ place, change, onClose }: Props): JSX.Element {
  const pentestId = usePentest().id;
  const [opened] = useState(place);
  const [kept, keep] = useDraft<Draft>(`place-evidence:${place.id}`);
  const draft = useRef(
    kept ?? { text: opened.evidence ?? '', etag: opened.etag, files: NO_EVIDENCE_CHANGES },
  );
  const isClosed = useRef(false);
  function update(part: Partial<Draft>): void {
    draft.current = { ...draft.current, ...part };
    if (!isClosed.current) keep(draft.current);
  }
  const files = new EvidenceDraft({
    get: () => draft.current.files,
    set: (changes) => update({ files: changes }),
    texts: () => [draft.current.text],
    rewrite: (rewritten) => update({ text: rewritten(draft.current.text) }),
  });
  const store = files.over(useStoredEvidence(place.finding_id), useIdentity().max_upload_bytes);

  const { text, etag } = draft.current;
  const base = { ...opened, etag };
  const { theirs, save } = useConflictCheck(change);
  const stored = (theirs ?? opened).evidence ?? '';
  const setText = (typed: string): void => update({ text: typed });
  const isChanged = text !== stored || files.changes.length > 0;
  function close(): void {
    isClosed.current = true;
    files.discard();
    keep(undefined);
    onClose();
  }
  async function submit(): Promise<void> {
    if (!isChanged) return;
    await files.upload(pentestId);
    if (isClosed.current) return;
    await files.sentWith(save([base], { evidence: draft.current.text, attachments: files.changes }));
  }
  async function reset(): Promise<void> {
    await save([base], { evidence: null });
    close();
  }
  return (
    <FormDialog
      title={`Evidence for ${nameOf(place)}`}
      submit="Save"
      wide
      onClose={close}
      unsaved={isChanged}
      onSubmit={submit}
      extra={
        <>
          {place.source && (
            <span class="grow">
              <ActionButton kind="quiet" action={reset}>
                Return to the scanner’s text
              </ActionButton>
            </span>
          )}
          <CancelButton />
        </>
      }
    >
      <ClientReads what="this, with cookies and passwords masked" />
      {theirs && (
        <section class="stack" aria-label="Their version">
          <div class="columns">
            <div class="field">
              <small>Theirs</small>
              <CodeBlock>{stored || '(empty)'}</CodeBlock>
            </div>
            <div class="field">
              <small>What yours would change in it</small>
              <TextDiff before={stored} after={text} />
            </div>
          </div>
          <div class="row">
            <Button onClick={() => setText(stored)}>Take theirs</Button>
          </div>
        </section>
      )}
      <WithEvidence store={store}>
        <MarkdownEditor label="Evidence" value={text} rows={10} onChange={setText} />
      </WithEvidence>
      <Tiles items={files.added} store={store} editable />
    </FormDialog>
  );
}
