import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { useDraft } from '../../data/draft.ts';
import { Notice } from '../../ui/feedback.tsx';
import { pathsIn } from '../fields/texts.ts';
import { EvidenceDraft } from './evidence-draft.ts';
import { editsTo, type FieldName, type Fields, fieldsOf, MARKDOWN_FIELDS } from './fields.ts';
import { BLANK, type FindingDraft, fieldsIn } from './finding-draft.ts';
import { saveDraft } from './saving.ts';
import type { FindingVersion } from './versions.ts';

export interface Editing extends Pick<FindingDraft, 'base' | 'conflicts'> {
  isStarted: boolean;
  hasChanges: boolean;
  /** A save got no answer. */
  isInDoubt: boolean;
  /** It is too late to discard. */
  isSending: boolean;
  fields: Fields;
  evidence: EvidenceDraft;
  start(base: FindingVersion): void;
  edit(changes: Partial<Fields>): void;
  resolve(name: FieldName, text: string): void;
  /** Gives the finding's id once it is saved, or nothing if the user has discarded it meanwhile. */
  save(pentestId: number): Promise<number | undefined>;
  discard(): void;
}

/** By draft. A save goes on when the user leaves its page. */
const savesUnderWay = new Map<string, Promise<unknown>>();

/** Holds back an editor until the last one's save has ended, so that two never write one draft. */
export function AfterSave({ name, children }: { name: string; children: ComponentChildren }): JSX.Element {
  const [save, setSave] = useState(savesUnderWay.get(name));
  useEffect(() => void save?.then(() => setSave(undefined)), []);
  return <>{save ? <Notice>Still saving your last changes…</Notice> : children}</>;
}

/** Unsaved work on one finding. `begin` gives what the editor opens with, if it is open from the start. */
export function useEditing(
  name: string,
  begin = (stored?: FindingDraft): FindingDraft | undefined => stored,
): Editing {
  const [stored, store] = useDraft<FindingDraft>(name);
  const [first] = useState(() => begin(stored));
  const latest = useRef(first);
  const discarding = useRef(new AbortController());
  const [isSending, onSending] = useState(false);
  const draft = (): FindingDraft => latest.current ?? BLANK;

  function keep(next: FindingDraft | undefined): void {
    latest.current = next;
    store(next);
  }

  /** Work that ends after the editor has closed must not leave a draft that nobody sees. */
  function update(part: Partial<FindingDraft>): void {
    if (latest.current) keep({ ...latest.current, ...part });
  }

  function edit(changes: Partial<Fields>): void {
    update({ changes: editsTo(fieldsOf(draft().base?.finding), { ...draft().changes, ...changes }) });
  }

  /** The fields that can show an attachment, with their texts. */
  function prose(): [FieldName, string][] {
    const texts = fieldsIn(draft());
    return [...MARKDOWN_FIELDS, ...pathsIn(texts)].map((field) => [field, texts[field] ?? '']);
  }

  const evidence = new EvidenceDraft({
    get: () => draft().evidence,
    set: (changes) => update({ evidence: changes }),
    texts: () => prose().map(([, text]) => text),
    rewrite: (change) => edit(Object.fromEntries(prose().map(([field, text]) => [field, change(text)]))),
  });

  function discard(): void {
    discarding.current.abort();
    discarding.current = new AbortController();
    savesUnderWay.delete(name);
    evidence.discard();
    keep(undefined);
  }

  async function save(pentestId: number): Promise<number | undefined> {
    const { signal } = discarding.current;
    const id = await saveDraft({ pentestId, draft, update, evidence, signal, onSending });
    if (id) discard();
    return id;
  }

  const { base, changes, conflicts, unanswered } = draft();
  return {
    base,
    conflicts,
    isStarted: stored !== undefined,
    hasChanges: stored !== undefined && Object.keys(changes).length + evidence.changes.length > 0,
    isInDoubt: unanswered.length > 0 && !isSending,
    isSending,
    fields: fieldsIn(draft()),
    evidence,
    start: (version) => keep(latest.current ?? { ...BLANK, base: version }),
    edit,
    resolve(field, text) {
      edit({ [field]: text });
      update({ conflicts: draft().conflicts.filter((each) => each !== field) });
    },
    save(pentestId) {
      const saving = save(pentestId);
      savesUnderWay.set(
        name,
        saving.catch(() => savesUnderWay.delete(name)),
      );
      return saving;
    },
    discard,
  };
}
