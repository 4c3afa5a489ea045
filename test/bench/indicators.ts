import { randomBytes, randomUUID } from 'node:crypto';

export const OBJECT_BYTES = 600;
const ENVELOPE_SIZE = 1000;

function indicator(serial: number) {
  const timestamp = new Date(Date.UTC(2020, 0, 1) + serial * 97_001).toISOString();
  const object = {
    type: 'indicator',
    spec_version: '2.1',
    id: `indicator--${randomUUID()}`,
    created: timestamp,
    modified: timestamp,
    name: `Suspicious host ${serial}`,
    description: '',
    indicator_types: ['malicious-activity'],
    pattern: `[domain-name:value = 'host-${serial}.example.org']`,
    pattern_type: 'stix',
    valid_from: timestamp,
    confidence: serial % 100,
  };
  // Random, so that compression flatters nobody.
  const room = OBJECT_BYTES - JSON.stringify(object).length;
  object.description = randomBytes(room).toString('hex').slice(0, room);
  return object;
}

/** New indicators of exactly `OBJECT_BYTES` each. */
export function indicators(count: number) {
  return Array.from({ length: count }, (_, serial) => indicator(serial));
}

export function inEnvelopes(objects: object[], size = ENVELOPE_SIZE) {
  return Array.from({ length: Math.ceil(objects.length / size) }, (_, at) =>
    Buffer.from(JSON.stringify({ objects: objects.slice(at * size, (at + 1) * size) })),
  );
}
