import { quote } from '../../core/refusal.ts';
import { hasRight } from '../accounts/accounts.ts';
import type { ValidEntry } from '../stix/envelope.ts';
import { describeLevel } from '../tlp/levels.ts';
import { standardLevelOf } from '../tlp/markings.ts';
import { checkBatch, type Poster } from './admission.ts';
import { awaitedByOthers, defineMarkings, resolveMarkings } from './assign-levels.ts';
import type { Writer } from './write-lock.ts';

const BATCH_DEFINITIONS = 1000;

interface PostedMarkings {
  /** The level of each marking that the envelope uses and the collection knows. */
  defined: Map<string, number>;
  /** Why an object cannot be stored with its markings as they are. */
  whyRefused(entry: ValidEntry): string | undefined;
}

export function isOwnDefinition({ id, defines }: ValidEntry): boolean {
  return defines !== undefined && standardLevelOf(id) === undefined;
}

/** A caller with a TLP limit could expose hidden objects by defining their marking as a low level. */
export function isLimited({ caller }: Poster): boolean {
  return !caller || caller.max_tlp !== null;
}

/** Applies an envelope's marking definitions first, since a bundle often lists them last. */
export async function takeMarkings(
  writer: Writer,
  access: Poster,
  entries: ValidEntry[],
): Promise<PostedMarkings> {
  const posted = entries.filter(isOwnDefinition);
  const awaited = await awaitedByOthers(
    writer,
    isLimited(access) ? posted.map(({ id }) => id) : [],
    access.caller?.id ?? null,
  );
  const definitions = posted.filter(({ id }) => !awaited.has(id));
  const isCurator = !isLimited(access) && hasRight(access.caller, writer.collectionId, 'curate');
  for (let start = 0; start < definitions.length; start += BATCH_DEFINITIONS) {
    const batch = definitions.slice(start, start + BATCH_DEFINITIONS);
    const admissions = await checkBatch({ ...writer, maxTlp: null }, access, batch, new Map());
    const admitted = admissions.filter((admission) => 'entry' in admission);
    await defineMarkings(
      writer,
      admitted.map(({ entry, cameFirst }) => ({
        id: entry.id,
        level: entry.defines as number,
        mayLower: isCurator && cameFirst,
      })),
    );
  }
  const defined = await resolveMarkings(writer, entries);
  // Definitions that were refused, and whose stored level is more open than the sender meant.
  const moreOpen = new Map(
    posted
      .filter(({ id, defines = 0 }) => defines > Math.max(0, defined.get(id) ?? defines))
      .map((entry) => [entry.id, entry]),
  );
  return {
    defined,
    whyRefused({ id, otherMarkings }) {
      if (awaited.has(id))
        return "Another account's objects wait for this marking, so only an account without a max_tlp may define it";
      const marking = moreOpen.size > 0 && otherMarkings.find((each) => moreOpen.has(each));
      if (!marking) return undefined;
      const [stored, meant] = [defined.get(marking), moreOpen.get(marking)?.defines].map((level = 0) =>
        describeLevel(level),
      );
      return `Its marking ${quote(marking)} means ${stored} here, not ${meant} as in this envelope; mark it with another id`;
    },
  };
}
