import { beforeAll, expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import { expectRefusal, keyClient, setUpOwner } from '../../support/tracker.ts';
import { newWork, scanOf, states } from '../../support/triage.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

async function retestOf(...results) {
  const original = await newWork(owner, { name: 'First round' });
  await original.ingest(scanOf(1, {}, ...results));
  for (const draft of await original.findings()) await original.edit(draft, { status: 'open' });
  const retest = await original.retest();
  return { original, retest, copy: (await retest.findings())[0] };
}

const FIXED = { status: 'fixed', retest_result: 'fixed' };
const OPEN = { status: 'open', retest_result: 'not_fixed' };

test.each([
  [[{ retest_result: 'fixed' }], FIXED],
  [[{ status: 'fixed' }], FIXED],
  [[{ status: 'open', retest_result: 'fixed' }], FIXED],
  [[{ retest_result: 'fixed' }, { status: 'open' }], OPEN],
  [[{ retest_result: 'fixed' }, { status: 'open', retest_result: 'fixed' }], OPEN],
  [[{ status: 'fixed' }, { retest_result: 'not_fixed' }], OPEN],
  [[{ retest_result: 'not_fixed' }, { status: 'fixed' }], FIXED],
  [[{ status: 'fixed', retest_result: 'not_fixed' }], OPEN],
  [
    [{ status: 'accepted_risk' }, { retest_result: 'partly_fixed' }],
    { status: 'accepted_risk', retest_result: 'partly_fixed' },
  ],
])('after %j the finding, its place, the diff and the report agree', async (edits, standing) => {
  const { retest, copy } = await retestOf();
  for (const edit of edits) await retest.edit(copy, edit);
  const isFixed = standing === FIXED;
  expect(await retest.read(copy)).toMatchObject(standing);
  expect(await retest.places(copy)).toMatchObject([
    { state: isFixed ? 'fixed' : 'confirmed', retest_result: standing.retest_result },
  ]);
  expect((await owner.get(`${retest.path}/diff`)).counts.findings.gone).toBe(Number(isFixed));
  expect(/Retest result Fixed|Status Fixed/.test(await retest.report())).toBe(isFixed);
});

test('a scan that finds a fixed place again opens the finding, and prints nothing new', async () => {
  const { retest, copy } = await retestOf();
  await retest.edit(copy, { retest_result: 'fixed' });
  await retest.ingest(scanOf(9, { output: 'unseen' }));
  expect(await retest.read(copy)).toMatchObject(OPEN);
  expect(await retest.report()).toMatch(/Still open \S+ Plugin 100/);
  expect(await retest.deliverables()).not.toContain('unseen');
  await retest.decide((await retest.waiting())[0], { state: 'fixed' });
  expect(await retest.read(copy)).toMatchObject({ ...FIXED, waiting: 0 });
});

test('a scan that lists a place without a result has it wait for one', async () => {
  const { retest, copy } = await retestOf();
  await retest.ingest(scanOf(9, {}));
  const [place] = await retest.waiting();
  expect(place).toMatchObject({ waiting: 'still_there', retest_result: 'not_retested' });
  await retest.ingest(scanOf(10, { output: 'newer' }));
  expect(await retest.decide(place, { state: 'confirmed', later_evidence: 'accept' })).toMatchObject({
    evidence: expect.stringContaining('newer'),
  });
  expect(await retest.read(copy)).toMatchObject({ ...OPEN, waiting: 0 });
});

test('each place has its result and note; the report lists what is open first and charts what remains', async () => {
  const { retest, copy } = await retestOf({ port: 80 }, { plugin: '2' }, { plugin: '3', severity: 1 });
  const [first, second] = await retest.places(copy);
  const [, gone, open] = await retest.findings();
  await expectRefusal(
    owner.send('PATCH', `/findings/${copy.id}/occurrences/${first.id}`, {
      state: 'fixed',
      retest_result: 'not_fixed',
    }),
    400,
    /contradicts/,
  );
  await retest.decide(first, { retest_result: 'fixed', note: 'Patched in May' });
  await retest.decide(second, { retest_result: 'not_fixed' });
  await retest.edit(copy, { retest_result: 'partly_fixed' });
  await retest.edit(gone, { status: 'fixed' });
  await retest.edit(open, { retest_result: 'not_fixed' });
  const report = await retest.report();
  expect(report).toContain('192.0.2.1:80/tcp Not fixed 192.0.2.1:443/tcp Fixed Patched in May');
  expect(report).toMatch(
    /Still open \S+ Plugin 3 Low Partly fixed \S+ Plugin 100 Critical Gone \S+ Plugin 2/,
  );
  expect(report).toContain('Critical 1 High 0 Medium 0 Low 1');

  const next = await retest.retest();
  expect(await next.findings()).toMatchObject([
    { locations: ['192.0.2.1:80/tcp'], retest_result: 'not_retested' },
    { title: 'Plugin 3' },
  ]);
});

test('a closed port proposes fixed with its proof, which is printed once accepted and goes with its scan', async () => {
  const { retest, copy } = await retestOf({ port: 80 });
  const scan = await retest.ingest(
    nmapReport(nmapHost({ time: 1710000000, ports: [nmapPort(443, 'closed'), nmapPort(80)] })),
  );
  const proof = 'A scan on 9 March 2024 found port 443/tcp of 192.0.2.1 closed.';
  const waiting = await retest.waiting();
  expect(waiting).toMatchObject([{ location: '192.0.2.1:443/tcp', waiting: 'port_closed', proof }]);
  expect((await retest.read(copy)).retest_result).toBe('not_retested');
  expect(await retest.report()).not.toContain(proof);

  await retest.decide(waiting[0], { state: 'fixed' });
  expect(await retest.report()).toContain(`Fixed ${proof}`);
  await retest.undo(scan);
  expect(await retest.everything()).not.toContain('A scan on');
});

test('a place that was dismissed in the original stays dismissed, and is not shown until a scan lists it', async () => {
  const { original } = await retestOf({ host: '192.0.2.2' });
  const [finding] = await original.findings();
  await original.decide((await original.places(finding))[1], { state: 'false_positive' });
  const retest = await original.retest();
  expect(await retest.list('occurrences')).toHaveLength(1);
  await retest.ingest(scanOf(9, { host: '192.0.2.2' }));
  expect(states(await retest.list('occurrences'))).toEqual([
    '192.0.2.1:443/tcp confirmed',
    '192.0.2.2:443/tcp false_positive',
  ]);
});

test("a key for the retest gets its findings' changes, and nothing else of the original", async () => {
  const { original, retest, copy } = await retestOf();
  await owner.post(`${original.path}/findings`, { title: 'Added later' });
  await original.edit((await original.findings())[0], { severity: 'low' });
  await retest.edit(copy, { retest_result: 'fixed' });
  const agent = await keyClient(server, owner, { pentest_id: retest.id });
  const diff = await agent.get(`${retest.path}/diff`);
  expect(diff).toMatchObject({ limited: true, findings: { items: [{ change: 'gone', ref: copy.ref }] } });
  expect(JSON.stringify(diff)).not.toMatch(/First round|Added later|443|"low"/);
});

test("a retest's report names no host outside its scope", async () => {
  const { retest } = await retestOf();
  await owner.post(`${retest.path}/ip-ranges`, { cidr: '192.0.2.0/24', scope: 'in_scope' });
  await retest.ingest(scanOf(9, { host: '198.51.100.9', plugin: '9' }, { port: 22, plugin: '9' }));
  expect(await retest.report()).toContain('New 192.0.2.1 22/tcp');
  expect(await retest.report()).not.toContain('198.51.100.9');
});
