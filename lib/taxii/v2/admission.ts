import { quote } from '../../core/refusal.ts';
import { hasRight } from '../accounts/accounts.ts';
import type { ValidEntry } from '../stix/envelope.ts';
import { standardTypes } from '../stix/standard-types.ts';
import { NO_VERSION } from '../stix/validation.ts';
import { ceilingOf, describeLevel, UNDEFINED } from '../tlp/levels.ts';
import { levelOf, standardLevelOf } from '../tlp/markings.ts';
import type { CollectionAccess } from './access.ts';
import { contentDigest, sameJson } from './same-json.ts';
import {
  type Copy,
  findHidden,
  findHistories,
  findStored,
  type StoredObject,
  type VersionHistory,
} from './stored-copies.ts';
import type { Writer } from './write-lock.ts';

/** Allows for a clock in the wrong time zone. A version further ahead would outrank every correction. */
const MAX_HOURS_AHEAD = 24;

export const NOT_THE_OWNER = 'Another account published this object first';
const OTHER_CONTENT =
  'This version is already stored with other content, which was kept; give the change a later modified';

/** A version to store. */
export interface Admitted {
  entry: ValidEntry;
  level: number;
  ownerId: number | null;
  cameFirst: boolean;
  /** Set when an object without `modified` or `created` changes. Its version is then the time of arrival. */
  change?: { digest: string; history: VersionHistory };
}

/** Who stores objects, and where. */
export interface Poster extends Pick<CollectionAccess, 'caller' | 'collection'> {
  /** Other owners whose objects it may change. */
  actsFor?: readonly number[];
}

export interface Refused {
  refused: string;
  /** An undefined marking, if the collection's `max_tlp` might take the object once that is defined. */
  awaits?: string | undefined;
}

/** The outcome for a posted object: to be stored, already stored under the version `same`, or refused. */
type Admission = Admitted | { same: string } | Refused;

const utf8 = new TextDecoder();

function isVersionless(entry: ValidEntry): boolean {
  return entry.versionText === NO_VERSION;
}

export function mayChange({ caller, collection, actsFor }: Poster, ownerId: number | null): boolean {
  if (ownerId === null || ownerId === caller?.id || actsFor?.includes(ownerId)) return true;
  return hasRight(caller, collection.id, 'curate');
}

/** An observable's id derives from its value, so different accounts post the same one independently. */
function isShared(entry: ValidEntry, stored: StoredObject): boolean {
  return standardTypes.get(entry.type)?.observable ?? (isVersionless(entry) && stored.isVersionless);
}

function isSame(entry: ValidEntry, { specVersion, body }: Copy): boolean {
  return specVersion === entry.specVersion && body !== null && sameJson(body, utf8.decode(entry.body));
}

function aboveCeiling(entry: ValidEntry, ceiling: number, defined: Map<string, number>): Refused {
  const limit = `this collection takes nothing above ${describeLevel(ceiling)}`;
  const otherMarkings = entry.otherMarkings.filter((id) => defined.has(id));
  const known = levelOf({ standardLevel: entry.standardLevel, otherMarkings }, defined);
  if (known > ceiling && known < UNDEFINED) return { refused: `It is ${describeLevel(known)}, and ${limit}` };
  const marking = entry.otherMarkings.find((id) => !defined.has(id));
  return {
    refused: `Its marking ${marking ? `${quote(marking)} ` : ''}is not defined here, and ${limit}; send the definition with it`,
    awaits: known <= ceiling ? marking : undefined,
  };
}

/** Checks each object against what is stored and what came before it in the batch. It writes nothing. */
export async function checkBatch(
  writer: Writer,
  access: Poster,
  batch: ValidEntry[],
  defined: Map<string, number>,
): Promise<Admission[]> {
  const stored = await findStored(writer, batch);
  const ceiling = ceilingOf(writer.maxTlp) ?? Number.POSITIVE_INFINITY;
  const horizon = new Date(Date.now() + MAX_HOURS_AHEAD * 3_600_000).toISOString();
  const digestOf = (entry: ValidEntry): string => contentDigest(utf8.decode(entry.body));
  const changed = batch.filter((entry) => {
    const object = isVersionless(entry) ? stored.get(entry.id) : undefined;
    const copy = object?.copies.get(entry.version);
    return object && !(copy && isSame(entry, copy));
  });
  const histories = await findHistories(
    writer,
    changed.map(({ id }) => id),
    changed.map(digestOf),
  );
  const { caller } = access;
  const ofOthers = [...stored].flatMap(([id, { ownerId }]) =>
    ownerId !== null && ownerId !== caller?.id ? id : [],
  );
  const hidden = await findHidden(writer, ofOthers, ceilingOf(caller?.max_tlp));
  /** By id, the versions that this batch adds. */
  const added = new Map<string, ValidEntry[]>();

  function historyOf(id: string): VersionHistory {
    const history = histories.get(id) ?? { latest: NO_VERSION, versions: new Map() };
    histories.set(id, history);
    for (const earlier of added.get(id)?.splice(0) ?? []) {
      history.versions.set(digestOf(earlier), earlier.versionText);
      if (earlier.version > history.latest) history.latest = earlier.version;
    }
    return history;
  }

  const fresh = new Map<string, ValidEntry>();
  return batch.map((entry): Admission => {
    const { id, version, versionText } = entry;
    const object = stored.get(id);
    const earlier = fresh.get(id + version);
    const copy = earlier
      ? { specVersion: earlier.specVersion, body: utf8.decode(earlier.body) }
      : object?.copies.get(version);
    if (copy && isSame(entry, copy)) return { same: versionText };

    const cameFirst = !object && !added.has(id);
    const standard = entry.defines === undefined ? undefined : standardLevelOf(id);
    if (standard !== undefined && entry.defines !== standard)
      return {
        refused: `This id is the standard one for ${describeLevel(standard)}, and cannot be redefined`,
      };
    // Producers format the standard markings differently, so a second copy counts as the same.
    if (standard !== undefined && !cameFirst) return { same: versionText };

    const change =
      !cameFirst && isVersionless(entry) ? { digest: digestOf(entry), history: historyOf(id) } : undefined;
    const known = change?.history.versions.get(change.digest);
    if (known !== undefined) return { same: known || versionText };
    if (object && !isShared(entry, object) && !mayChange(access, object.ownerId))
      return { refused: `${NOT_THE_OWNER}; only it, a curator or an administrator may change it` };
    if (object && !isShared(entry, object) && hidden.has(id))
      return { refused: `${NOT_THE_OWNER}, and a curator may change only what its max_tlp lets it see` };
    if (copy && !change) return { refused: OTHER_CONTENT };
    if (version > horizon)
      return {
        refused: `Its version, ${versionText}, lies more than ${MAX_HOURS_AHEAD} hours in the future`,
      };
    const level = levelOf(entry, defined);
    if (level > ceiling) return aboveCeiling(entry, ceiling, defined);

    if (change) change.history.versions.set(change.digest, '');
    else {
      fresh.set(id + version, entry);
      if (!added.get(id)?.push(entry)) added.set(id, [entry]);
    }
    return {
      entry,
      level,
      cameFirst,
      change,
      ownerId: object ? object.ownerId : (caller?.id ?? null),
    };
  });
}
