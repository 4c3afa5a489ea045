export const NAMESPACE = 'http://taxii.mitre.org/messages/taxii_xml_binding-1.1';
export const SERVICES_VERSION = 'urn:taxii.mitre.org:services:1.1';
export const MESSAGE_BINDING = 'urn:taxii.mitre.org:message:xml:1.1';
export const HTTP_BINDING = 'urn:taxii.mitre.org:protocol:http:1.0';
export const HTTPS_BINDING = 'urn:taxii.mitre.org:protocol:https:1.0';
export const TAXII_10_NAMESPACE = 'http://taxii.mitre.org/messages/taxii_xml_binding-1';

/** TAXII 1.1.1 is 1.1 under other names, so requests may use those too, or no namespace at all. */
export const READABLE_BINDINGS = [MESSAGE_BINDING, 'urn:oasis:cti:taxii:xml:1.1.1'];
export const READABLE_NAMESPACES = [
  NAMESPACE,
  'http://docs.oasis-open.org/cti/ns/taxii/xml/binding-1.1.1',
  'http://docs.oasis-open.org/cti/ns/taxii/xml-binding-1.1.1',
  '',
];

export function protocolBindingOf(baseUrl: string): string {
  return /^https:/i.test(baseUrl) ? HTTPS_BINDING : HTTP_BINDING;
}

/** Decimal, like OpenTAXII's ids. */
export function newId(): string {
  return crypto.getRandomValues(new BigUint64Array(1)).join('');
}
