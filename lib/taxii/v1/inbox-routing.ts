import { quote } from '../../core/refusal.ts';
import { accepts } from './bindings.ts';
import { may, requireRight, type Visit } from './call.ts';
import { acceptedContent, type DataCollection } from './collections.ts';
import type { Service } from './services.ts';
import { Status, unsupportedContent } from './status.ts';

export interface ContentKind {
  binding: string;
  subtype: string | null;
}

export function servesCollection(
  { id, type, destinationCollections }: Service,
  collection: DataCollection,
): boolean {
  const isLimited = type === 'inbox' && destinationCollections.length > 0;
  return (
    collection.serviceIds.includes(id) && (!isLimited || destinationCollections.includes(collection.name))
  );
}

function reachableCollections({ service, collections }: Visit): DataCollection[] {
  return collections.filter((collection) => servesCollection(service, collection));
}

/** Runs before the message is parsed, so that a caller who cannot write costs no parsing. */
export function requireSomeDestination(visit: Visit): void {
  const reachable = reachableCollections(visit);
  if (reachable.length === 0 || reachable.some((collection) => may(visit, collection, 'write'))) return;
  throw new Status('UNAUTHORIZED', 'This account may not write to any collection of this inbox');
}

function destinationsOf(visit: Visit, names: string[]): DataCollection[] {
  const reachable = reachableCollections(visit);
  const refusal = (message: string): Status =>
    new Status('DESTINATION_COLLECTION_ERROR', message, {
      ACCEPTABLE_DESTINATION: reachable
        .filter((collection) => may(visit, collection, 'write'))
        .map(({ name }) => name),
    });
  if (names.length > 0) {
    return names.map((wanted) => {
      const collection = reachable.find(({ name }) => name === wanted);
      if (!collection) throw refusal(`This inbox has no destination ${quote(wanted)}`);
      return collection;
    });
  }
  if (visit.service.destinationRequired) throw refusal('This inbox needs a Destination_Collection_Name');
  if (reachable.length === 0) throw refusal('This inbox leads to no available collection');
  return reachable;
}

/**
 * Returns a function that picks the collections for a kind of content. Every destination that the sender
 * named must accept it; if none was named, one is enough.
 */
export function createRouter(visit: Visit, names: string[]): (kind: ContentKind) => DataCollection[] {
  const destinations = destinationsOf(visit, names);
  for (const collection of destinations) requireRight(visit, collection, 'write');

  return ({ binding, subtype }) => {
    const refuse = (who: string, supported: Service['acceptedContent']): never => {
      const kind = quote(binding) + (subtype ? ` of the subtype ${quote(subtype)}` : '');
      throw unsupportedContent(`${who} does not accept ${kind}; nothing was stored`, supported);
    };
    const inboxAccepts = visit.service.acceptedContent;
    if (!accepts(inboxAccepts, binding, subtype)) refuse('This inbox', inboxAccepts);
    const takers = destinations.filter((collection) =>
      accepts(acceptedContent(collection), binding, subtype),
    );
    const refuser = destinations.find((collection) => !takers.includes(collection));
    if (refuser && names.length > 0)
      refuse(`The collection ${quote(refuser.name)}`, acceptedContent(refuser));
    if (takers.length === 0) refuse('This inbox', destinations.flatMap(acceptedContent));
    return takers;
  };
}
