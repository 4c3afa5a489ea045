import { compressible } from '../../http/compression.ts';
import { type Heading, isValidId } from './heading.ts';
import { newId, protocolBindingOf } from './identifiers.ts';
import { type Attributes, Markup } from './markup.ts';

/** OpenTAXII's `in_response_to` when it cannot read the message's id. */
const UNKNOWN_ID = '0';

/** A response message, without the attributes that all messages share. */
export interface Reply {
  name: string;
  attributes?: Attributes;
  children?: string[];
  /** More children, fetched only as fast as the client reads. */
  rest?: AsyncIterator<string, void> | undefined;
}

interface Envelope {
  inResponseTo: Heading;
  baseUrl: string;
  /** Called for a failure after the response has begun, when it is too late for a Status_Message. */
  onCutOff(error: unknown): Error;
}

function streamOf(
  head: string,
  rest: AsyncIterator<string, void>,
  tail: string,
  envelope: Envelope,
): ReadableStream {
  const utf8 = new TextEncoder();
  let cancelled = false;
  return new ReadableStream({
    start: (stream) => stream.enqueue(utf8.encode(head)),
    async pull(stream) {
      const next = await rest.next().catch((error) => {
        throw envelope.onCutOff(error);
      });
      if (cancelled) return;
      stream.enqueue(utf8.encode(next.done ? tail : next.value));
      if (next.done) stream.close();
    },
    cancel() {
      cancelled = true;
    },
  });
}

export function toResponse({ name, attributes, children = [], rest }: Reply, envelope: Envelope): Response {
  const { version, id } = envelope.inResponseTo;
  const xml = new Markup(version);
  const common = {
    [`xmlns:${version.prefix}`]: version.namespace,
    message_id: newId(),
    in_response_to: id && isValidId(version, id) ? id : UNKNOWN_ID,
  };
  const head = xml.startTag(name, { ...common, ...attributes }) + children.join('');
  const tail = xml.endTag(name);
  return compressible(rest ? streamOf(head, rest, tail, envelope) : head + tail, {
    headers: {
      'Content-Type': 'application/xml',
      'X-TAXII-Content-Type': version.messageBinding,
      'X-TAXII-Services': version.services,
      'X-TAXII-Protocol': protocolBindingOf(envelope.baseUrl),
    },
  });
}
