import { BundleReader } from '../../../../client/bundle-reader.ts';
import type { CollectionAddress, ObjectQuery } from '../../../../client/taxii2.ts';
import { exchange } from './exchange.ts';

export interface StoredObject {
  /** As the server sent it. Parsing would change large numbers. */
  json: string;
  id: string;
  type: string;
  label: string;
  version: string | undefined;
}

function describeObject(bytes: Uint8Array): StoredObject {
  const json = new TextDecoder().decode(bytes);
  const { id, type, name, value, pattern, relationship_type, modified, created } = JSON.parse(json);
  const firstText = (...values: unknown[]): string | undefined =>
    values.find((each): each is string => typeof each === 'string' && each !== '');
  return {
    json,
    id,
    type,
    label: (firstText(name, value, pattern, relationship_type) ?? id).slice(0, 200),
    version: firstText(modified, created),
  };
}

export async function loadObjects(
  address: CollectionAddress,
  query: ObjectQuery,
): Promise<{ objects: StoredObject[]; next?: string }> {
  const reader = new BundleReader("The server's answer");
  const objects: StoredObject[] = [];
  for await (const group of reader.read(exchange.taxii2.objectPage(address, query)))
    objects.push(...group.map(describeObject));
  return { objects, next: reader.members.get('more') ? String(reader.members.get('next')) : undefined };
}

const DEEPEST_INDENT = 20;

/** Adds line breaks between tokens, and changes no token. */
export function indentJson(json: string): string {
  let depth = 0;
  const newLine = (): string => `\n${'  '.repeat(Math.min(depth, DEEPEST_INDENT))}`;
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
