import { concatBytes, utf8ToBytes } from '@noble/hashes/utils.js';
import { Refusal } from '../../core/refusal.ts';
import { createYielder } from '../../core/time-slices.ts';
import { type EnvelopeEntry, readEnvelope } from '../stix/envelope.ts';
import type { ValidationOptions } from '../stix/validation.ts';

const [OPENING, COMMA, CLOSING] = [utf8ToBytes('{"objects":['), utf8ToBytes(','), utf8ToBytes(']}')];

/** An object as the source sent it, and as a post would have read it. */
export interface Fetched {
  bytes: Uint8Array;
  entry: EnvelopeEntry;
}

async function readTogether(objects: Uint8Array[], options: ValidationOptions): Promise<Fetched[]> {
  const list = objects.flatMap((bytes) => [COMMA, bytes]).slice(1);
  const entries = await readEnvelope(concatBytes(OPENING, ...list, CLOSING), options, 'utf-8');
  return entries.map((entry, at) => ({
    bytes: objects[at] as Uint8Array,
    // The object's place in this batch would mean nothing to a reader.
    entry: entry.valid ? entry : { ...entry, reason: entry.reason.replace(/^objects\[\d+\]: /, '') },
  }));
}

function unreadable(bytes: Uint8Array, error: unknown): Fetched {
  if (!(error instanceof Refusal)) throw error;
  const reason = error.message.replace('The request body', 'It');
  return { bytes, entry: { valid: false, id: '', versionText: '', reason } };
}

/** Validates objects as a post does. One that would spoil a whole envelope is invalid by itself. */
export function readEntries(objects: Uint8Array[], options: ValidationOptions): Promise<Fetched[]> {
  return readTogether(objects, options).catch(async () => {
    const fetched: Fetched[] = [];
    const yieldIfDue = createYielder();
    for (const bytes of objects) {
      fetched.push(...(await readTogether([bytes], options).catch((error) => [unreadable(bytes, error)])));
      await yieldIfDue();
    }
    return fetched;
  });
}
