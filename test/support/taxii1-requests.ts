const NAMESPACE = 'http://taxii.mitre.org/messages/taxii_xml_binding-1.1';

/** Sends one TAXII 1.1 message and returns the answer's text. */
export async function sendMessage(
  url: string,
  authorization: string | undefined,
  name: string,
  attributes = '',
  inner = '',
) {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'Content-Type': 'application/xml', ...(authorization && { Authorization: authorization }) },
    body: `<${name} xmlns="${NAMESPACE}" message_id="1" ${attributes}>${inner}</${name}>`,
  });
  return response.text();
}

export function statusTypeOf(xml: string) {
  return /status_type="(\w+)"/.exec(xml)?.[1];
}
