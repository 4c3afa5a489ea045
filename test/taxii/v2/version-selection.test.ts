import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stix, useExchange } from '../client.ts';

const { server, admin, newCollection } = useExchange();

interface Row {
  id: string;
  version: string;
  spec: string;
}

const ids = ['malware', 'tool'].map((type) => `${type}--00000000-0000-4000-8000-000000000001`);
const versions = [1, 2, 3, 4].map((year) => `202${year}-01-01T00:00:00.000000Z`);
const typeOf = (id: string) => id.split('--')[0];

const anyId = fc.constantFrom(...ids);
const anySpec = fc.constantFrom('2.1', '2.0');
const anyRow = fc.record({ id: anyId, version: fc.constantFrom(...versions), spec: anySpec });
const anyMatch = fc.record({
  version: fc.constantFrom('last', 'first', 'first,last', 'all', versions[1], `last,${versions[0]}`),
  spec: fc.constantFrom('2.1', '2.0', '2.0,2.1', undefined),
});
// On the embedded database, each write by another program would restart the server.
const insertWeight = process.env.TEST_DATABASE_URL ? 1 : 0;
const anyStep = fc.oneof(
  { weight: 2, arbitrary: fc.record({ post: fc.array(anyRow, { minLength: 1, maxLength: 3 }) }) },
  { weight: insertWeight, arbitrary: fc.record({ insert: anyRow }) },
  fc.record({ remove: anyId, version: fc.constantFrom('all', 'first', 'last', ...versions) }),
);

/** The rule as the manual states it, over rows in order of arrival. */
function select(rows: Row[], { version, spec }: { version: string; spec?: string }) {
  const wanted = version.split(',');
  return rows.filter((row) => {
    const own = rows.filter(({ id }) => id === row.id);
    const specs = spec?.split(',') ?? [own.some((other) => other.spec === '2.1') ? '2.1' : '2.0'];
    const rivals = own.filter((other) => specs.includes(other.spec));
    return (
      rivals.includes(row) &&
      (wanted.includes('all') ||
        wanted.includes(row.version) ||
        (wanted.includes('first') && rivals.every((other) => other.version >= row.version)) ||
        (wanted.includes('last') && rivals.every((other) => other.version <= row.version)))
    );
  });
}

function withRow(rows: Row[], row: Row) {
  return rows.some(({ id, version }) => id === row.id && version === row.version) ? rows : [...rows, row];
}

function objectOf({ id, version, spec }: Row) {
  return stix(typeOf(id), { id, modified: version, spec_version: spec, labels: ['x'], is_family: false });
}

function insertAsAnotherProgram(collectionId: string, { id, version, spec }: Row) {
  return server.sql(`
    insert into opentaxii_stixobject (pk, id, collection_id, type, spec_version, date_added, version, serialized_data)
    values ('${crypto.randomUUID()}', '${id}', '${collectionId}', '${typeOf(id)}', '${spec}',
      clock_timestamp() at time zone 'utc', '${version}', '{"modified": "${version}"}')`);
}

test('versions are chosen as a plain model chooses them, whatever arrived or left before', async () => {
  const anyFilter = fc.constantFrom('', '&match[type]=tool,malware', `&match[id]=${ids}`);
  const anyHistory = fc.array(fc.tuple(anyStep, anyMatch, anyFilter), { minLength: 6, maxLength: 10 });
  const property = fc.asyncProperty(anyHistory, async (history) => {
    const collection = await newCollection();
    let rows: Row[] = [];
    for (const [step, match, filter] of history) {
      if ('post' in step) {
        // A version that is stored in the other specification version fails, and changes nothing.
        expect((await admin.add(collection.path, step.post.map(objectOf))).status).toBe(202);
        rows = step.post.reduce(withRow, rows);
      } else if ('insert' in step) {
        const grown = withRow(rows, step.insert);
        if (grown !== rows) await insertAsAnotherProgram(collection.id, step.insert);
        rows = grown;
      } else {
        const chosen = { version: step.version, spec: '2.0,2.1' };
        const gone = select(rows, chosen).filter(({ id }) => id === step.remove);
        const query = `match[version]=${chosen.version}&match[spec_version]=${chosen.spec}`;
        const { status } = await admin.delete(`${collection.path}/objects/${step.remove}/?${query}`);
        expect(status).toBe(gone.length > 0 ? 200 : 404);
        rows = rows.filter((row) => !gone.includes(row));
      }
      for (const asked of [match, { version: 'last', spec: undefined }]) {
        const query = `match[version]=${asked.version}${asked.spec ? `&match[spec_version]=${asked.spec}` : ''}`;
        const served = await admin.walk(`${collection.path}/objects/?limit=2&${query}${filter}`);
        expect(
          served.map((object) => `${object.id} ${object.modified} ${object.spec_version}`).sort(),
        ).toEqual(
          select(rows, asked)
            .map(({ id, version, spec }) => `${id} ${version} ${spec}`)
            .sort(),
        );
      }
    }
  });
  await fc.assert(property, { seed: 2, numRuns: 20, endOnFailure: true });
}, 60_000);
