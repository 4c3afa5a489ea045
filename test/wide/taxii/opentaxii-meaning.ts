import { parse, type TNode } from 'txml';

export interface Sent {
  method: string;
  path: string;
  headers: Record<string, string>;
  body?: string;
}

export interface Answer {
  status: number;
  headers: Record<string, string>;
  body: string;
}

/** What a client learns from an answer, without its spelling. */
// biome-ignore lint/suspicious/noExplicitAny: the shape is that of whichever message was sent
export type Meaning = Record<string, any>;

const HEADERS = /^(content-type|x-taxii-.*)$/;
const CHARACTERS = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

function unescapeXml(text: string): string {
  return text.replace(/&(?:#(x?\w+)|(\w+));/g, (_, code, name) =>
    code ? String.fromCodePoint(Number(`0${code}`)) : CHARACTERS[name],
  );
}

/** One spelling for each UTC instant, down to the microsecond. */
export function instant(text: string): string {
  return text.replace(
    /^(\d{4}-\d\d-\d\dT[\d:]{8})(?:\.(\d+))?(?:Z|\+00:00)$/,
    (_, seconds, fraction = '') => `${seconds}.${fraction.padEnd(6, '0')}Z`,
  );
}

/** Attributes become properties and children become lists, by local name. Content stays as it was sent. */
function elementMeaning(node: TNode, contents: string[]): Meaning | string {
  if (/(^|:)Content$/.test(node.tagName)) return contents.shift() ?? '';
  const meaning: Meaning = {};
  for (const [name, value] of Object.entries(node.attributes)) {
    if (!name.startsWith('xmlns')) meaning[name] = unescapeXml(value ?? '');
  }
  for (const child of node.children) {
    if (typeof child === 'string') meaning.text = instant(unescapeXml(child.trim()));
    else {
      const name = child.tagName.replace(/.*:/, '');
      meaning[name] = [...(meaning[name] ?? []), elementMeaning(child, contents)];
    }
  }
  return Object.keys(meaning).join() === 'text' ? meaning.text : meaning;
}

export function messageMeaning(xml: string): Meaning {
  const contents: string[] = [];
  const emptied = xml.replace(/<((?:\w+:)?Content)>(.*?)<\/\1>/gs, (_, tag, content) => {
    contents.push(content.trim().startsWith('<') ? content.trim() : unescapeXml(content));
    return `<${tag}/>`;
  });
  const [root] = parse(emptied.replace(/^<\?.*?\?>/, '')) as [TNode];
  const [name, prefix] = root.tagName.split(':').reverse();
  const { message_id, ...fields } = elementMeaning(root, contents) as Meaning;
  // The wording of a status is for people.
  if (name === 'Status_Message') delete fields.Message;
  const namespace = root.attributes[prefix ? `xmlns:${prefix}` : 'xmlns'];
  return { name, namespace, has_id: Boolean(message_id), ...fields };
}

/** Long integers are kept as text, so that rounding shows. */
function jsonMeaning(text: string): Meaning {
  return JSON.parse(
    text.replace(/"(?:[^"\\]|\\.)*"|(?<![\d.])(\d{16,})/g, (all, long) => (long ? `"${long}n"` : all)),
  );
}

/** Leaves out what differs on every run, and the indentation and declarations that OpenTAXII adds. */
function steady(body: Meaning, status: number): Meaning {
  if (body.token) {
    // OpenTAXII ignores `seal`, by which a new password ends our tokens.
    const { seal, ...claims } = JSON.parse(Buffer.from(body.token.split('.')[1], 'base64url').toString());
    body.token = { ...claims, exp: 'set' };
  }
  if (body.next) body.next = 'set';
  if (status === 202)
    Object.assign(body, { id: body.id?.length, request_timestamp: body.request_timestamp?.length });
  if (body.result_id && body.result_part_number === '1') body.result_id = 'set';
  for (const success of body.successes ?? []) success.version = instant(success.version);
  for (const block of body.Content_Block ?? []) {
    block.Content = block.Content[0]
      .replace(/ xmlns:(taxii|taxii_11|tdq)="[^"]*"/g, '')
      .replace(/>\s+</g, '><');
  }
  return body;
}

export function meaningOf({ status, headers, body }: Answer): Meaning {
  // An error's wording is for people.
  if (status >= 400) return { status };
  const kept = Object.entries(headers)
    .map(([name, value]) => [name.toLowerCase(), value.replace(/; ?charset=utf-8/i, '')])
    .filter(([name]) => HEADERS.test(name) && (body || name !== 'content-type'));
  const content = body.startsWith('<') ? messageMeaning(body) : jsonMeaning(body || '{}');
  return { status, headers: Object.fromEntries(kept), body: steady(content, status) };
}
