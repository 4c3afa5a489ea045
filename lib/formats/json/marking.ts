/** Larger than any real marking definition. A larger object is not parsed. */
const MAX_MARKING_BYTES = 1024 * 1024;

const utf8 = new TextDecoder();

/** Whether the bytes of a STIX object are those of a marking definition. */
export function isMarking(object: Uint8Array): boolean {
  if (object.length > MAX_MARKING_BYTES) return false;
  const json = utf8.decode(object);
  return json.includes('"marking-definition"') && JSON.parse(json).type === 'marking-definition';
}
