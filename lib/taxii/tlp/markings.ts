import { isJsonObject, type JsonObject } from '../../formats/json/object.ts';
import { RED, TLP_NAMES, type TlpName, tlpNameOf, UNDEFINED, UNMARKED } from './levels.ts';

const STANDARD_IDS: [TlpName, string][] = [
  // STIX 2.1's own, for TLP 1.0.
  ['clear', '613f2e26-407d-48c7-9eca-b8e91df99dc9'],
  ['green', '34098fce-860f-48ae-8e50-ebd3cc5e41da'],
  ['amber', 'f88d31f6-486f-44da-b317-01333bde0b82'],
  ['red', '5e57c739-391a-4eb3-b6be-7d15ca92d5ed'],
  // OASIS's for TLP 2.0.
  ['clear', '94868c89-83c2-464b-929b-a1a8aa3c8487'],
  ['green', 'bab4a63c-aed9-4cf5-a766-dfca5abac2bb'],
  ['amber', '55d920b0-5e8b-4f79-9ee9-91f868d9b421'],
  ['amber+strict', '939a9414-2ddd-4d32-a0cd-375ea402b003'],
  ['red', 'e828b379-4e03-4974-9ac4-e53a884c97c1'],
  // OpenCTI's, which its connectors use without sending it.
  ['amber+strict', '826578e1-40ad-459f-bc73-ede076f81f37'],
];
const STANDARD_LEVELS = new Map(
  STANDARD_IDS.map(([name, uuid]) => [`marking-definition--${uuid}`, TLP_NAMES.indexOf(name)]),
);

const MARKING_ID = /^marking-definition--[\da-f-]{36}$/i;
const NAMED_LEVEL = /\bTLP[:\s_-]*(?:clear|white|green|amber(?:[\s+_-]+strict)?|red)\b/gi;
const NONE: readonly string[] = [];

/** The markings that an object refers to. */
export interface ObjectMarkings {
  /** The strictest of its standard markings. */
  standardLevel: number;
  /** The non-standard markings, whose level depends on a definition in the collection. */
  otherMarkings: readonly string[];
}

export function standardLevelOf(markingId: string): number | undefined {
  return STANDARD_LEVELS.get(markingId) ?? STANDARD_LEVELS.get(markingId.toLowerCase());
}

/** Other programs store what they are sent, so a single value counts where a list should be. */
function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [value];
}

export function readMarkings({
  object_marking_refs: whole,
  granular_markings: parts,
}: JsonObject): ObjectMarkings {
  const marked = { standardLevel: UNMARKED, otherMarkings: NONE };
  if (!whole && !parts) return marked;
  const others = new Set<string>();
  const granular = listOf(parts).map((part) => (isJsonObject(part) ? part.marking_ref : part));
  for (const ref of listOf(whole).concat(granular)) {
    if (ref === undefined || ref === null) continue;
    const level = typeof ref === 'string' && MARKING_ID.test(ref) ? standardLevelOf(ref) : UNDEFINED;
    if (level === undefined) others.add(ref as string);
    else marked.standardLevel = Math.max(marked.standardLevel, level);
  }
  return others.size > 0 ? { ...marked, otherMarkings: [...others] } : marked;
}

export function levelOf(
  { standardLevel, otherMarkings }: ObjectMarkings,
  defined: Map<string, number>,
): number {
  return otherMarkings.reduce((level, id) => Math.max(level, defined.get(id) ?? UNDEFINED), standardLevel);
}

function membersOf(value: unknown): [string, unknown][] {
  return isJsonObject(value) ? Object.entries(value) : [];
}

/**
 * The level that a marking definition gives. Producers state it in TLP 1.0's way, in TLP 2.0's extension,
 * or only in a name or statement. The strictest counts, and a TLP marking of no known level counts as red.
 */
export function definedLevel(marking: JsonObject): number {
  const members = [
    ...membersOf(marking.definition),
    ...membersOf(marking.extensions).flatMap(([, extension]) => membersOf(extension)),
  ];
  const isTlp = [marking.definition_type, marking.x_opencti_definition_type].some(
    (type) => typeof type === 'string' && type.toLowerCase() === 'tlp',
  );
  const own = [marking.name, marking.definition, marking.x_opencti_definition];
  const stated = members.filter(([key]) => /^tlp/i.test(key)).map(([, value]) => value);
  const texts = (values: unknown[]): string[] => values.filter((value) => typeof value === 'string');
  const named = texts([...own, ...members.map(([, value]) => value)]).flatMap(
    (text) => text.match(NAMED_LEVEL) ?? [],
  );
  const names = [...named, ...texts(isTlp ? [...stated, ...own] : stated)].flatMap(
    (text) => tlpNameOf(text) ?? [],
  );
  if (names.length > 0) return TLP_NAMES.findLastIndex((name) => names.includes(name));
  return isTlp || stated.length > 0 ? RED : UNMARKED;
}
