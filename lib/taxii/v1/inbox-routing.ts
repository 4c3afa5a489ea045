import { quote } from '../../core/refusal.ts';
import { accepts } from './bindings.ts';
import { may, requireRight, type ServiceAccess } from './call.ts';
import { acceptedContent, type DataCollection } from './collections.ts';
import type { Service } from './services.ts';
import { StatusError, unsupportedContent } from './status.ts';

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

function reachableCollections({ service, collections }: ServiceAccess): DataCollection[] {
  return collections.filter((collection) => servesCollection(service, collection));
}

/** Runs before the message is parsed, so that a caller who cannot write costs no parsing. */
export function requireSomeDestination(access: ServiceAccess): void {
  const reachable = reachableCollections(access);
  if (reachable.length === 0 || reachable.some((collection) => may(access, collection, 'write'))) return;
  throw new StatusError('UNAUTHORIZED', 'This account may not write to any collection of this inbox');
}

function destinationsOf(access: ServiceAccess, names: string[]): DataCollection[] {
  const reachable = reachableCollections(access);
  const refusal = (message: string): StatusError =>
    new StatusError('DESTINATION_COLLECTION_ERROR', message, {
      ACCEPTABLE_DESTINATION: reachable
        .filter((collection) => may(access, collection, 'write'))
        .map(({ name }) => name),
    });
  if (names.length > 0) {
    return names.map((wanted) => {
      const collection = reachable.find(({ name }) => name === wanted);
      if (!collection) throw refusal(`This inbox has no destination ${quote(wanted)}`);
      return collection;
    });
  }
  if (access.service.destinationRequired) throw refusal('This inbox needs a Destination_Collection_Name');
  if (reachable.length === 0) throw refusal('This inbox leads to no available collection');
  return reachable;
}

/**
 * Returns a function that picks the collections for a kind of content. Every destination that the sender
 * named must accept it; if none was named, one is enough.
 */
export function createDestinationPicker(
  access: ServiceAccess,
  names: string[],
): (kind: ContentKind) => DataCollection[] {
  const destinations = destinationsOf(access, names);
  for (const collection of destinations) requireRight(access, collection, 'write');

  return ({ binding, subtype }) => {
    const refuse = (who: string, supported: Service['acceptedContent']): never => {
      const kind = quote(binding) + (subtype ? ` of the subtype ${quote(subtype)}` : '');
      throw unsupportedContent(`${who} does not accept ${kind}; nothing was stored`, supported);
    };
    const inboxAccepts = access.service.acceptedContent;
    if (!accepts(inboxAccepts, binding, subtype)) refuse('This inbox', inboxAccepts);
    const accepting = destinations.filter((collection) =>
      accepts(acceptedContent(collection), binding, subtype),
    );
    const refusing = destinations.find((collection) => !accepting.includes(collection));
    if (refusing && names.length > 0)
      refuse(`The collection ${quote(refusing.name)}`, acceptedContent(refusing));
    if (accepting.length === 0) refuse('This inbox', destinations.flatMap(acceptedContent));
    return accepting;
  };
}
