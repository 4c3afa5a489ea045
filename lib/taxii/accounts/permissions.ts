import { quote, Refusal } from '../../http/errors.ts';
import type { Sql } from '../../platform/db.ts';
import { asUuid } from '../uuid.ts';

export const RIGHTS = ['read', 'write', 'curate'] as const;
export type Right = (typeof RIGHTS)[number];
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
  return right === 'read' ? grant === 'read' || grant === 'modify' : right === 'write' && grant === 'modify';
}

/** Spells each grant as OpenTAXII reads it: a list under a lower-case UUID, a word under a name. */
export function normalisePermissions(permissions: Permissions): Permissions {
  return Object.fromEntries(
    Object.entries(permissions).map(([key, grant]): [string, Grant] => {
      const rights = RIGHTS.filter((right) => grants(grant, right));
      const uuid = asUuid(key);
      if (uuid || !rights.includes('read')) return [uuid ?? key, rights];
      return [key, rights.includes('write') ? 'modify' : 'read'];
    }),
  );
}

/** Equal for permissions that grant the same, however they are spelt and ordered. */
export function samePermissions(a: Permissions, b: Permissions): boolean {
  const spell = (permissions: Permissions): string =>
    JSON.stringify(Object.entries(normalisePermissions(permissions)).sort());
  return spell(a) === spell(b);
}

export function describeCollectionKey(key: string): string {
  return `${quote(key)} (TAXII ${asUuid(key) ? '2.x' : '1.x'})`;
}

/** The TAXII 1 names on which `curate` is asked for. Their content has no owners. */
export function misplacedCurate(permissions: Permissions): string[] {
  return Object.keys(permissions).filter((key) => !asUuid(key) && grants(permissions[key], 'curate'));
}

/** Checks permissions as they were given, and spells them for storing. */
export async function checkedPermissions(sql: Sql, given: Permissions): Promise<Permissions> {
  const permissions = normalisePermissions(given);
  await requireKnownCollections(sql, permissions);
  const [name] = misplacedCurate(given);
  if (name === undefined) return permissions;
  throw new Refusal('invalid', `curate is for TAXII 2 collections only, not ${describeCollectionKey(name)}`);
}

async function requireKnownCollections(sql: Sql, permissions: Permissions): Promise<void> {
  const unknown = await sql<{ key: string }[]>`
    select unnest(${Object.keys(permissions)}::text[]) as key
    except select id::text from opentaxii_collection
    except select name from data_collections
    order by 1`;
  if (unknown.length === 0) return;
  const names = unknown.map(({ key }) => describeCollectionKey(key));
  throw new Refusal(
    'invalid',
    `permissions name collections that do not exist: ${names.join(', ')}. A TAXII 2 collection goes by its UUID`,
  );
}

export function withoutCollections(permissions: Permissions, keys: readonly string[]): Permissions {
  return Object.fromEntries(Object.entries(permissions).filter(([key]) => !keys.includes(key)));
}

/** Needs a transaction. A right left behind would pass to the next collection of that name or id. */
export async function revokeEverywhere(sql: Sql, keys: readonly string[]): Promise<void> {
  const rows = await sql<{ id: number; _permissions: string | null }[]>`
    select id, _permissions from accounts order by id for update`;
  const holders = rows
    .map(({ id, _permissions }) => ({ id, held: parsePermissions(_permissions) }))
    .filter(({ held }) => keys.some((key) => Object.hasOwn(held, key)));
  const kept = holders.map(({ held }) => JSON.stringify(withoutCollections(held, keys)));
  await sql`
    update accounts set _permissions = changed.kept
    from unnest(${holders.map(({ id }) => id)}::int[], ${kept}::text[]) changed (id, kept)
    where accounts.id = changed.id`;
}
