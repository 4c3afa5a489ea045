import { expect } from 'vitest';
import { parseXml } from '../../../lib/formats/xml/document.ts';
import { childNamed, childrenNamed, textOf, type XmlElement } from '../../../lib/formats/xml/element.ts';
import { basic } from '../client.ts';
import { block, message, NAMESPACE, tag } from './messages.ts';

/** Every response so far, for the wide run to check against the official schema. */
export const responses: string[] = [];

function textIn(parent: XmlElement, name: string) {
  const child = childNamed(parent, name, NAMESPACE);
  return child && textOf(child);
}

function readResponse(text: string) {
  const root = parseXml(text, ({ name }) => name === 'Content');
  expect(root.namespace).toBe(NAMESPACE);
  const details: Record<string, string[]> = {};
  for (const detail of childrenNamed(childNamed(root, 'Status_Detail'), 'Detail')) {
    const name = detail.attributes.get('name') as string;
    details[name] = [...(details[name] ?? []), textOf(detail)];
  }
  const blocks = childrenNamed(root, 'Content_Block').map((found) => ({
    content: childNamed(found, 'Content')?.verbatim?.source as string,
    label: textIn(found, 'Timestamp_Label'),
    message: textIn(found, 'Message'),
  }));
  return {
    text,
    name: root.name,
    attributes: Object.fromEntries(root.attributes),
    status: root.attributes.get('status_type'),
    message: textIn(root, 'Message'),
    begin: textIn(root, 'Exclusive_Begin_Timestamp'),
    end: textIn(root, 'Inclusive_End_Timestamp'),
    count: textIn(root, 'Record_Count'),
    details,
    blocks,
    contents: blocks.map(({ content }) => content),
    /** Each child of this name, as its attributes and the text of its own children. */
    records: (name: string) =>
      childrenNamed(root, name).map((record) =>
        Object.fromEntries([
          ...record.attributes,
          ...record.children.flatMap((child) =>
            typeof child === 'string' ? [] : [[child.name, textOf(child)]],
          ),
        ]),
      ),
  };
}

/** Calls a server's TAXII 1 services as one account, or as nobody. */
export function clientOf(server: { url: string }, username?: string, password = 'secret') {
  async function send(path: string, body: BodyInit, headers: Record<string, string> = {}) {
    const response = await fetch(server.url + path, {
      method: 'POST',
      body,
      headers: {
        'Content-Type': 'application/xml',
        ...(username && { Authorization: basic(username, password) }),
        ...headers,
      },
    });
    expect(response.status).toBe(200);
    expect(Object.fromEntries(response.headers)).toMatchObject({
      'content-type': 'application/xml',
      'x-taxii-content-type': 'urn:taxii.mitre.org:message:xml:1.1',
      'x-taxii-services': 'urn:taxii.mitre.org:services:1.1',
      'x-taxii-protocol': expect.stringMatching(/^urn:taxii.mitre.org:protocol:https?:1.0$/),
    });
    const text = await response.text();
    responses.push(text);
    return { ...readResponse(text), headers: response.headers };
  }

  const push = (to: string[], blocks: string[], path = '/inbox') =>
    send(
      path,
      message(
        'Inbox_Message',
        {},
        ...to.map((name) => tag('Destination_Collection_Name', name)),
        blocks.join(''),
      ),
    );

  return {
    send,
    push,
    /** Pushes a block for each content, and expects success. */
    async fill(collection: string, contents: string[], label?: string) {
      const { status, message } = await push(
        [collection],
        contents.map((content) => block(content, { label })),
      );
      expect(status, message).toBe('SUCCESS');
    },
    poll: (collection_name: string, children = '', path = '/poll') =>
      send(path, message('Poll_Request', { collection_name }, children)),
    part: (
      collection_name: string,
      result_id: string,
      result_part_number: number | string,
      path = '/paged',
    ) => send(path, message('Poll_Fulfillment', { collection_name, result_id, result_part_number })),
  };
}

/** Applies a sync file as the administrator of `ADMIN_SQL`. */
export async function sync(server: { url: string }, yaml: string) {
  const response = await fetch(`${server.url}/management/sync`, {
    method: 'POST',
    body: yaml,
    headers: { Authorization: basic('admin', 'admin-pass'), 'Content-Type': 'application/yaml' },
  });
  expect(response.status, await response.text()).toBe(200);
}
