import { strFromU8, unzipSync } from 'fflate';
import { beforeAll, describe, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { expectRefusal, setUpOwner } from '../../support/tracker.ts';
import { newWork, scanOf, states } from '../../support/triage.ts';
import { burp, burpIssue, nucleiLine, zapAlert, zapJson } from '../imports/vulnerability-samples.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const [A, B] = ['192.0.2.1:443/tcp', '192.0.2.2:443/tcp'];
const onB = { host: '192.0.2.2' };

async function imported(status?, ...results) {
  const work = await newWork(owner);
  await work.ingest(scanOf(1, {}, ...results));
  const [draft] = await work.findings();
  return { work, finding: status ? await work.edit(draft, { status }) : draft };
}

test('a scanner gives each place its own evidence, and writes no reproduction', async () => {
  const { work, finding } = await imported(undefined, onB);
  expect(finding).toMatchObject({ locations: [A, B], reproduction: null, waiting: 2 });
  const [{ id }] = await work.list('imports');
  expect((await work.places(finding))[1]).toMatchObject({
    location: B,
    state: 'proposed',
    evidence: 'Output:\n\n```\nseen on 192.0.2.2\n```',
    note: null,
    source: 'nessus',
    import_id: id,
    first_seen: '2024-01-01T10:00:00.000000Z',
    last_seen: '2024-01-01T10:00:00.000000Z',
  });
});

test("nothing that Burp or ZAP says of one place is in the write-up, or in another place's evidence", async () => {
  const work = await newWork(owner);
  const inner = '<issueDetail>token-one</issueDetail><remediationDetail>token-two</remediationDetail>';
  await work.ingest(burp(burpIssue({ inner })));
  const instances = ['a', 'b'].map((page) => ({
    uri: `http://192.0.2.1:8080/${page}`,
    evidence: `token-${page}`,
  }));
  await work.ingest(zapJson(zapAlert({ instances })));
  expect(JSON.stringify(await work.findings())).not.toContain('token-');
  const tokens = (await work.list('occurrences')).map(({ evidence }) => evidence.match(/token-\w+/g));
  expect(tokens).toEqual([['token-one', 'token-two'], ['token-a'], ['token-b']]);
});

test('a rule dismissed on one host comes up for triage on another, and only that is reported', async () => {
  const { work, finding } = await imported('false_positive');
  const { warnings } = await work.ingest(scanOf(2, {}, onB));
  expect(warnings).toEqual([`${finding.ref} was dismissed, and has 1 new place that waits for triage`]);
  const waiting = await work.waiting();
  expect(waiting).toMatchObject([{ location: B, state: 'proposed', finding_status: 'false_positive' }]);

  await work.decide(waiting[0], { state: 'confirmed' });
  expect(await work.read(finding)).toMatchObject({
    status: 'open',
    locations: [B],
    affected_asset: '192.0.2.2',
  });
  expect(await work.deliverables()).toContain('seen on 192.0.2.2');
  expect(await work.deliverables()).not.toContain('192.0.2.1');
});

test('a finding that was accepted and then dismissed opens with its new place alone', async () => {
  const { work, finding } = await imported('open');
  expect((await work.edit(finding, { status: 'false_positive' })).locations).toEqual([A]);
  await work.ingest(scanOf(2, { output: 'other' }, onB));
  const waiting = await work.waiting();
  expect(states(waiting)).toEqual([`${B} proposed`]);
  await work.decide(waiting[0], { state: 'confirmed' });
  expect(states(await work.places(finding))).toEqual([`${A} false_positive`, `${B} confirmed`]);
});

test('opening a dismissed draft takes the dismissal back, unless a new place is the reason', async () => {
  const { work, finding } = await imported('false_positive');
  expect((await work.edit(finding, { status: 'draft' })).locations).toEqual([A]);
  await work.edit(finding, { status: 'false_positive' });
  await work.ingest(scanOf(2, onB));
  expect((await work.edit(finding, { status: 'open' })).locations).toEqual([B]);
});

test("another client's evidence waits for a person, and reaches no report, export or retest", async () => {
  const { work, finding } = await imported('open');
  await work.ingest(
    scanOf(2, { output: 'Banner: their-session' }, { host: '198.51.100.9', output: 'Banner: their-session' }),
  );
  expect(await work.read(finding)).toEqual({ ...finding, waiting: 2 });
  expect(await work.waiting()).toMatchObject([
    {
      location: A,
      state: 'confirmed',
      waiting: 'later_evidence',
      later_evidence: expect.stringContaining('their-session'),
    },
    { location: '198.51.100.9:443/tcp', waiting: 'new_place' },
  ]);
  expect(await work.deliverables()).toContain('seen on 192.0.2.1');
  expect(await work.deliverables()).not.toMatch(/their-session|198\.51\.100\.9/);
  expect(await (await work.retest()).everything()).not.toContain('their-session');
});

describe('later evidence for a confirmed place', () => {
  test.each([
    [{ later_evidence: 'accept' }, 'newer'],
    [{ later_evidence: 'decline' }, 'seen on'],
    [{ state: 'confirmed' }, 'seen on'],
  ])('after %j the evidence is %s, and the same words are not offered again', async (answer, kept) => {
    const { work } = await imported('open');
    await work.ingest(scanOf(2, { output: 'newer' }));
    const place = await work.decide((await work.waiting())[0], answer);
    expect(place).toMatchObject({
      evidence: expect.stringContaining(kept),
      later_evidence: null,
      waiting: null,
    });
    await work.ingest(scanOf(3, { output: 'newer' }));
    expect(await work.waiting()).toEqual([]);
  });

  test('evidence that a person trimmed is printed as trimmed', async () => {
    const { work, finding } = await imported('open');
    const [place] = await work.places(finding);
    await work.decide(place, { evidence: 'Trimmed' });
    expect((await work.decide(place, { later_evidence: 'accept' })).evidence).toBe('Trimmed');
    expect(await work.deliverables()).not.toContain('seen on');
    expect((await work.decide(place, { evidence: '' })).evidence).toBeNull();
    expect((await work.decide(place, { evidence: null })).evidence).toBe(place.evidence);
  });
});

test('accepting a draft confirms its places but those out of scope, and names none of those', async () => {
  const { work, finding } = await imported(undefined, onB);
  await owner.post(`${work.path}/ip-ranges`, { cidr: '192.0.2.0/31', scope: 'out_of_scope' });
  expect(await work.edit(finding, { status: 'open' })).toMatchObject({
    locations: [B],
    affected_asset: '192.0.2.2',
  });
  expect(await work.waiting()).toMatchObject([{ location: A, out_of_scope: true }]);
  expect(await work.deliverables()).not.toContain('192.0.2.1');
});

test('a fixed place waits again when a later scan lists it, but not for an older one', async () => {
  const work = await newWork(owner);
  await work.ingest(scanOf(5, {}));
  const finding = await work.edit((await work.findings())[0], { status: 'fixed' });
  await work.ingest(scanOf(4, {}));
  expect(await work.read(finding)).toMatchObject({ status: 'fixed', waiting: 0 });
  const again = await work.ingest(scanOf(6, {}));
  expect(await work.waiting()).toMatchObject([{ state: 'proposed', waiting: 'found_again' }]);
  expect(await work.read(finding)).toMatchObject({ status: 'open', locations: [A] });
  await work.undo(again);
  expect(await work.read(finding)).toMatchObject({ status: 'fixed', waiting: 0 });
});

test('the status follows the places, and the report prints a fixed one as fixed', async () => {
  const { work, finding } = await imported('accepted_risk', onB);
  const [a, b] = await work.places(finding);
  await work.decide(a, { state: 'fixed', note: 'for the team' });
  expect(await work.read(finding)).toMatchObject({ status: 'accepted_risk', locations: [A, B] });
  expect(await work.report()).toContain(`${B} Open ${A} Fixed`);
  expect(await work.deliverables()).toContain(`${A} (fixed)`);
  expect(await work.deliverables()).not.toContain('for the team');
  await work.decide(b, { state: 'false_positive' });
  expect(await work.read(finding)).toMatchObject({ status: 'fixed', locations: [A] });
  await work.decide(a, { state: 'false_positive' });
  expect((await work.read(finding)).status).toBe('false_positive');
});

test('locations works both ways, and leaves alone what waits', async () => {
  const { work, finding } = await imported('open', onB);
  await work.ingest(scanOf(2, { host: '192.0.2.3' }));
  expect((await work.edit(finding, { locations: ['by hand', B] })).locations).toEqual(['by hand', B]);
  await work.ingest(scanOf(3, {}));
  expect(states(await work.places(finding)).sort()).toEqual([
    `${A} false_positive`,
    `${B} confirmed`,
    '192.0.2.3:443/tcp proposed',
    'by hand confirmed',
  ]);
  expect((await work.edit(finding, { locations: [B, A] })).locations).toEqual([B, A]);
  expect(JSON.stringify(await work.places(finding))).not.toContain('by hand');
});

test('a finding without locations has one place, its affected asset', async () => {
  const work = await newWork(owner);
  const finding = await owner.post(`${work.path}/findings`, { title: 'T', affected_asset: 'example.com' });
  expect(states(await work.places(finding))).toEqual(['example.com confirmed']);
  await work.edit(finding, { locations: ['a'] });
  expect(states(await work.places(finding))).toEqual(['a confirmed']);
  await work.edit(finding, { locations: [], affected_asset: 'example.org' });
  const [place, ...others] = await work.places(finding);
  expect([place.location, others]).toEqual(['example.org', []]);
  await work.decide(place, { state: 'fixed' });
  expect(await work.read(finding)).toMatchObject({ status: 'fixed', locations: [] });
});

test("a deleted finding's places do not return, and another place opens a new draft", async () => {
  const { work, finding } = await imported();
  await owner.delete(`/findings/${finding.id}`);
  await work.ingest(scanOf(2, {}));
  expect(await work.findings()).toEqual([]);
  await work.ingest(scanOf(3, {}, onB));
  expect(await work.findings()).toMatchObject([
    { ref: `${work.code}-002`, locations: [B], affected_asset: '192.0.2.2' },
  ]);
});

test("a name and its address lead to each other's findings, but two names do not", async () => {
  const work = await newWork(owner);
  const at = (name) =>
    nucleiLine(
      { 'template-id': name, 'matched-at': `https://${name}/`, host: name, ip: '192.0.2.1' },
      { name },
    );
  await work.ingest([at('a.example.com'), at('b.example.com')].join('\n'));
  await work.ingest(scanOf(1, {}));
  const [address] = await work.list('assets');
  const titles = async (filter) =>
    (await work.list(`findings?sort=title&${filter}`)).map(({ title }) => title);
  expect(await titles(`asset_id=${address.id}`)).toEqual(['a.example.com', 'b.example.com', 'Plugin 100']);
  expect(await titles('asset=A.example.com')).toEqual(['a.example.com', 'Plugin 100']);
});

test('one call decides many places or findings, all or nothing', async () => {
  const { work } = await imported(undefined, onB, { plugin: '101' });
  const other = await imported();
  const finding_ids = (await work.findings()).map(({ id }) => id);
  const bulk = (body) => owner.send('POST', `${work.path}/findings/bulk`, body);
  await expectRefusal(
    bulk({ finding_ids: [...finding_ids, other.finding.id], status: 'open' }),
    404,
    /not found/,
  );
  await expectRefusal(bulk({ finding_ids, status: 'open', retest_result: 'fixed' }), 400, /carried over/);
  await expectRefusal(bulk({ finding_ids }), 400, /either delete or/);
  expect(await work.waiting()).toHaveLength(3);

  const occurrence_ids = (await work.waiting()).slice(1, 2).map(({ id }) => id);
  await owner.post(`${work.path}/occurrences/bulk`, { occurrence_ids, state: 'false_positive' });
  expect((await bulk({ finding_ids, status: 'open' })).body).toEqual({ updated: 2, proposals: [] });
  expect((await work.findings()).map(({ locations }) => locations)).toEqual([[A], [A]]);
  await bulk({ finding_ids, delete: true });
  expect(await work.list('occurrences')).toEqual([]);
});

test('the overview counts with and without drafts, and what waits', async () => {
  const { work } = await imported('open', { plugin: '101' });
  await work.ingest(scanOf(2, onB));
  expect(await owner.get(`${work.path}/summary`)).toMatchObject({
    severity: { total: 2 },
    severity_without_drafts: { total: 1 },
    triage: { drafts: 1, occurrences: 1, proposals: 0 },
  });
  expect((await owner.get(`${work.path}/severity?drafts=false`)).total).toBe(1);
});

test('a decision that names what was read is refused once an import has brought other evidence', async () => {
  const { work, finding } = await imported();
  const path = `/findings/${finding.id}`;
  const etag = (await owner.send('GET', path)).headers.get('ETag');
  const [place] = await work.places(finding);
  const decisions = [
    ['PATCH', path, { status: 'open' }, { 'If-Match': etag }],
    ['PATCH', `${path}/occurrences/${place.id}`, { state: 'confirmed' }, { 'If-Match': place.etag }],
    [
      'POST',
      `${work.path}/findings/bulk`,
      { finding_ids: [finding.id], status: 'open', seen: { [finding.id]: finding.updated_at } },
    ],
    [
      'POST',
      `${work.path}/occurrences/bulk`,
      { occurrence_ids: [place.id], state: 'confirmed', seen: { [place.id]: place.etag } },
    ],
  ];
  await work.ingest(scanOf(2, { output: 'swapped' }));
  for (const decision of decisions)
    await expectRefusal(owner.send(...decision), 412, /has changed since it was read/);
  const seen = { [finding.id]: (await work.read(finding)).updated_at };
  expect(
    (await owner.post(`${work.path}/findings/bulk`, { finding_ids: [finding.id], status: 'open', seen }))
      .updated,
  ).toBe(1);
});

test.each(['draft', 'false_positive'])(
  "the export names no host of a scanner's finding left as %s, unless its status is asked for",
  async (status) => {
    const { work, finding } = await imported(status);
    expect(await work.deliverables()).not.toContain('192.0.2.1');
    const { bytes } = await owner.send('GET', `${work.path}/findings.xlsx?status=${finding.status}`);
    expect(
      Object.values(unzipSync(bytes))
        .map((part) => strFromU8(part))
        .join(),
    ).toContain('192.0.2.1');
  },
);
