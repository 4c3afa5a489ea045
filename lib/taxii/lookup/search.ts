import { createYielder } from '../../core/time-slices.ts';
import type { JsonObject } from '../../formats/json/object.ts';
import { toInstant } from '../../formats/text/timestamp.ts';
import type { Requester } from '../../http/work-queues.ts';
import type { Db } from '../../platform/db.ts';
import type { CollectionAccess } from '../v2/access.ts';
import { listedName } from '../v2/root-names.ts';
import { isBenign } from '../values/columns.ts';
import { type NamedValue, valuesNamedBy } from '../values/named.ts';
import { readValue, type Value } from '../values/value.ts';
import { WantedValues } from '../values/wanted.ts';
import { type Candidate, candidatesFor, tooManyMatches } from './candidates.ts';
import { MAX_HITS_OF_A_VALUE, MAX_MATCHES, MAX_TEXT_OF_A_HIT } from './limits.ts';
import { HIT_STATES, type Hit, type HitState, type LookupReply, type LookupResult } from './replies.ts';

type Tally = Omit<LookupResult, 'value'>;

/** A bound that is absent or unreadable does not limit. */
function timeOf(bound: unknown): number {
  return Date.parse((typeof bound === 'string' && toInstant(bound)) || '');
}

function stateOf(object: JsonObject): HitState {
  if (object.revoked === true) return 'revoked';
  if (object.type !== 'indicator') return 'observed';
  if (isBenign(object)) return 'benign';
  if (timeOf(object.valid_until) <= Date.now()) return 'expired';
  return timeOf(object.valid_from) > Date.now() ? 'not_yet_valid' : 'in_force';
}

function shortened(text: string): string {
  return text.length > MAX_TEXT_OF_A_HIT
    ? `${text.slice(0, MAX_TEXT_OF_A_HIT).replace(/\p{Surrogate}$/u, '')}…`
    : text;
}

function hitOf({ access, object }: Candidate, { stated, alone }: NamedValue): Hit {
  return {
    api_root: listedName(access.root),
    collection_id: access.collection.id,
    collection_title: access.collection.title,
    id: String(object.id),
    type: String(object.type),
    name: typeof object.name === 'string' && object.name !== '' ? shortened(object.name) : null,
    stated: shortened(stated),
    alone,
    state: stateOf(object),
  };
}

/** Sorted by state, so that cutting the list never hides what is in force behind what is not. */
function add(tally: Tally, hit: Hit): void {
  const rankOf = ({ state, alone }: Hit): number => 2 * HIT_STATES.indexOf(state) + Number(!alone);
  tally.count++;
  tally.hits.splice(tally.hits.findLastIndex((kept) => rankOf(kept) <= rankOf(hit)) + 1, 0, hit);
  tally.hits.splice(MAX_HITS_OF_A_VALUE);
}

/** Each wanted value that an object names, with one mention of it: one that suffices alone, if there is any. */
async function mentionsIn(
  object: JsonObject,
  wanted: WantedValues,
  pause: () => unknown,
): Promise<Map<Value, NamedValue>> {
  const mentions = new Map<Value, NamedValue>();
  for (const named of valuesNamedBy(String(object.type), object)) {
    for (const value of wanted.matching(named))
      if (!mentions.has(value) || (named.alone && !mentions.get(value)?.alone)) mentions.set(value, named);
    await pause();
  }
  return mentions;
}

/** Finds the latest versions that name each value, in collections that the caller may read. */
export async function lookUp(
  db: Db,
  requester: Requester,
  collections: CollectionAccess[],
  typed: string[],
): Promise<LookupReply> {
  const pause = createYielder();
  // By canonical text, so that the spellings of one value share a search.
  const tallies = new Map<string | undefined, Tally>();
  const asked: { value: string; tally: Tally }[] = [];
  for (const value of typed) {
    const read = readValue(value);
    const tally = tallies.get(read?.text) ?? { read_as: read ?? null, count: 0, hits: [] };
    tallies.set(read?.text, tally);
    asked.push({ value, tally });
    await pause();
  }
  const wanted = new WantedValues([...tallies.values()].flatMap(({ read_as }) => read_as ?? []));
  let matches = 0;
  for await (const candidate of candidatesFor(db, requester, collections, wanted.keys)) {
    for (const [value, named] of await mentionsIn(candidate.object, wanted, pause)) {
      if (++matches > MAX_MATCHES) throw tooManyMatches();
      add(tallies.get(value.text) as Tally, hitOf(candidate, named));
    }
  }
  const results = asked.map(({ value, tally }) => ({ value, ...tally }));
  return { collections_searched: collections.length, results };
}
