import { quote, type SizeLimit } from '../../core/refusal.ts';
import { decodeTextLeniently } from '../../formats/text/encoding.ts';
import { unescapeAttribute } from '../../formats/xml/characters.ts';
import type { XmlElement } from '../../formats/xml/element.ts';
import { bodyChunks } from '../../http/body.ts';
import { badMessage, unsupportedMessage } from './status.ts';
import {
  MESSAGE_BINDINGS,
  TAXII_10,
  TAXII_11,
  VERSION_OF_BINDING,
  VERSION_OF_NAMESPACE,
  type Version,
} from './versions.ts';

/** What every answer to a message needs to know of it, even a refusal. */
export interface Heading {
  version: Version;
  id: string | undefined;
}

/** How much of a refused message is searched for its heading. */
export const OPENING_BYTES = 16 * 1024;
const CONTENT_TYPE = 'X-TAXII-Content-Type';
const ACCEPT = 'X-TAXII-Accept';

function versionsIn({ headers }: Request, name: string): Version[] {
  const ids =
    headers
      .get(name)
      ?.toLowerCase()
      .split(/[\s,]+/) ?? [];
  return ids.flatMap((id) => VERSION_OF_BINDING.get(id) ?? []);
}

/** The headers are optional, but if present they must name a supported binding. */
export function requireReadableBindings(request: Request): void {
  for (const name of [CONTENT_TYPE, ACCEPT]) {
    const value = request.headers.get(name);
    if (value && versionsIn(request, name).length === 0)
      throw unsupportedMessage(
        `${name} is ${quote(value)}, and this server speaks only ${MESSAGE_BINDINGS.join(' and ')}`,
      );
  }
}

/** The namespace decides, unless the header rules that out. With neither, a message is TAXII 1.1. */
function versionOf(request: Request, namespace: string): Version {
  const stated = versionsIn(request, CONTENT_TYPE);
  const written = VERSION_OF_NAMESPACE.get(namespace) ?? TAXII_11;
  return stated.includes(written) ? written : (stated[0] ?? written);
}

export function headingOf(request: Request, { namespace, attributes }: XmlElement): Heading {
  return { version: versionOf(request, namespace), id: attributes.get('message_id')?.trim() };
}

/** Refuses a message that is not in this version, or that cannot be answered in it. */
export function requireVersion(request: Request, { namespace }: XmlElement, { version, id }: Heading): void {
  if (namespace && VERSION_OF_NAMESPACE.get(namespace) !== version) {
    const cause = request.headers.get(CONTENT_TYPE) ? `, which ${CONTENT_TYPE} calls for` : '';
    throw badMessage(`The message is in the namespace ${quote(namespace)}, not ${version.namespace}${cause}`);
  }
  if (request.headers.get(ACCEPT) && !versionsIn(request, ACCEPT).includes(version))
    throw unsupportedMessage(
      `A ${version.name} message is answered in ${version.messageBinding}, which ${ACCEPT} lacks`,
    );
  if (id && !isValidId(version, id))
    throw badMessage(`A message_id in ${version.name} has only digits, unlike ${quote(id)}`);
}

export function isValidId(version: Version, id: string): boolean {
  return version !== TAXII_10 || /^\d+$/.test(id);
}

/** Finds the heading of a message without parsing it. */
export function guessHeading(request: Request, body: Uint8Array = new Uint8Array()): Heading {
  const opening = decodeTextLeniently(body.subarray(0, OPENING_BYTES));
  const id = /\smessage_id\s*=\s*(["'])([^<]+?)\1/.exec(opening)?.[2];
  // libtaxii declares the namespaces of both versions, so only the root's own prefix counts.
  const [root = '', prefix] = /<(?:([\w.-]+):)?[\w.-]+\s[^<>]*/.exec(opening) ?? [];
  const declarations = [...root.matchAll(/\sxmlns(?::([\w.-]+))?\s*=\s*["']([^"']*)/g)];
  const namespace = declarations.find((declaration) => declaration[1] === prefix)?.[2] ?? '';
  return { version: versionOf(request, namespace), id: id && unescapeAttribute(id) };
}

/** Like `guessHeading`, reading no more of the body than that takes. */
export async function peekHeading(request: Request, limit: SizeLimit): Promise<Heading> {
  const opening = new Uint8Array(OPENING_BYTES);
  let size = 0;
  let heading = guessHeading(request);
  try {
    for await (const chunk of bodyChunks(request, limit)) {
      const piece = chunk.subarray(0, OPENING_BYTES - size);
      opening.set(piece, size);
      size += piece.length;
      heading = guessHeading(request, opening.subarray(0, size));
      if (heading.id || size === OPENING_BYTES) break;
    }
  } catch {
    // The message is already being refused, with a more useful error than this one.
  }
  return heading;
}
