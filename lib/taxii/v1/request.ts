import type { Settings } from '../../config/settings.ts';
import { quote, type SizeLimit } from '../../core/refusal.ts';
import { decodeTextLeniently } from '../../formats/text/encoding.ts';
import { unescapeAttribute } from '../../formats/xml/characters.ts';
import { decodeXml } from '../../formats/xml/decode.ts';
import { parseXml } from '../../formats/xml/document.ts';
import type { XmlElement } from '../../formats/xml/element.ts';
import { bodyChunks } from '../../http/body.ts';
import {
  MESSAGE_BINDING,
  NAMESPACE,
  READABLE_BINDINGS,
  READABLE_NAMESPACES,
  TAXII_10_NAMESPACE,
} from './identifiers.ts';
import type { Service } from './services.ts';
import { badMessage, unsupportedMessage } from './status.ts';

/** For every service but an inbox. */
const MAX_REQUEST_BYTES = 1024 * 1024;
/** Where libxml2, and so OpenTAXII, stops without its huge-tree option. */
const MAX_BYTES_WITHOUT_HUGE_TREE = 10_000_000;
/** How much of a refused message is searched for its id. */
const OPENING_BYTES = 16 * 1024;

export function bodyLimitOf(service: Service, { taxii1 }: Settings): SizeLimit {
  if (service.type !== 'inbox') return { bytes: MAX_REQUEST_BYTES };
  return taxii1.xml_parser_supports_huge_tree || taxii1.max_message_bytes <= MAX_BYTES_WITHOUT_HUGE_TREE
    ? { bytes: taxii1.max_message_bytes, setting: 'taxii1.max_message_bytes' }
    : { bytes: MAX_BYTES_WITHOUT_HUGE_TREE, setting: 'taxii1.xml_parser_supports_huge_tree' };
}

/** The headers are optional, but if present they must name a supported binding. */
export function requireReadableBindings({ headers }: Request): void {
  for (const name of ['X-TAXII-Content-Type', 'X-TAXII-Accept']) {
    const value = headers.get(name);
    if (!value) continue;
    const ids = value.toLowerCase().split(/[\s,]+/);
    if (!ids.some((id) => READABLE_BINDINGS.includes(id)))
      throw unsupportedMessage(`${name} is ${quote(value)}, and this server speaks only ${MESSAGE_BINDING}`);
  }
}

export function parseMessage(body: Uint8Array, charset?: string): XmlElement {
  const message = parseXml(decodeXml(body, 'The message', charset), ({ name }) => name === 'Content');
  if (message.namespace === TAXII_10_NAMESPACE)
    throw unsupportedMessage('TAXII 1.0 is not supported; use TAXII 1.1');
  if (!READABLE_NAMESPACES.includes(message.namespace)) {
    throw badMessage(`The message is in the namespace ${quote(message.namespace)}, not ${NAMESPACE}`);
  }
  return message;
}

/** Finds the id of a message without parsing it. */
export function guessMessageId(body: Uint8Array): string | undefined {
  const opening = decodeTextLeniently(body.subarray(0, OPENING_BYTES));
  const id = /\smessage_id\s*=\s*(["'])([^<]+?)\1/.exec(opening)?.[2];
  return id && unescapeAttribute(id);
}

/** Like `guessMessageId`, reading no more of the body than that takes. */
export async function peekMessageId(request: Request, limit: SizeLimit): Promise<string | undefined> {
  const opening = new Uint8Array(OPENING_BYTES);
  let size = 0;
  try {
    for await (const chunk of bodyChunks(request, limit)) {
      const piece = chunk.subarray(0, OPENING_BYTES - size);
      opening.set(piece, size);
      size += piece.length;
      const id = guessMessageId(opening.subarray(0, size));
      if (id || size === OPENING_BYTES) return id;
    }
  } catch {
    // The message is already being refused, with a more useful error than this one.
  }
  return undefined;
}
