import { quote } from '../../core/refusal.ts';
import { describeCollectionKey, misplacedCurate } from '../accounts/permissions.ts';
import { asUuid } from '../uuid.ts';
import { isReservedPath, pathKey, SERVICE_TYPES, toService } from '../v1/services.ts';
import { type Fault, repeats, type SyncFile } from './file.ts';
import type { ServiceEntry, ServiceKeys } from './schema.ts';
import { addressOf, KEYS_BY_TYPE, keysOf } from './service-rows.ts';
import type { State } from './state.ts';

function placeOf(entry: ServiceEntry, index: number, key: keyof ServiceKeys): PropertyKey[] {
  return entry.properties?.[key] === undefined
    ? ['services', index, key]
    : ['services', index, 'properties', key];
}

function* unknownNames(
  path: PropertyKey[],
  names: string[],
  known: Set<string>,
  kind: string,
): Generator<Fault> {
  for (const [index, name] of names.entries()) {
    if (!known.has(name)) yield { path: [...path, index], cause: `names the unknown ${kind} ${quote(name)}` };
  }
}

function* keyFaults(entry: ServiceEntry, index: number, state: State): Generator<Fault> {
  const keys = keysOf(entry);
  const at = (key: keyof ServiceKeys): PropertyKey[] => placeOf(entry, index, key);
  for (const key of Object.keys(keys) as (keyof ServiceKeys)[]) {
    const owner = SERVICE_TYPES.find((type) => KEYS_BY_TYPE[type].includes(key)) ?? entry.type;
    if (owner !== entry.type) yield { path: at(key), cause: `is for ${owner} services, not ${entry.type}` };
    if (entry[key] !== undefined && entry.properties?.[key] !== undefined) {
      yield { path: at(key), cause: 'is also given outside properties' };
    }
  }
  const { path, address, advertised_services = [], destination_collections = [] } = keys;
  if (path && address && path !== address)
    yield { path: at('path'), cause: 'differs from address; give only one' };
  yield* unknownNames(at('advertised_services'), advertised_services, state.serviceIds, 'service');
  yield* unknownNames(
    at('destination_collections'),
    destination_collections,
    state.collectionNames,
    'collection',
  );
}

function* pathFaults(file: SyncFile, state: State): Generator<Fault> {
  const kept = file.prune_services ? [] : state.absent.services.flatMap((row) => toService(row) ?? []);
  const users = new Map(
    kept.map(({ id, address }) => [
      pathKey(address),
      `${quote(id)}, which stays unless prune_services is true`,
    ]),
  );
  for (const [index, entry] of file.services.entries()) {
    const address = addressOf(entry);
    if (address === undefined) {
      yield { path: ['services', index], cause: 'needs properties.path or address' };
      continue;
    }
    const path = placeOf(entry, index, keysOf(entry).path ? 'path' : 'address');
    const user = users.get(pathKey(address));
    if (isReservedPath(address)) yield { path, cause: `${quote(address)} is taken by the server itself` };
    else if (user) yield { path, cause: `${quote(address)} is already used by the service ${user}` };
    else users.set(pathKey(address), quote(entry.id));
  }
}

function* accountFaults(file: SyncFile, state: State): Generator<Fault> {
  const existing = new Set(state.accounts.map(({ username }) => username));
  for (const [index, { username, password, permissions = {} }] of file.accounts.entries()) {
    if (password === undefined && !existing.has(username)) {
      // The name is left out: a password line that is indented too far becomes part of it.
      yield { path: ['accounts', index, 'password'], cause: 'is required for a new account' };
    }
    for (const key of misplacedCurate(permissions)) {
      yield {
        path: ['accounts', index, 'permissions', key],
        cause: 'has curate, which is for TAXII 2 collections only',
      };
    }
    for (const key of Object.keys(permissions)) {
      if (state.collectionNames.has(key) || state.taxii2Titles.has(asUuid(key) ?? '')) continue;
      yield {
        path: ['accounts', index, 'permissions', key],
        cause: `gives ${quote(username)} rights on the unknown collection ${describeCollectionKey(key)}`,
      };
    }
  }
}

/** Faults between entries, or against the database. Whatever the file would delete counts as unknown. */
export function* findFaults(file: SyncFile, state: State): Generator<Fault> {
  yield* repeats('services', file.services, 'id');
  for (const [index, entry] of file.services.entries()) yield* keyFaults(entry, index, state);
  yield* pathFaults(file, state);
  yield* repeats('collections', file.collections, 'name');
  for (const [index, { service_ids }] of file.collections.entries()) {
    yield* unknownNames(['collections', index, 'service_ids'], service_ids, state.serviceIds, 'service');
  }
  yield* repeats('accounts', file.accounts, 'username');
  yield* accountFaults(file, state);
}
