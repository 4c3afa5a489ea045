import { Refusal } from '../../core/refusal.ts';
import { type Account, hasRight } from '../accounts/accounts.ts';
import { RIGHTS, type Right } from '../accounts/permissions.ts';
import type { Exchange, TaxiiContext } from '../exchange.ts';
import { ceilingOf } from '../tlp/levels.ts';
import { listApiRoots } from './api-roots.ts';
import { type Collection, listAllCollections, locateCollection, noSuchCollection } from './collections.ts';
import { type ApiRoot, noSuchApiRoot, pickApiRoot } from './root-names.ts';

// Routes reach a root or a collection only through this file. A caller without credentials gets the
// same 401 for what is private and for what does not exist.

interface RootAccess {
  caller: Account | undefined;
  root: ApiRoot;
}

export interface CollectionAccess extends RootAccess {
  collection: Collection;
}

export function may(caller: Account | undefined, right: Right, collection: Collection): boolean {
  const isOpen = right === 'read' ? collection.is_public : collection.is_public_write;
  return (isOpen && !collection.hidden) || hasRight(caller, collection.id, right);
}

/**
 * The highest TLP level that a reader may see. A reader with only public access is also limited by the
 * collection's `max_tlp`.
 */
export function ceilingFor(caller: Account | undefined, collection: Collection): number | undefined {
  const limits = [caller?.max_tlp, hasRight(caller, collection.id, 'read') ? null : collection.max_tlp];
  const ceilings = limits.flatMap((limit) => ceilingOf(limit) ?? []);
  return ceilings.length > 0 ? Math.min(...ceilings) : undefined;
}

/** A hidden collection needs a right. Accounts see all others; anonymous callers only public ones. */
export function mayKnowOf(caller: Account | undefined, collection: Collection): boolean {
  if (collection.hidden) return RIGHTS.some((right) => hasRight(caller, collection.id, right));
  return caller !== undefined || collection.is_public || collection.is_public_write;
}

export async function discoverableRoots(exchange: Exchange, c: TaxiiContext): Promise<ApiRoot[]> {
  const [caller, roots] = await Promise.all([exchange.callerOf(c), listApiRoots(exchange.db)]);
  if (!caller && !exchange.settings.taxii2.public_discovery) throw exchange.authenticator.challenge();
  return roots;
}

/**
 * Every collection that the caller may read, for a search that names none. A caller without credentials gets
 * only those that it could find by itself, so a private root still keeps its public collections out of lists.
 */
export async function readableCollections(exchange: Exchange, c: TaxiiContext): Promise<CollectionAccess[]> {
  const { db, settings } = exchange;
  const [caller, roots, collections] = await Promise.all([
    exchange.callerOf(c),
    listApiRoots(db),
    listAllCollections(db),
  ]);
  const listed = roots.filter((root) => caller || (root.is_public && settings.taxii2.public_discovery));
  const readable = collections.flatMap((collection) => {
    const root = listed.find(({ id }) => id === collection.api_root_id);
    return root && may(caller, 'read', collection) ? { caller, root, collection } : [];
  });
  // "Not found" would mislead someone who forgot to sign in.
  if (!caller && readable.length === 0) throw exchange.authenticator.challenge();
  return readable;
}

export async function openRoot(exchange: Exchange, c: TaxiiContext): Promise<RootAccess> {
  const name = c.req.param('root') ?? '';
  const [caller, roots] = await Promise.all([exchange.callerOf(c), listApiRoots(exchange.db)]);
  const root = pickApiRoot(roots, name);
  if (!caller && !root?.is_public) throw exchange.authenticator.challenge();
  if (!root) throw noSuchApiRoot(name);
  return { caller, root };
}

export async function openCollection(
  exchange: Exchange,
  c: TaxiiContext,
  needs: readonly Right[],
): Promise<CollectionAccess> {
  const { root: rootName = '', collection: name = '' } = c.req.param();
  const [caller, { root, collection }] = await Promise.all([
    exchange.callerOf(c),
    locateCollection(exchange.db, rootName, name),
  ]);
  const refuse = (refusal: Refusal): Refusal => (caller ? refusal : exchange.authenticator.challenge());
  if (!root) throw refuse(noSuchApiRoot(rootName));
  if (!collection || !mayKnowOf(caller, collection)) throw refuse(noSuchCollection(name));
  if (!needs.every((right) => may(caller, right, collection))) {
    throw refuse(new Refusal('forbidden', `This needs ${needs.join(' and ')} permission on the collection`));
  }
  return { caller, root, collection };
}
