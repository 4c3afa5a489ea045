/** Larger than any real marking definition. A larger object is not parsed. */
const MAX_MARKING_BYTES = 1024 * 1024;

const utf8 = new TextDecoder();

export interface Bundle {
  name: string;
  /** Its objects, from the start. */
  read(): AsyncIterable<Uint8Array[]>;
  /** The indexes of its marking definitions. A bundle that has any is read twice. */
  markings: ReadonlySet<number>;
}

function isMarking(object: Uint8Array): boolean {
  if (object.length > MAX_MARKING_BYTES) return false;
  const json = utf8.decode(object);
  return json.includes('"marking-definition"') && JSON.parse(json).type === 'marking-definition';
}

/** Reads a bundle through, to count its objects and to find its marking definitions. */
export async function surveyBundle(
  name: string,
  read: Bundle['read'],
  onProgress?: (count: number) => void,
): Promise<Bundle & { count: number }> {
  const markings = new Set<number>();
  let count = 0;
  for await (const objects of read()) {
    for (const object of objects) {
      if (isMarking(object)) markings.add(count);
      count++;
    }
    onProgress?.(count);
  }
  return { name, read, markings, count };
}
