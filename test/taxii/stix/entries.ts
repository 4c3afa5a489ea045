import { type EnvelopeEntry, readEnvelope } from '../../../lib/taxii/stix/envelope.ts';

export const UUID = '3f1c9a52-7b0e-4d86-9c41-5a2e8d7f6b10';

export function read(body: string | Uint8Array, allowCustomProperties = true) {
  return readEnvelope(typeof body === 'string' ? new TextEncoder().encode(body) : body, {
    allowCustomProperties,
  });
}

export function stix(type: string, properties: object = {}) {
  return { type, spec_version: '2.1', id: `${type}--${UUID}`, ...properties };
}

export function bodyText(entry: EnvelopeEntry | undefined) {
  if (!entry?.valid) throw new Error(`not a valid entry: ${entry?.reason}`);
  return new TextDecoder('utf-8', { fatal: true }).decode(entry.body);
}

/** The object that an entry stands for. */
export function reassemble(entry: EnvelopeEntry) {
  if (!entry.valid) return entry.reason;
  const stated = entry.specVersionImplied ? {} : { spec_version: entry.specVersion };
  return { id: entry.id, type: entry.type, ...stated, ...JSON.parse(bodyText(entry)) };
}
