import { may, type ServiceCall } from './call.ts';
import { acceptedContent } from './collections.ts';
import { serviceElements, usableCollections } from './directory.ts';
import type { Reply } from './response.ts';

/** A feed must list a binding, and TAXII 1.0 has no way to say "any". */
const STIX_BINDINGS = ['1.0', '1.0.1', '1.1', '1.1.1', '1.2'].map((version) => ({
  binding: `urn:stix.mitre.org:xml:${version}`,
  subtypes: [],
}));

export function describeFeeds(call: ServiceCall): Reply {
  const { xml } = call;
  const children = usableCollections(call).flatMap((collection) => {
    const polling = serviceElements(call, collection, 'poll', 'Polling_Service');
    // The schema has no feed without a way to get its content.
    if (polling.length === 0) return [];
    const accepted = acceptedContent(collection);
    return xml.element(
      'Feed',
      {
        feed_name: collection.name,
        available: collection.type === 'DATA_FEED' && may(call, collection, 'read'),
      },
      xml.text('Description', collection.description ?? ''),
      xml.bindings(accepted.length > 0 ? accepted : STIX_BINDINGS),
      polling,
      serviceElements(call, collection, 'collection_management', 'Subscription_Service'),
    );
  });
  return { name: 'Feed_Information_Response', children };
}
