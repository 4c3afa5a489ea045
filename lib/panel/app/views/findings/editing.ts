import { useRef } from 'preact/hooks';
import { changesFrom } from '../../data/changes.ts';
import { api } from '../../data/client.ts';
import { useDraft } from '../../data/draft.ts';
import { type EvidenceStore, upload } from './evidence-store.ts';
import {
  bodyOf,
  conflictsOf,
  type FieldName,
  type Fields,
  fieldsOf,
  MARKDOWN_FIELDS,
  mergeLocations,
} from './fields.ts';
import { publishes } from './statuses.ts';
import { type Evidence, hold, release, type UnsavedFile, unsavedContent } from './unsaved-files.ts';
import { changeFinding, type FindingVersion, readFinding, versionFrom } from './versions.ts';

interface Draft {
  /** What the changes were made to. A finding that is not created yet has none. */
  base?: FindingVersion;
  changes: Partial<Fields>;
  conflicts: FieldName[];
  /** Evidence that is not uploaded yet. */
  held: UnsavedFile[];
}

export interface Editing extends Draft {
  isStarted: boolean;
  fields: Fields;
  unsavedEvidence: EvidenceStore;
  start(base: FindingVersion): void;
  edit(changes: Partial<Fields>): void;
  resolve(name: FieldName, text: string): void;
  /** Resolves with the finding's id once nothing is left to save. */
  save(pentestId: number): Promise<number>;
  discard(): void;
}

/** Unsaved work on one finding. */
export function useEditing(name: string, prefilled: Partial<Fields> = {}): Editing {
  const [stored, store] = useDraft<Draft>(name);
  // A ref, because the user can keep typing while a save or an upload is under way.
  const latest = useRef<Draft>({ changes: prefilled, conflicts: [], held: [] });
  if (stored) latest.current = stored;
  const baseFields = (): Fields => fieldsOf(latest.current.base?.finding);
  const fields = (): Fields => ({ ...baseFields(), ...latest.current.changes });

  function update(part: Partial<Draft>): void {
    latest.current = { ...latest.current, ...part };
    store(latest.current);
  }

  function edit(changes: Partial<Fields>): void {
    update({ changes: changesFrom(baseFields(), { ...latest.current.changes, ...changes }) });
  }

  function removeFile(item: Evidence): void {
    update({ held: latest.current.held.filter(({ id }) => id !== item.id) });
    release(item);
  }

  function discard(): void {
    latest.current.held.forEach(release);
    latest.current = { changes: {}, conflicts: [], held: [] };
    store(undefined);
  }

  function mergeWith(theirs: FindingVersion): void {
    const changes = { ...latest.current.changes };
    const theirFields = fieldsOf(theirs.finding);
    if (changes.locations !== undefined)
      changes.locations = mergeLocations(baseFields().locations, changes.locations, theirFields.locations);
    update({
      base: theirs,
      changes: changesFrom(theirFields, changes),
      conflicts: conflictsOf(baseFields(), changes, theirFields),
    });
  }

  /** Stops the save if it would accept the finding, because the user has not read the colleague's changes yet. */
  function mergeNewer(theirs: FindingVersion): void {
    const isPublishing = publishes(baseFields().status, fields().status);
    mergeWith(theirs);
    if (isPublishing)
      throw new Error(
        `Not saved yet: ${theirs.finding.ref} has changed since you began to edit, and saving would put that in the report. The form now shows the new version with your changes. Read it, then save again.`,
      );
  }

  async function sendChanges(pentest_id: number): Promise<void> {
    const { base, conflicts } = latest.current;
    if (conflicts.length > 0)
      throw new Error('Not saved yet. Choose a version of each field that a colleague changed too.');
    // An attachment, a review or a decision on a place makes a new version too.
    const current = base && (await readFinding(base.finding.id));
    if (current && current.etag !== base?.etag) return mergeNewer(current);
    const sent = fields();
    const body = bodyOf(baseFields(), latest.current.changes);
    const saved = base
      ? await changeFinding(base, body)
      : await versionFrom(
          api.send('POST /pentests/{pentest_id}/findings', {
            pentest_id,
            body: { ...body, title: sent.title },
          }),
        );
    if (saved) update({ base: saved, changes: changesFrom(sent, fields()) });
    else if (base) mergeNewer(await readFinding(base.finding.id));
  }

  async function sendFile(findingId: number, item: UnsavedFile): Promise<void> {
    const file = new File([unsavedContent(item)], item.name, { type: item.content_type });
    const { id } = await upload(findingId, file, item.caption);
    const texts = fields();
    for (const field of MARKDOWN_FIELDS)
      edit({ [field]: texts[field].replaceAll(`attachment:${item.id}`, `attachment:${id}`) });
    removeFile(item);
  }

  async function save(pentestId: number): Promise<number> {
    for (;;) {
      const {
        base,
        changes,
        held: [file],
      } = latest.current;
      if (base && file) await sendFile(base.finding.id, file);
      else if (!base || Object.keys(changes).length > 0) await sendChanges(pentestId);
      else {
        discard();
        return base.finding.id;
      }
    }
  }

  const unsavedEvidence: EvidenceStore = {
    list: { data: latest.current.held, error: undefined, reload: () => update({}) },
    read: async (item) => unsavedContent(item),
    async add(file) {
      const item = await hold(file);
      update({ held: [...latest.current.held, item] });
      return item;
    },
    setCaption: ({ id }, caption) =>
      update({ held: latest.current.held.map((item) => (item.id === id ? { ...item, caption } : item)) }),
    remove: removeFile,
  };

  return {
    ...latest.current,
    isStarted: stored !== undefined,
    fields: fields(),
    unsavedEvidence,
    start: (base) => update({ base }),
    edit,
    resolve(field, text) {
      edit({ [field]: text });
      update({ conflicts: latest.current.conflicts.filter((each) => each !== field) });
    },
    save,
    discard,
  };
}
