import fc from 'fast-check';
import { expect } from 'vitest';
import { contentsOf, newWork } from './triage.ts';

/** Any sequence of the reports, with some undone at any later point, equals importing only the others. */
export async function expectUndoEqualsLeavingOut(owner, reports: Record<string, unknown>, options: object) {
  const step = fc.record({
    name: fc.constantFrom(...Object.keys(reports)),
    undoAfter: fc.option(fc.nat(8), { freq: 2 }),
  });
  const sequences = fc.uniqueArray(step, {
    selector: ({ name }) => name,
    minLength: 2,
    maxLength: 12,
    size: 'max',
  });
  const since = new Date().toISOString();
  const start = async () => {
    const work = await newWork(owner);
    await owner.post(`${work.path}/ip-ranges`, { cidr: '0.0.0.0/1', scope: 'in_scope' });
    await owner.post(`${work.path}/ip-ranges`, { cidr: '128.0.0.0/1', scope: 'in_scope' });
    return work;
  };

  await fc.assert(
    fc.asyncProperty(sequences, async (steps) => {
      const [undone, plain] = [await start(), await start()];
      const events = steps.flatMap(({ name, undoAfter }, at) => [
        { name, at, undoes: false },
        ...(undoAfter === null ? [] : [{ name, at: at + undoAfter + 0.5, undoes: true }]),
      ]);
      const imports = {};
      for (const { name, undoes } of events.sort((a, b) => a.at - b.at)) {
        if (undoes) expect((await undone.undo(imports[name])).kept).toEqual([]);
        else imports[name] = await undone.ingest(reports[name]);
      }
      for (const { name, undoAfter } of steps) if (undoAfter === null) await plain.ingest(reports[name]);
      expect(await contentsOf(owner, undone, since)).toEqual(await contentsOf(owner, plain, since));
    }),
    { includeErrorInReport: true, ...options },
  );
}
