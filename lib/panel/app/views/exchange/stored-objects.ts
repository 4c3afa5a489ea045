import type { CollectionAddress, ObjectQuery } from '../../../../client/taxii2.ts';
import { BundleReader } from '../../../../formats/json/bundle-reader.ts';
import { labelOf } from '../../../../formats/text/words.ts';
import { UNMARKED } from '../../../../taxii/tlp/levels.ts';
import { definedLevel, levelOf, type ObjectMarkings, readMarkings } from '../../../../taxii/tlp/markings.ts';
import { type NamedValue, valuesNamedBy } from '../../../../taxii/values/named.ts';
import { exchange } from './connection.ts';

/** Their ids must fit in one URL. */
const MAX_MARKINGS = 100;

interface StoredObject extends ObjectMarkings {
  /** As the server sent it. Parsing would change large numbers. */
  json: string;
  id: string;
  type: string;
  label: string;
  values: NamedValue[];
  version: string | undefined;
}

/** Such as "campaign uses malware". */
function relationOf({ source_ref, relationship_type, target_ref }: Record<string, unknown>): string {
  return [source_ref, relationship_type, target_ref]
    .flatMap((part) => (typeof part === 'string' ? part.split('--', 1) : []))
    .join(' ');
}

function describeObject(bytes: Uint8Array): StoredObject {
  const json = new TextDecoder().decode(bytes);
  const object = JSON.parse(json);
  const { id, type, name, value, pattern, modified, created, ...rest } = object;
  const values = valuesNamedBy(type, object);
  // The label becomes a link, which a hostile address must not look like.
  const ownName = values.some(({ stated }) => stated === name) ? undefined : name;
  const content = values.length > 0 ? [labelOf(type)] : [value, pattern];
  const firstText = (...values: unknown[]): string | undefined =>
    values.find((each): each is string => typeof each === 'string' && each !== '');
  return {
    json,
    id,
    type,
    label: (firstText(ownName, ...content, relationOf(rest)) ?? id).slice(0, 200),
    values,
    version: firstText(modified, created),
    ...readMarkings(rest),
  };
}

async function loadPage(
  address: CollectionAddress,
  query: ObjectQuery,
): Promise<{ objects: StoredObject[]; next?: string }> {
  const reader = new BundleReader("The server's answer");
  const objects: StoredObject[] = [];
  for await (const group of reader.read(exchange.taxii2.objectPage(address, query)))
    objects.push(...group.map(describeObject));
  return { objects, next: reader.members.get('more') ? String(reader.members.get('next')) : undefined };
}

/** The levels that the collection's definitions give to the producers' own markings. */
async function loadDefined(
  address: CollectionAddress,
  objects: ObjectMarkings[],
): Promise<Map<string, number>> {
  const ids = [...new Set(objects.flatMap(({ otherMarkings }) => otherMarkings))].slice(0, MAX_MARKINGS);
  const defined = new Map<string, number>();
  if (ids.length === 0) return defined;
  const query = { 'match[id]': ids.join(','), 'match[version]': 'all', 'match[spec_version]': '2.0,2.1' };
  for (const { id, json } of (await loadPage(address, query)).objects)
    defined.set(id, Math.max(defined.get(id) ?? UNMARKED, definedLevel(JSON.parse(json))));
  return defined;
}

/** A page of objects, each with its TLP level. */
export async function loadObjects(
  address: CollectionAddress,
  query: ObjectQuery,
): Promise<{ objects: (StoredObject & { level: number })[]; next?: string }> {
  const { objects, next } = await loadPage(address, query);
  const defined = await loadDefined(address, objects);
  return { objects: objects.map((each) => ({ ...each, level: levelOf(each, defined) })), next };
}

const MAX_INDENT = 20;

/** Adds line breaks between tokens, and changes no token. */
export function indentJson(json: string): string {
  let depth = 0;
  const newLine = (): string => `\n${'  '.repeat(Math.min(depth, MAX_INDENT))}`;
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\}|\[\]|[{}[\],:]|\s+/g, (token) => {
    if (token === '{' || token === '[') {
      depth++;
      return token + newLine();
    }
    if (token === '}' || token === ']') {
      depth--;
      return newLine() + token;
    }
    if (token === ',') return token + newLine();
    return token === ':' ? ': ' : token.trim();
  });
}
