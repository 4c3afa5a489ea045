import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';

const TIMESTAMP = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;

/** Each takes one harmless difference out of a list of objects. */
const HARMLESS: Record<string, (objects: object[]) => object[]> = {
  'serves objects in another order than they were posted in': (objects) =>
    objects.toSorted((a: { id?: string }, b: { id?: string }) => (a.id < b.id ? -1 : 1)),
  'respells timestamps': (objects) =>
    JSON.parse(JSON.stringify(objects), (_name, value) =>
      typeof value === 'string' && TIMESTAMP.test(value) ? new Date(value).toISOString() : value,
    ),
};

/** With `tolerate`, harmless differences are reported to it rather than thrown. */
export function assertSameObjects(served: object[], posted: object[], tolerate?: (what: string) => void) {
  assert.equal(served.length, posted.length, 'The wrong number of objects was served');
  const agreeWithout = (differences: string[]) => {
    const plain = (objects: object[]) => differences.reduce((list, name) => HARMLESS[name](list), objects);
    return isDeepStrictEqual(plain(served), plain(posted));
  };
  const all = Object.keys(HARMLESS);
  if (tolerate && agreeWithout(all)) {
    for (const name of all) if (!agreeWithout(all.filter((other) => other !== name))) tolerate(name);
    return;
  }
  for (const [at, object] of posted.entries()) assert.deepEqual(served[at], object);
}
