import { quote } from '../../core/refusal.ts';
import { childrenNamed, type XmlElement } from '../../formats/xml/element.ts';
import { type ContentBinding, overlap } from './bindings.ts';
import { acceptedContent, type DataCollection } from './collections.ts';
import { oneOf, optionalChild, optionalText, readBinding } from './fields.ts';
import { badMessage, StatusError, unsupportedContent } from './status.ts';
import type { Version } from './versions.ts';

/** Filters are stored with results and subscriptions, which anyone can create on an open service. */
const MAX_WANTED_KINDS = 100;

export const PARAMETER_NAMES = ['Response_Type', 'Content_Binding', 'Query'];

/** What a poll or a subscription asks for. */
export interface PollParameters {
  responseType: 'FULL' | 'COUNT_ONLY';
  bindings: ContentBinding[];
}

/** Reads the parameters among the children of these elements. */
export function readParameters(
  parents: (XmlElement | undefined)[],
  collection: DataCollection,
  version: Version,
): PollParameters {
  if (parents.some((parent) => optionalChild(parent, 'Query'))) {
    throw new StatusError('UNSUPPORTED_QUERY', 'This server supports no query format');
  }
  const [responseType = 'FULL'] = parents.flatMap((parent) => optionalText(parent, 'Response_Type') ?? []);
  const bindings = parents
    .flatMap((parent) => childrenNamed(parent, 'Content_Binding'))
    .map((element) => readBinding(element, version));
  if (bindings.reduce((kinds, { subtypes }) => kinds + (subtypes.length || 1), 0) > MAX_WANTED_KINDS)
    throw badMessage(`A request may ask for at most ${MAX_WANTED_KINDS} content bindings and subtypes`);
  const accepted = acceptedContent(collection);
  if (!overlap(accepted, bindings)) {
    throw unsupportedContent(
      `The collection ${quote(collection.name)} takes none of these content bindings`,
      accepted,
    );
  }
  return { responseType: oneOf(responseType, 'Response_Type', ['FULL', 'COUNT_ONLY']), bindings };
}
