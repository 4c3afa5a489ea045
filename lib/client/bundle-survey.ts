import { isMarking } from '../formats/json/marking.ts';

export interface Bundle {
  name: string;
  /** Its objects, from the start. */
  read(): AsyncIterable<Uint8Array[]>;
  /** The indexes of its marking definitions. A bundle that has any is read twice. */
  markings: ReadonlySet<number>;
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
