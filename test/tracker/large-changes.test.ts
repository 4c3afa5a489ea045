// Each change here spans several batches of rows, so that a fault at a batch's edge shows.
import { beforeAll, expect, test } from 'vitest';
import { COSTLY_ROWS_PER_BATCH, inBatchesOfText, ROWS_PER_BATCH } from '../../lib/db/batches.ts';
import { useServer } from '../support/server.ts';
import { setUpOwner } from '../support/tracker.ts';
import { newWork } from '../support/triage.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const PLACES = ROWS_PER_BATCH + 1;
const urls = (count: number, from = 0) =>
  Array.from({ length: count }, (_, n) => `https://h${(from + n) % 3}.example.com/${from + n}`);
const nuclei = (rule: string, location: string, info = {}) =>
  JSON.stringify({
    'template-id': rule,
    info: { name: rule, severity: 'low', ...info },
    type: 'http',
    'matched-at': location,
    'extracted-results': [`seen by ${rule}`],
  });
const total = async (path: string) => (await owner.get(path)).total;
const latestRevision = async ({ id }) => (await owner.get(`/findings/${id}/revisions?page_size=1`)).items[0];

test('a batch of text ends at its count or its length, and holds at least one item', () => {
  const batches = inBatchesOfText([1, 1, 1, 5_000_000, 600_000, 600_000, 1], (length) => length, 3);
  expect([...batches]).toEqual([[1, 1, 1], [5_000_000], [600_000, 600_000], [1]]);
});

test('many locations are accepted without the excluded ones, replaced and restored in their order', async () => {
  const work = await newWork(owner);
  await owner.post(`${work.path}/assets/scope`, { value: 'h2.example.com', scope: 'out_of_scope' });
  const typed = urls(PLACES);
  const draft = await owner.post(`${work.path}/findings`, {
    title: 'Many',
    status: 'draft',
    locations: typed,
  });
  expect(draft.locations).toEqual(typed);
  const allowed = typed.filter((url) => !url.includes('//h2.'));
  expect(await work.edit(draft, { status: 'open' })).toMatchObject({
    locations: allowed,
    waiting: PLACES - allowed.length,
  });

  const replaced = urls(PLACES, 500).reverse();
  expect((await work.edit(draft, { locations: replaced })).locations).toEqual(replaced);
  const { id } = await latestRevision(draft);
  expect((await owner.post(`/findings/${draft.id}/revisions/${id}/restore`)).locations).toEqual(allowed);
});

test('many scanned places are merged, split off, retested and undone', async () => {
  const work = await newWork(owner);
  const [ours, theirs] = [urls(1100), urls(PLACES, 50)];
  const report = [...ours.map((url) => nuclei('a', url)), ...theirs.map((url) => nuclei('b', url))];
  const imported = await work.ingest(report.join('\n'));
  const [target, source] = await work.findings();
  const merge = () => owner.post(`/findings/${target.id}/merge`, { from: [source.id] });
  expect((await merge()).locations).toEqual(urls(PLACES + 50));
  await owner.post(`/findings/${source.id}/restore`);
  expect((await work.read(target)).locations).toEqual(ours);
  expect(JSON.stringify(await work.places(target))).not.toContain('seen by b');

  await work.edit(source, { status: 'open' });
  const retest = await work.retest();
  expect(await retest.findings()).toMatchObject([{ locations: theirs, retest_result: 'not_retested' }]);
  expect((await work.undo(imported)).removed).toMatchObject({
    occurrences: ours.length + 2 * PLACES,
    assets: 6,
  });
  for (const each of [work, retest])
    expect((await each.findings()).flatMap(({ locations }) => locations)).toEqual([]);
});

test('many drafts rise with an import, fall back with its undo, follow a field and are destroyed', async () => {
  const work = await newWork(owner);
  const count = COSTLY_ROWS_PER_BATCH + 1;
  const reportOf = (host: string, info: object) =>
    Array.from({ length: count }, (_, n) => nuclei(`rule-${n}`, `https://${host}/`, info)).join('\n');
  await work.ingest(reportOf('first.example.com', { description: 'First' }));
  const wrong = await work.ingest(reportOf('wrong.example.com', { description: 'Wrong', severity: 'high' }));
  expect(wrong.updated.findings).toBe(count);
  expect(await total(`${work.path}/findings?severity=high`)).toBe(count);
  expect((await work.undo(wrong)).restored.findings).toBe(count);
  const drafts = await work.findings();
  const rebuilt = { severity: 'low', description: 'First', locations: ['https://first.example.com/'] };
  expect(drafts).toMatchObject(Array(count).fill(rebuilt));
  expect(await latestRevision(drafts.at(-1))).toMatchObject({
    action: 'undo',
    changes: [{ field: 'severity', before: 'high', after: 'low' }],
  });

  const field = await owner.post('/org/fields', { applies_to: 'finding', label: 'Zone', choices: ['old'] });
  await server.sql(`update tracker_findings set fields = '{"zone": "old"}' where pentest_id = ${work.id}`);
  await owner.patch(`/org/fields/${field.id}`, { choices: ['new'], replace: { old: 'new' } });
  expect((await work.findings()).map(({ fields }) => fields.zone)).toEqual(Array(count).fill('new'));

  const others = (await total('/findings')) - count;
  await owner.patch(work.path, { status: 'archived' });
  await owner.delete(work.path);
  expect(await total('/findings')).toBe(others);
});
