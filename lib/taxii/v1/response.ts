import { compressible } from '../../http/compression.ts';
import { MESSAGE_BINDING, NAMESPACE, newId, protocolBindingOf, SERVICES_VERSION } from './identifiers.ts';
import { type Attributes, endTag, startTag } from './markup.ts';

/** A response message, without the attributes that all messages share. */
export interface Reply {
  name: string;
  attributes?: Attributes;
  children?: string[];
  /** More children, fetched only as fast as the client reads. */
  rest?: AsyncIterator<string, void> | undefined;
}

interface Envelope {
  inResponseTo: string;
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
  const common = { 'xmlns:taxii_11': NAMESPACE, message_id: newId(), in_response_to: envelope.inResponseTo };
  const head = startTag(name, { ...common, ...attributes }) + children.join('');
  return compressible(rest ? streamOf(head, rest, endTag(name), envelope) : head + endTag(name), {
    headers: {
      'Content-Type': 'application/xml',
      'X-TAXII-Content-Type': MESSAGE_BINDING,
      'X-TAXII-Services': SERVICES_VERSION,
      'X-TAXII-Protocol': protocolBindingOf(envelope.baseUrl),
    },
  });
}
