import { quote } from '../../core/refusal.ts';
import { accepts } from './bindings.ts';
import { may, requireRight, type ServiceAccess, type ServiceCall } from './call.ts';
import { acceptedContent, type DataCollection } from './collections.ts';
import type { Service } from './services.ts';
import { StatusError, unsupportedContent } from './status.ts';
import { TAXII_10 } from './versions.ts';

const NO_COLLECTION = 'This inbox leads to no available collection';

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

function destinationsOf(call: ServiceCall, names: string[]): DataCollection[] {
  const reachable = reachableCollections(call);
  const writable = reachable.filter((collection) => may(call, collection, 'write'));
  const refusal = (message: string): StatusError =>
    new StatusError('DESTINATION_COLLECTION_ERROR', message, {
      ACCEPTABLE_DESTINATION: writable.map(({ name }) => name),
    });
  // TAXII 1.0 cannot name a destination, so the sender's rights choose.
  if (call.version === TAXII_10) {
    if (writable.length === 0) throw refusal(NO_COLLECTION);
    return writable;
  }
  if (names.length > 0) {
    return names.map((wanted) => {
      const collection = reachable.find(({ name }) => name === wanted);
      if (!collection) throw refusal(`This inbox has no destination ${quote(wanted)}`);
      return collection;
    });
  }
  if (call.service.destinationRequired) throw refusal('This inbox needs a Destination_Collection_Name');
  if (reachable.length === 0) throw refusal(NO_COLLECTION);
  return reachable;
}

/**
 * Returns a function that picks the collections for a kind of content. Every destination that the sender
 * named must accept it; if none was named, one is enough.
 */
export function createDestinationPicker(
  call: ServiceCall,
  names: string[],
): (kind: ContentKind) => DataCollection[] {
  const destinations = destinationsOf(call, names);
  for (const collection of destinations) requireRight(call, collection, 'write');

  return ({ binding, subtype }) => {
    const refuse = (who: string, supported: Service['acceptedContent']): never => {
      const lacking = supported.some((offer) => offer.binding === binding) ? ' without a subtype' : '';
      const kind = quote(binding) + (subtype ? ` of the subtype ${quote(subtype)}` : lacking);
      throw unsupportedContent(`${who} does not accept ${kind}; nothing was stored`, supported);
    };
    const inboxAccepts = call.service.acceptedContent;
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
