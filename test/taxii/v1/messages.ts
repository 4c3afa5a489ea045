export const NAMESPACE = 'http://taxii.mitre.org/messages/taxii_xml_binding-1.1';
export const NAMESPACE_10 = 'http://taxii.mitre.org/messages/taxii_xml_binding-1';
export const STIX = 'urn:stix.mitre.org:xml:1.2';
export const CSV = 'urn:example.org:csv';

export function tag(name: string, inside = '') {
  return `<t:${name}>${inside}</t:${name}>`;
}

export function message(name: string, attributes: object = {}, ...children: string[]) {
  const written = Object.entries({ 'xmlns:t': NAMESPACE, message_id: 'urn:m:7', ...attributes });
  return `<t:${name} ${written.map(([key, value]) => `${key}="${value}"`).join(' ')}>${children.join('')}</t:${name}>`;
}

export function binding(id: string, subtype?: string) {
  return `<t:Content_Binding binding_id="${id}">${subtype ? `<t:Subtype subtype_id="${subtype}"/>` : ''}</t:Content_Binding>`;
}

export function block(
  content: string,
  { kind = binding(STIX), label = '', note = '' }: Record<string, string | undefined> = {},
) {
  return tag(
    'Content_Block',
    kind +
      tag('Content', content) +
      (label && tag('Timestamp_Label', label)) +
      (note && tag('Message', note)),
  );
}

export const after = (instant = '') => tag('Exclusive_Begin_Timestamp', instant);
export const until = (instant = '') => tag('Inclusive_End_Timestamp', instant);
export const COUNT_ONLY = tag('Poll_Parameters', tag('Response_Type', 'COUNT_ONLY'));
