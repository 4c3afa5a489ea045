import { quote, Refusal } from '../../core/refusal.ts';
import { isJsonObject } from '../../formats/json/object.ts';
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
    return isJsonObject(value) ? (value as Permissions) : {};
  } catch {
    return {};
  }
}

export function grants(grant: Grant | undefined, right: Right): boolean {
  if (Array.isArray(grant)) return grant.includes(right);
  return right === 'read' ? grant === 'read' || grant === 'modify' : right === 'write' && grant === 'modify';
}

export function rightsIn(grant: Grant | undefined): Right[] {
  return RIGHTS.filter((right) => grants(grant, right));
}

/** `curate` has a column of its own, since OpenTAXII cannot save an account whose rights include it. */
export interface PermissionColumns {
  _permissions: string | null;
  /** UUIDs, with spaces between them. */
  curates: string | null;
}

export function permissionsIn({ _permissions, curates }: PermissionColumns): Permissions {
  const permissions = parsePermissions(_permissions);
  for (const id of curates?.split(' ') ?? []) {
    // Where another program has removed the collection's entry, `curate` goes with it.
    if (Object.hasOwn(permissions, id)) permissions[id] = [...rightsIn(permissions[id]), 'curate'];
  }
  return permissions;
}

export function permissionColumns(permissions: Permissions): PermissionColumns {
  const plain = Object.entries(permissions).map(([key, grant]) => [
    key,
    Array.isArray(grant) ? grant.filter((right) => right !== 'curate') : grant,
  ]);
  const curated = Object.keys(permissions).filter((key) => asUuid(key) && grants(permissions[key], 'curate'));
  return { _permissions: JSON.stringify(Object.fromEntries(plain)), curates: curated.join(' ') || null };
}

/** Formats each grant as OpenTAXII expects: a list under a lower-case UUID, a word under a name. */
export function normalisePermissions(permissions: Permissions): Permissions {
  return Object.fromEntries(
    Object.entries(permissions).map(([key, grant]): [string, Grant] => {
      const rights = rightsIn(grant);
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

/** The TAXII 1 collections with `curate`, which is invalid there because their content has no owners. */
export function misplacedCurate(permissions: Permissions): string[] {
  return Object.keys(permissions).filter((key) => !asUuid(key) && grants(permissions[key], 'curate'));
}

/** Validates permissions, and normalises them for storing. */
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
  const dropped = new Set(keys);
  return Object.fromEntries(Object.entries(permissions).filter(([key]) => !dropped.has(key)));
}

/** Needs a transaction. A right left behind would pass to the next collection of that name or id. */
export async function revokeEverywhere(sql: Sql, keys: readonly string[]): Promise<void> {
  const rows = await sql<(PermissionColumns & { id: number })[]>`
    select id, _permissions, curates from accounts order by id for update`;
  const changed = rows
    .map((row) => ({ id: row.id, held: permissionsIn(row) }))
    .filter(({ held }) => keys.some((key) => Object.hasOwn(held, key)))
    .map(({ id, held }) => ({ id, ...permissionColumns(withoutCollections(held, keys)) }));
  await sql`
    update accounts set _permissions = changed._permissions, curates = changed.curates
    from json_to_recordset(${JSON.stringify(changed)}::text::json) as changed (id int, _permissions text, curates text)
    where accounts.id = changed.id`;
}
