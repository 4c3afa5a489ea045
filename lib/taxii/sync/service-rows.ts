import type { ServiceRow, ServiceType } from '../v1/services.ts';
import type { ServiceEntry, ServiceKeys } from './schema.ts';

const HTTP_BINDING = 'urn:taxii.mitre.org:protocol:http:1.0';

/** The keys that only one type of service takes. OpenTAXII fails on a row that has another type's. */
export const KEYS_BY_TYPE: Record<ServiceType, (keyof ServiceKeys)[]> = {
  discovery: ['advertised_services'],
  collection_management: ['subscription_supported', 'subscription_message'],
  poll: ['subscription_required', 'max_result_size', 'max_result_count'],
  inbox: [
    'accept_all_content',
    'supported_content',
    'destination_collection_required',
    'destination_collections',
  ],
};

/** An entry's keys, whether they are beside its id or under `properties`. */
export function keysOf({ id: _id, type: _type, properties, ...flat }: ServiceEntry): ServiceKeys {
  const entries = [...Object.entries(flat), ...Object.entries(properties ?? {})];
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export function addressOf(entry: ServiceEntry): string | undefined {
  const { path, address = path } = keysOf(entry);
  return address === undefined || /^\/|:\/\//.test(address) ? address : `/${address}`;
}

/**
 * `_properties` holds only keys that OpenTAXII knows, with explicit values where its defaults differ.
 * `parapet_properties` overrides them, and a null there restores Parapet's default.
 */
export function toServiceRow(entry: ServiceEntry, allServiceIds: string[]): Required<ServiceRow> {
  const { path: _path, destination_collections, supported_content, ...known } = keysOf(entry);
  const shared: Record<string, unknown> = {
    authentication_required: true,
    ...known,
    address: addressOf(entry),
  };
  const own: Record<string, unknown> = { destination_collections };
  const spellOut = (key: keyof ServiceKeys, value: unknown): void => {
    if (key in shared) return;
    shared[key] = value;
    own[key] = null;
  };

  spellOut('protocol_bindings', [HTTP_BINDING]);
  if (entry.type === 'discovery') spellOut('advertised_services', allServiceIds);
  if (entry.type === 'inbox') {
    shared.accept_all_content ??= !supported_content?.length;
    shared.supported_content = supported_content?.map(({ binding }) => binding);
    if (supported_content?.some(({ subtypes }) => subtypes.length > 0))
      own.supported_content = supported_content;
    // Without it OpenTAXII refuses a named destination, and copies content to every linked collection.
    if (entry.properties || destination_collections) spellOut('destination_collection_required', true);
  }
  return {
    id: entry.id,
    type: entry.type,
    _properties: JSON.stringify(shared),
    parapet_properties: JSON.stringify(own),
  };
}
