import { Refusal } from '../../core/refusal.ts';
import { createYielder } from '../../core/time-slices.ts';
import { joinObjects } from '../../formats/json/bundle-reader.ts';
import { type EnvelopeEntry, readEnvelope } from '../stix/envelope.ts';
import { describeInvalid, type ValidationOptions } from '../stix/validation.ts';

/** An object as the source sent it, and as a post would have read it. */
export interface Fetched {
  bytes: Uint8Array;
  entry: EnvelopeEntry;
}

async function readTogether(objects: Uint8Array[], options: ValidationOptions): Promise<Fetched[]> {
  const entries = await readEnvelope(joinObjects('{"objects":[', objects, ',', ']}'), options, 'utf-8');
  return entries.map((entry, at) => ({
    bytes: objects[at] as Uint8Array,
    // The object's place in this batch would mean nothing to a reader.
    entry: entry.valid ? entry : { ...entry, reason: entry.reason.replace(/^objects\[\d+\]: /, '') },
  }));
}

function unreadable(bytes: Uint8Array, error: unknown): Fetched {
  if (!(error instanceof Refusal)) throw error;
  const reason = error.message.replace('The request body', 'it').replace(/ \(line .*\)$/, '');
  const identity = describeInvalid(JSON.parse(new TextDecoder().decode(bytes)));
  return { bytes, entry: { valid: false, ...identity, reason } };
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
