export const HTTP_BINDING = 'urn:taxii.mitre.org:protocol:http:1.0';
export const HTTPS_BINDING = 'urn:taxii.mitre.org:protocol:https:1.0';

export function protocolBindingOf(baseUrl: string): string {
  return /^https:/i.test(baseUrl) ? HTTPS_BINDING : HTTP_BINDING;
}

/** Decimal, like OpenTAXII's ids. */
export function newId(): string {
  return crypto.getRandomValues(new BigUint64Array(1)).join('');
}
