import type { AttachmentChange } from '../../../../tracker/findings/attachments.ts';
import type { LibraryEntry } from '../../../../tracker/library/schemas.ts';
import { type EvidenceChanges, NO_EVIDENCE_CHANGES } from './evidence-draft.ts';
import {
  conflictsOf,
  differences,
  editsTo,
  type FieldName,
  type Fields,
  fieldsOf,
  MARKDOWN_FIELDS,
  mergeLocations,
} from './fields.ts';
import type { FindingVersion } from './versions.ts';

/** What one request to save carried. */
export interface Attempt {
  changes: Partial<Fields>;
  attachments: AttachmentChange[];
}

/** Unsaved work on one finding. */
export interface FindingDraft {
  /** What the changes were made to. A finding that is not created yet has none. */
  base?: FindingVersion;
  changes: Partial<Fields>;
  conflicts: FieldName[];
  evidence: EvidenceChanges;
  /** Requests that got no answer, so that any one of them may have been carried out. */
  unanswered: Attempt[];
  /** Every request to create the finding carries it. */
  idempotencyKey?: string;
  /** The write-up that was chosen from the library. */
  writeUp?: { id: number; fields: Partial<Fields> };
}

export const BLANK: FindingDraft = {
  changes: {},
  conflicts: [],
  evidence: NO_EVIDENCE_CHANGES,
  unanswered: [],
};

export function fieldsIn({ base, changes }: FindingDraft): Fields {
  return { ...fieldsOf(base?.finding), ...changes };
}

/** The user's changes on top of a newer version. */
export function rebased(draft: FindingDraft, theirs: FindingVersion): FindingDraft {
  const theirFields = fieldsOf(theirs.finding);
  // What the user sent before is no colleague's change.
  const arrived = draft.unanswered
    .flatMap(({ changes }) => Object.entries(changes))
    .filter(([name, text]) => (theirFields[name as FieldName] ?? '') === text);
  const known = { ...fieldsOf(draft.base?.finding), ...Object.fromEntries(arrived) };
  const changes = differences(known, fieldsIn(draft));
  if (changes.locations !== undefined)
    changes.locations = mergeLocations(known.locations, changes.locations, theirFields.locations);
  return {
    ...draft,
    base: theirs,
    changes: editsTo(theirFields, changes),
    conflicts: conflictsOf(known, changes, theirFields),
    unanswered: [],
  };
}

/** Fills in a write-up, in place of any chosen before. What the user has entered stays. */
export function withWriteUp(
  draft: FindingDraft,
  entry: LibraryEntry,
  prefilled: Partial<Fields>,
): FindingDraft {
  if (draft.writeUp?.id === entry.id) return draft;
  const [blank, fields] = [fieldsOf(), fieldsIn(draft)];
  const given = editsTo(blank, fieldsOf(entry));
  const earlier = draft.writeUp?.fields ?? {};
  for (const name of Object.keys({ ...earlier, ...given }) as FieldName[]) {
    const separator = name === 'tags' ? ', ' : MARKDOWN_FIELDS.some((field) => field === name) && '\n\n';
    const [now = '', before = ''] = [fields[name], earlier[name]];
    if (separator) {
      const own = now === before ? '' : now.replace(before && before + separator, '');
      fields[name] = [given[name], own].filter(Boolean).join(separator);
    } else if ([blank[name] ?? '', before, prefilled[name]].includes(now))
      fields[name] = given[name] ?? blank[name] ?? '';
  }
  const changes = editsTo(fieldsOf(draft.base?.finding), fields);
  return { ...draft, changes, writeUp: { id: entry.id, fields: given } };
}
