import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { useAction } from '../../data/action.ts';
import { useDraft } from '../../data/draft.ts';
import { useLoad } from '../../data/load.ts';
import { usePentest } from '../../data/session.ts';
import { engagementHref } from '../../navigation/links.ts';
import { navigate } from '../../navigation/location.ts';
import { DropZone } from '../../ui/drop-zone.tsx';
import { Failure, Loaded } from '../../ui/feedback.tsx';
import { TextArea } from '../../ui/fields.tsx';
import { Form } from '../../ui/form.tsx';
import { loadExclusions } from './apply.ts';
import { decodeList, MAX_LIST_BYTES, type Reading, readList } from './reader/list.ts';
import { type Corrections, Review } from './review.tsx';

const EXAMPLE = `In scope:
192.0.2.0/24 except 192.0.2.10-20
*.example.com

Do not test:
mail.example.com`;

function keepingExclusions(readings: Reading[], excluded: Set<string>): Reading[] {
  return readings.map((reading) =>
    reading.side === 'in_scope' && excluded.has(reading.value ?? '')
      ? { ...reading, doubt: 'It is out of scope now. Ticking it lifts that exclusion.' }
      : reading,
  );
}

export function Paste(): JSX.Element {
  const { id } = usePentest();
  // The list is under review once it has corrections, even none.
  const [draft, setDraft] = useDraft<{ text: string; corrections?: Corrections }>(`scope:${id}`);
  const { text = '', corrections } = draft ?? {};
  const isRead = Boolean(corrections);
  const readings = useMemo(() => (isRead ? readList(text) : []), [text, isRead]);
  const exclusions = useLoad(() => loadExclusions(id), [id, isRead], { once: true });
  const opening = useAction();

  async function addFiles(files: File[]): Promise<void> {
    const texts = [text.trimEnd()];
    for (const file of files) {
      if (file.size > MAX_LIST_BYTES) throw new Error(`${file.name} is larger than 1 MiB.`);
      texts.push(decodeList(new Uint8Array(await file.arrayBuffer()), file.name));
    }
    setDraft({ text: texts.filter(Boolean).join('\n\n') });
  }

  function read(): void {
    readList(text);
    setDraft({ text, corrections: {} });
  }

  function finish(): void {
    setDraft(undefined);
    navigate(
      engagementHref(id, 'scope', {
        tab: readings.some(({ kind }) => kind === 'range') ? 'ranges' : 'names',
      }),
    );
  }

  if (corrections)
    return (
      <Loaded load={exclusions}>
        {(excluded) => (
          <Review
            readings={keepingExclusions(readings, excluded)}
            corrections={corrections}
            onCorrect={(next) => setDraft({ text, corrections: next })}
            onBack={() => setDraft({ text })}
            onApplied={finish}
          />
        )}
      </Loaded>
    );
  return (
    <Form submit="Read the list" onSubmit={read}>
      <TextArea
        label="The client's list"
        hint="Paste it as it came, from an e-mail, a document or a spreadsheet. Nothing is saved until you confirm how it was read."
        class="mono"
        rows={14}
        required
        spellcheck={false}
        placeholder={EXAMPLE}
        value={text}
        onInput={(event) => setDraft({ text: event.currentTarget.value })}
      />
      <DropZone label="Or drop a text or CSV file" onFiles={(files) => opening.run(() => addFiles(files))} />
      <Failure error={opening.error} />
    </Form>
  );
}
