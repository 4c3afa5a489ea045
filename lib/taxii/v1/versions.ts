/** A version of TAXII 1, with its names. A message is answered in its own version. */
export interface Version {
  name: string;
  namespace: string;
  prefix: string;
  messageBinding: string;
  services: string;
  /** The attribute that names a collection. */
  nameAttribute: string;
  /** The `service_type` of collection management. */
  managementType: string;
}

export const TAXII_10: Version = {
  name: 'TAXII 1.0',
  namespace: 'http://taxii.mitre.org/messages/taxii_xml_binding-1',
  prefix: 'taxii',
  messageBinding: 'urn:taxii.mitre.org:message:xml:1.0',
  services: 'urn:taxii.mitre.org:services:1.0',
  nameAttribute: 'feed_name',
  managementType: 'FEED_MANAGEMENT',
};

export const TAXII_11: Version = {
  name: 'TAXII 1.1',
  namespace: 'http://taxii.mitre.org/messages/taxii_xml_binding-1.1',
  prefix: 'taxii_11',
  messageBinding: 'urn:taxii.mitre.org:message:xml:1.1',
  services: 'urn:taxii.mitre.org:services:1.1',
  nameAttribute: 'collection_name',
  managementType: 'COLLECTION_MANAGEMENT',
};

export const MESSAGE_BINDINGS = [TAXII_10.messageBinding, TAXII_11.messageBinding];

// TAXII 1.1.1 is 1.1 under other names, so requests may use those too.

export const VERSION_OF_BINDING: ReadonlyMap<string, Version> = new Map([
  [TAXII_10.messageBinding, TAXII_10],
  [TAXII_11.messageBinding, TAXII_11],
  ['urn:oasis:cti:taxii:xml:1.1.1', TAXII_11],
]);

export const VERSION_OF_NAMESPACE: ReadonlyMap<string, Version> = new Map([
  [TAXII_10.namespace, TAXII_10],
  [TAXII_11.namespace, TAXII_11],
  ['http://docs.oasis-open.org/cti/ns/taxii/xml/binding-1.1.1', TAXII_11],
  ['http://docs.oasis-open.org/cti/ns/taxii/xml-binding-1.1.1', TAXII_11],
]);
