import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { decodeText } from '../../../../../formats/text/encoding.ts';
import { MAX_LIST_BYTES } from '../../../../../tracker/scope/reading/limits.ts';
import { readScopeList } from '../../../../../tracker/scope/reading/list.ts';
import { useAction } from '../../../data/action.ts';
import { useDraft } from '../../../data/draft.ts';
import { usePentest } from '../../../data/session.ts';
import { engagementHref } from '../../../navigation/links.ts';
import { navigate } from '../../../navigation/location.ts';
import { ClientReads } from '../../../ui/client-reads.tsx';
import { DropZone } from '../../../ui/drop-zone.tsx';
import { Failure } from '../../../ui/feedback.tsx';
import { TextArea } from '../../../ui/fields.tsx';
import { Form } from '../../../ui/form.tsx';
import type { OutcomeProps } from '../outcome.tsx';
import { applyList } from './apply.ts';
import type { Choices, Value } from './choices.ts';
import { Review } from './review.tsx';

const EXAMPLE = `In scope:
192.0.2.0/24
*.example.com

Do not test:
mail.example.com`;

interface Draft {
  text: string;
  isRead?: boolean;
  choices?: Choices;
  pairsAreRanges?: boolean;
}

export function Paste({ onOutcome }: OutcomeProps): JSX.Element {
  const { id } = usePentest();
  const [draft, setDraft] = useDraft<Draft>(`scope:${id}`);
  const { text = '', isRead, choices = {}, pairsAreRanges = false } = draft ?? {};
  const list = useMemo(
    () => (isRead ? readScopeList(text, { pairsAreRanges }) : undefined),
    [text, isRead, pairsAreRanges],
  );
  const opening = useAction();

  async function addFiles(files: File[]): Promise<void> {
    const texts = [text.trimEnd()];
    for (const file of files) {
      if (file.size > MAX_LIST_BYTES) throw new Error(`${file.name} is larger than 1 MiB.`);
      texts.push(decodeText(new Uint8Array(await file.arrayBuffer()), file.name));
    }
    setDraft({ text: texts.filter(Boolean).join('\n\n') });
  }

  function read(): void {
    if (readScopeList(text).entries.length === 0)
      throw new Error('It holds no address, range, name or URL. Add a name of one word on the Assets page.');
    setDraft({ text, choices, isRead: true });
  }

  async function apply(values: Value[]): Promise<void> {
    const { ranges, passed_over, warnings } = await applyList(id, values);
    setDraft(undefined);
    onOutcome({ passed_over, warnings });
    navigate(engagementHref(id, 'scope', { tab: ranges.length > 0 ? 'ranges' : 'names' }));
  }

  if (list)
    return (
      <Review
        list={list}
        choices={choices}
        onChoose={(next) => setDraft({ text, isRead, pairsAreRanges, choices: next })}
        pairsAreRanges={pairsAreRanges}
        onPair={(next) => setDraft({ text, isRead, choices, pairsAreRanges: next })}
        onBack={() => setDraft({ text, choices })}
        onConfirm={apply}
      />
    );
  return (
    <Form submit="Read the list" onSubmit={read}>
      <TextArea
        label="The client's list"
        hint="Paste it as it came, from an e-mail, a document or a spreadsheet. Next, you say which values are in scope and which are out."
        class="mono"
        rows={14}
        required
        spellcheck={false}
        placeholder={EXAMPLE}
        value={text}
        onInput={(event) => setDraft({ text: event.currentTarget.value })}
      />
      <DropZone label="Or drop a text or CSV file" onFiles={(files) => opening.run(() => addFiles(files))} />
      <ClientReads what="the values that you mark, and the labels of ranges" />
      <Failure error={opening.error} />
    </Form>
  );
}
