import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { newPlace, restore } from '../backup/stored.ts';
import { createPostgresDatabase } from '../support/databases.ts';
import { hasPostgres } from '../support/own-postgres.ts';
import { useServer } from '../support/server.ts';
import { apiClient, signIn } from '../support/tracker.ts';
import { scanOf, states, workIn } from '../support/triage.ts';

// A backup that 0.1.0 made, with its own answers. It holds an engagement and its retest, with findings of every
// status and result, and files named `theirs.*` that belong to another client. The fixtures never change.
const fixture = (name) => fileURLToPath(new URL(`fixtures/findings/${name}`, import.meta.url));
const recorded = JSON.parse(readFileSync(fixture('answers.json'), 'utf8'));

let database: Awaited<ReturnType<typeof createPostgresDatabase>> | undefined;
afterAll(() => database?.drop());
const server = useServer(async () => {
  if (hasPostgres) database = await createPostgresDatabase(process.env.TEST_DATABASE_URL);
  const place = await newPlace(database?.url);
  await restore(fixture('backup.tar.gz'), place);
  return place;
});
let original: ReturnType<typeof workIn>;
let retest: typeof original;
let owner: Awaited<ReturnType<typeof signIn>>;
beforeAll(async () => {
  owner = await signIn(server, 'olive');
  [original, retest] = [1, 2].map((id) => workIn(owner, { id }));
});
const titled = async (work, title) => (await work.findings()).find((finding) => finding.title === title);

test('every finding reads as it did, but where status and result disagreed', async () => {
  const agreed = {
    'Result only': { status: 'fixed' },
    'Status only': { retest_result: 'fixed' },
    'Found again': { status: 'open' },
  };
  expect(await original.findings()).toMatchObject(recorded.original);
  expect(await retest.findings()).toMatchObject(
    recorded.retest.map((finding) => ({ ...finding, ...agreed[finding.title] })),
  );
});

test('each location is an occurrence', async () => {
  for (const work of [original, retest])
    for (const finding of await work.findings()) {
      const state = { draft: 'proposed', fixed: 'fixed' }[finding.status] ?? 'confirmed';
      const places = finding.locations.length > 0 ? finding.locations : [finding.affected_asset];
      expect(states(await work.places(finding))).toEqual(places.map((place) => `${place} ${state}`));
    }
});

test('the report is the same, but for its cookies and the hosts in the appendix that are not in scope', async () => {
  const parts = (text) =>
    text.replace(/Report date \d+ \w+ \d+/, '').split(/Appendix: hosts and ports(?= Live hosts)/);
  const [[body, appendix], [bodyBefore, appendixBefore]] = [await original.report(), recorded.report].map(
    parts,
  );
  expect(body).toBe(
    bodyBefore.replace(/(?<=Cookie: )their-session|their-session(?= leaks Request)/g, '••••••••'),
  );
  expect(appendix).toBe(
    appendixBefore.replace(/(198\.51\.100\.9|their\.example) \d+\/tcp(, \d+\/tcp)* (https? )?/g, ''),
  );
});

test('cookies that imports wrote into the reproduction are masked, until a person unmasks it', async () => {
  const printed = async (work) => (await work.report()).match(/Cookie: \S+/g);
  for (const work of [original, retest])
    expect(await printed(work)).toEqual(Array(4).fill('Cookie: ••••••••'));
  const path = `/findings/${(await titled(original, 'Issue')).id}/reproduction/printed`;
  expect((await owner.get(path)).text).toContain('the token •••••••• leaks');
  await owner.patch(path, { unmasked: true });
  expect((await printed(original)).filter((header) => header.endsWith('their-session'))).toHaveLength(1);
  await owner.patch(path, { unmasked: false });
});

test('long evidence that imports wrote into the reproduction prints as an excerpt, until a person edits it', async () => {
  // The fixture's evidence is short, so one piece that still counts as imported is made longer.
  const longer = `reproduction || repeat(e'\\n\\nOutput:\\n\\n~~~\\nonce more\\n~~~', 100)`;
  await server.sql(`
    update tracker_findings set reproduction = ${longer}, imported_reproduction_md5 = md5(${longer})
    where title = 'Plugin 102' and imported_reproduction_md5 = md5(reproduction)`);
  const printed = async (work) => (await work.report()).split('once more').length - 1;
  const finding = await titled(original, 'Plugin 102');
  expect(await owner.get(`/findings/${finding.id}/reproduction/printed`)).toMatchObject({ form: 'excerpt' });
  const again = await owner.post(`${original.path}/retest`, { code: 'AGAIN' });
  for (const work of [original, retest, workIn(owner, again)]) expect(await printed(work)).toBeLessThan(20);
  await original.edit(finding, { reproduction: `Mine\n\n${finding.reproduction}` });
  expect(await printed(original)).toBe(100);
});

test('partly_fixed and accepted_risk outlast an edit', async () => {
  expect(await retest.edit(await titled(retest, 'Partly'), { impact: 'I' })).toMatchObject({
    retest_result: 'partly_fixed',
  });
  expect(await retest.edit(await titled(retest, 'Plugin 102'), { impact: 'I' })).toMatchObject({
    status: 'accepted_risk',
  });
});

test('a key from before must propose', async () => {
  const agent = apiClient(server, { Authorization: `Bearer ${recorded.key}` });
  expect((await agent.send('DELETE', `/findings/${recorded.original[0].id}`)).status).toBe(202);
});

test('what was removed or dismissed stays away from a new import', async () => {
  const result = await original.ingest(scanOf(5, { host: '192.0.2.3' }, { plugin: '101' }));
  expect(result).toMatchObject({ created: { findings: 0 }, occurrences: { created: 0 } });
  expect((await original.waiting()).filter(({ finding_status }) => finding_status !== 'draft')).toEqual([]);
  expect((await original.undo(result)).removed.occurrences).toBe(0);
});

test("another client's files are undone as far as their originals tell", async () => {
  await original.edit(await titled(original, 'Plugin 100'), {
    reproduction: `Mine\n\n${recorded.original[0].reproduction}`,
  });
  const theirs = await original.list('imports?q=theirs&sort=id');
  expect(theirs).toHaveLength(5);
  for (const { id } of theirs)
    expect((await original.undo({ import_id: id })).notes).toEqual([expect.stringContaining('That leaves')]);

  for (const work of [original, retest])
    expect(
      (await work.everything()).match(/.{0,200}(their-session|their\.example|198\.51\.100\.9)/)?.[0],
    ).toBeUndefined();
  expect(await titled(original, 'Plugin 200')).toBeUndefined();
  expect(await titled(original, 'Plugin 201')).toMatchObject({
    impact: 'My words',
    reproduction: 'My steps',
  });
  expect(await titled(original, 'Plugin 100')).toMatchObject({
    locations: ['192.0.2.1:443/tcp', '192.0.2.2:443/tcp', 'by hand'],
    reproduction: expect.stringMatching(
      /^Mine\n\n192.0.2.1:443\/tcp\n\nOutput:\n\n```\nseen on 192.0.2.1\n```/,
    ),
  });
  expect(await original.list('ports?port=22')).toMatchObject([{ host: '192.0.2.1', version: '7' }]);

  for (const { id } of await original.list('imports?sort=id')) await original.undo({ import_id: id });
  for (const name of ['assets', 'ports', 'observations']) expect(await original.list(name)).toEqual([]);
});
