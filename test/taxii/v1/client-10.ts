import { expect } from 'vitest';
import { parseXml } from '../../../lib/formats/xml/document.ts';
import { childNamed, childrenNamed, textOf, type XmlElement } from '../../../lib/formats/xml/element.ts';
import { basic } from '../client.ts';
import { block, message, NAMESPACE_10, STIX, tag } from './messages.ts';

export const message10 = (name: string, attributes: object = {}, ...children: string[]) =>
  message(name, { 'xmlns:t': NAMESPACE_10, message_id: '7', ...attributes }, ...children);

export const block10 = (content: string, binding = STIX, label = '') =>
  block(content, { kind: tag('Content_Binding', binding), label });

const RESPONSE = 'in_response_to message_id';
const CONTACT = 'Protocol_Binding Address (Message_Binding )+';

/** What the XML binding allows in each element: its attributes in alphabetical order, then its children. */
const SHAPES: Record<string, string> = {
  Status_Message: `${RESPONSE} status_type (Status_Detail )?(Message )?`,
  Discovery_Response: `${RESPONSE} (Service_Instance )*`,
  Service_Instance: `available service_type service_version ${CONTACT}(Content_Binding )*(Message )?`,
  Feed_Information_Response: `${RESPONSE} (Feed )*`,
  Feed: 'available feed_name Description (Content_Binding )+(Polling_Service )+(Subscription_Service )*',
  Polling_Service: CONTACT,
  Subscription_Service: CONTACT,
  Poll_Instance: CONTACT,
  Subscription_Management_Response: `feed_name ${RESPONSE} (Message )?(Subscription )*`,
  Subscription: 'subscription_id (Poll_Instance )*',
  Poll_Response: `feed_name ${RESPONSE} (subscription_id )?(Inclusive_Begin_Timestamp )?Inclusive_End_Timestamp (Content_Block )*`,
  Content_Block: 'Content_Binding Content Timestamp_Label ',
};

function expectShape(element: XmlElement) {
  const children = element.children.filter((child) => typeof child !== 'string');
  const attributes = [...element.attributes.keys()].filter((name) => !name.startsWith('xmlns')).sort();
  const shape = [...attributes, ...children.map(({ name }) => name), ''].join(' ');
  expect(`${element.namespace} ${shape}`).toMatch(
    new RegExp(`^${NAMESPACE_10} ${SHAPES[element.name] ?? ''}$`),
  );
  children.forEach(expectShape);
}

/** Attributes as they are, and the texts of the children as lists. */
function fieldsOf(element: XmlElement) {
  const fields = Object.fromEntries<string | string[]>(element.attributes);
  for (const child of element.children.filter((child) => typeof child !== 'string'))
    fields[child.name] = [...(fields[child.name] ?? []), textOf(child)];
  return fields;
}

/** Calls a server in TAXII 1.0 as one account, or as nobody, and checks the form of each response. */
export function clientOf10(server: { url: string }, username?: string, password = 'secret') {
  async function send(path: string, body: string, headers: Record<string, string> = {}) {
    const response = await fetch(server.url + path, {
      method: 'POST',
      body,
      headers: { ...(username && { Authorization: basic(username, password) }), ...headers },
    });
    expect({ status: response.status, ...Object.fromEntries(response.headers) }).toMatchObject({
      status: 200,
      'content-type': 'application/xml',
      'x-taxii-content-type': 'urn:taxii.mitre.org:message:xml:1.0',
      'x-taxii-services': 'urn:taxii.mitre.org:services:1.0',
      'x-taxii-protocol': 'urn:taxii.mitre.org:protocol:http:1.0',
    });
    const root = parseXml(await response.text(), ({ name }) => name === 'Content');
    expectShape(root);
    const fields = fieldsOf(root);
    expect(`${fields.message_id} ${fields.in_response_to}`).toMatch(/^\d+ \d+$/);
    return {
      fields,
      status: fields.status_type,
      contents: childrenNamed(root, 'Content_Block').map(
        (found) => childNamed(found, 'Content')?.verbatim?.source,
      ),
      records: (name: string) => childrenNamed(root, name).map(fieldsOf),
    };
  }

  return {
    send,
    push: (path: string, ...children: string[]) => send(path, message10('Inbox_Message', {}, ...children)),
    poll: (feed_name: string, children = '', attributes = {}, path = '/poll') =>
      send(path, message10('Poll_Request', { feed_name, ...attributes }, children)),
    manage: (feed_name: string, action: string, attributes = {}, children = '') =>
      send(
        '/manage',
        message10('Subscription_Management_Request', { feed_name, action, ...attributes }, children),
      ),
  };
}
