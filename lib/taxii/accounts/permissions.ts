import { quote, Refusal } from '../../http/errors.ts';
import type { Sql } from '../../platform/db.ts';
import { asUuid } from '../uuid.ts';

export type Right = 'read' | 'write';
export type Grant = 'read' | 'modify' | Right[];

/** By TAXII 1 collection name or TAXII 2 collection UUID. */
export type Permissions = Record<string, Grant>;

/** Reads the stored column. Anything but a JSON object grants nothing. */
export function parsePermissions(stored: string | null): Permissions {
  try {
    const value: unknown = JSON.parse(stored ?? '{}');
    return value && typeof value === 'object' && !Array.isArray(value) ? (value as Permissions) : {};
  } catch {
    return {};
  }
}

export function grants(grant: Grant | undefined, right: Right): boolean {
  if (Array.isArray(grant)) return grant.includes(right);
  return grant === 'modify' || (grant === 'read' && right === 'read');
}

/** Spells each grant as OpenTAXII reads it: a list under a lower-case UUID, a word under a name. */
export function normalisePermissions(permissions: Permissions): Permissions {
  return Object.fromEntries(
    Object.entries(permissions).map(([key, grant]): [string, Grant] => {
      const rights = (['read', 'write'] as const).filter((right) => grants(grant, right));
      const uuid = asUuid(key);
      if (uuid || !rights.includes('read')) return [uuid ?? key, rights];
      return [key, rights.includes('write') ? 'modify' : 'read'];
    }),
  );
}

export async function requireKnownCollections(sql: Sql, permissions: Permissions): Promise<void> {
  const unknown = await sql<{ key: string }[]>`
    select unnest(${Object.keys(permissions)}::text[]) as key
    except select id::text from opentaxii_collection
    except select name from data_collections
    order by 1`;
  if (unknown.length === 0) return;
  const names = unknown.map(({ key }) => `${quote(key)} (TAXII ${asUuid(key) ? '2.x' : '1.x'})`);
  throw new Refusal(
    'invalid',
    `permissions name collections that do not exist: ${names.join(', ')}. A TAXII 2 collection goes by its UUID`,
  );
}
