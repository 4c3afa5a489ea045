import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findingStatuses, occurrenceStates, retestResults } from '../../../lib/tracker/vocabularies.ts';
import { useServer } from '../../support/server.ts';
import { setUpOwner } from '../../support/tracker.ts';
import { newWork, scanOf } from '../../support/triage.ts';

const server = useServer();

const pick = fc.nat(20);
const one = (...values) => fc.constantFrom(...values);
const result = fc.record({ port: one(80, 81, 82), plugin: one('1', '2') });
const locations = fc.shuffledSubarray(['192.0.2.1:80/tcp', '192.0.2.1:81/tcp', 'by hand']);
const findingChanges = fc.record(
  { status: one(...findingStatuses), retest_result: one(...retestResults), locations },
  { requiredKeys: [] },
);
const placeChanges = fc.oneof(
  fc.record({ state: one(...occurrenceStates) }),
  fc.record({ retest_result: one(...retestResults) }),
  fc.record({ later_evidence: one('accept', 'decline') }),
);
const step = fc.oneof(
  { weight: 3, arbitrary: fc.tuple(one('ingest'), fc.array(result, { minLength: 1, maxLength: 4 })) },
  { weight: 4, arbitrary: fc.tuple(one('edit'), pick, findingChanges) },
  { weight: 4, arbitrary: fc.tuple(one('decide'), pick, placeChanges) },
  {
    weight: 5,
    arbitrary: fc.tuple(
      one('create', 'merge', 'delete', 'bringBack', 'restore', 'undo', 'retest'),
      pick,
      pick,
    ),
  },
);

function expectConsistent(finding, places) {
  const held = places.filter(
    ({ state, waiting }) => state === 'confirmed' || state === 'fixed' || waiting === 'found_again',
  );
  const listed = places.filter(
    (place) => held.includes(place) || (finding.status === 'draft' && place.state === 'proposed'),
  );
  if (finding.locations.length > 0) expect(listed.map(({ location }) => location)).toEqual(finding.locations);
  else expect(listed.length).toBeLessThan(2);
  if (finding.status === 'draft' || finding.status === 'false_positive' || held.length === 0) return;
  expect(finding.status === 'fixed').toBe(held.every(({ state }) => state === 'fixed'));
  if (finding.retest_result) expect(finding.retest_result === 'fixed').toBe(finding.status === 'fixed');
}

test('in any order of work, standings agree, the report prints only held evidence, and undone evidence is gone', async () => {
  const owner = await setUpOwner(server);
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 25, maxLength: 40 }),
    fc.context(),
    async (steps, context) => {
      let work = await newWork(owner);
      const [imports, undone] = [[], []];
      const at = (items, index) => items[index % items.length] ?? { id: 0, finding_id: 0 };
      const live = async (index) => `/findings/${at(await work.findings(), index).id}`;
      const requests = {
        async ingest(results) {
          const day = imports.length + 1;
          const reply = await work.ingest(
            scanOf(day, ...results.map((each) => ({ ...each, output: `mark-${day}.` }))),
          );
          imports.push({ id: reply.import_id, path: work.path, mark: `mark-${day}.` });
        },
        edit: async (index, changes) => ['PATCH', await live(index), { ...changes }],
        async decide(index, changes) {
          const { id, finding_id } = at(await work.list('occurrences'), index);
          return ['PATCH', `/findings/${finding_id}/occurrences/${id}`, { ...changes }];
        },
        create: (index) => [
          'POST',
          `${work.path}/findings`,
          { title: 'T', affected_asset: at(['', 'by hand', 'example.com'], index) },
        ],
        merge: async (index, other) => [
          'POST',
          `${await live(index)}/merge`,
          { from: [at(await work.findings(), other).id] },
        ],
        delete: async (index) => ['DELETE', await live(index)],
        bringBack: async (index) => [
          'POST',
          `/findings/${at(await work.list('findings?deleted=true'), index).id}/restore`,
        ],
        async restore(index, other) {
          const finding = at(await work.findings(), index);
          if (finding.id)
            return [
              'POST',
              `/findings/${finding.id}/revisions/${at(await work.revisions(finding), other).id}/restore`,
            ];
        },
        undo(index) {
          const { id, path, mark } = at(imports, index);
          if (!id) return;
          undone.push(mark);
          return ['DELETE', `${path}/imports/${id}`];
        },
        async retest() {
          work = await work.retest();
        },
      };

      for (const [name, ...given] of steps) {
        const request = await requests[name](...given);
        const { status = 200 } = request ? await owner.send(...request) : {};
        if (status !== 404) context.log(`${JSON.stringify(request ?? [name, given])} ${status}`);
        expect(status, server.output().slice(-1500)).toBeLessThan(500);
        const places = await work.list('occurrences');
        for (const finding of await work.findings())
          expectConsistent(
            finding,
            places.filter(({ finding_id }) => finding_id === finding.id),
          );
      }
      const marks = (text) => [...new Set(text.match(/mark-\d+\./g))].sort();
      const delivered = (await work.list('occurrences?finding_status=open,fixed,accepted_risk')).filter(
        ({ state, waiting }) => state !== 'false_positive' && waiting !== 'new_place',
      );
      expect(marks(await work.report())).toEqual(marks(delivered.map(({ evidence }) => evidence).join()));
      expect(marks(await work.everything()).filter((mark) => undone.includes(mark))).toEqual([]);
    },
  );
  await fc.assert(property, {
    seed: 13,
    numRuns: Number(process.env.MUTATION_ROUNDS ?? 1) * 6,
    endOnFailure: true,
    includeErrorInReport: true,
  });
});
