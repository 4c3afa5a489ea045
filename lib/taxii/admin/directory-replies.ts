import { quote } from '../../core/refusal.ts';
import type { Collection } from '../v2/collections.ts';
import type { ApiRoot } from '../v2/root-names.ts';

export type ApiRootReply = ApiRoot & { warnings: string[] };

export type CollectionReply = Collection & { api_root_title: string | null; warnings: string[] };

/** Warns where a collection's real access differs from what its own or its root's flags suggest. */
function warningsOf(collection: Collection, root: ApiRoot | undefined): string[] {
  const { title, is_public, is_public_write, hidden } = collection;
  if (!is_public && !is_public_write) return [];
  if (hidden) return [`The collection ${quote(title)} is hidden, so being public opens it to nobody`];
  if (!root || root.is_public) return [];
  const use = [is_public && 'read', is_public_write && 'write to'].filter(Boolean).join(' and ');
  return [
    `The collection ${quote(title)} is public under the private API root ${quote(root.title)}: ` +
      `it is not listed without an account, but anyone who has its address can ${use} it`,
  ];
}

export function describeCollection(collection: Collection, roots: readonly ApiRoot[]): CollectionReply {
  const root = roots.find(({ id }) => id === collection.api_root_id);
  return { ...collection, api_root_title: root?.title ?? null, warnings: warningsOf(collection, root) };
}

export function describeApiRoot(root: ApiRoot, collections: readonly Collection[]): ApiRootReply {
  const own = collections.filter(({ api_root_id, hidden }) => api_root_id === root.id && !hidden);
  return { ...root, warnings: own.flatMap((collection) => warningsOf(collection, root)) };
}
