import { isMarking } from '../formats/json/marking.ts';
import { inBatches, type Reply } from './reply.ts';
import type { Batch, Checkpoint } from './source.ts';

const MAX_HELD_BYTES = 64 * 1024 * 1024;
const MAX_HELD_OBJECTS = 100_000;

export function conditionsOf({ etag, last_modified }: Checkpoint): Record<string, string> {
  if (etag) return { 'If-None-Match': etag };
  return last_modified ? { 'If-Modified-Since': last_modified } : {};
}

function checkpointOf(headers: Headers): Checkpoint {
  const [etag, modified, date] = ['ETag', 'Last-Modified', 'Date'].map((name) => headers.get(name));
  if (etag) return { etag };
  // A second change within the same second would go unnoticed.
  return modified && !(Date.parse(modified) >= Date.parse(date ?? '')) ? { last_modified: modified } : {};
}

/** An object that is stored before its marking is hidden or refused, so those near the start go ahead. */
async function* markingsFirst(groups: AsyncIterable<Uint8Array[]>): AsyncGenerator<Uint8Array[]> {
  let held: Uint8Array[] | undefined = [];
  let bytes = 0;
  for await (const objects of groups) {
    if (!held) {
      yield objects;
      continue;
    }
    for (const object of objects) {
      if (isMarking(object)) yield [object];
      else held.push(object);
      bytes += object.length;
    }
    if (bytes < MAX_HELD_BYTES && held.length < MAX_HELD_OBJECTS) continue;
    yield held;
    held = undefined;
  }
  if (held) yield held;
}

/** A bundle has no place to go on from, so the checkpoint moves only at its end. */
export async function* readBundle(reply: Reply, maxObjects: number): AsyncGenerator<Batch> {
  for await (const objects of inBatches(markingsFirst(reply.objects(maxObjects))))
    yield { objects, checkpoint: {} };
  if (reply.members.get('more') !== true) yield { objects: [], checkpoint: checkpointOf(reply.headers) };
}
