import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePorts } from '../../../lib/tracker/scans/tools/ports.ts';
import * as pieces from '../../../lib/tracker/scans/worker/pieces.ts';
import { AddressSet } from '../../../lib/tracker/values/address-set.ts';
import { parseRange } from '../../../lib/tracker/values/addresses.ts';
import { expectRefusal } from '../../support/tracker.ts';
import { eventually, FOUND, FOUND_SO_FAR, useScanServer } from './scan-server.ts';

const fixture = useScanServer({}, { ownProcess: true });
const EACH = { output: FOUND, findsEach: '192.0.2.1' };
const targetsOf = ({ args }) => args.slice(args.indexOf('--') + 1).join(' ');
const portsOf = ({ args }) => args[args.indexOf('-p') + 1];

/** A scan of a /22 that has completed its first piece, and hangs in its second. */
async function midRange() {
  const engagement = await fixture.engagement();
  await fixture.owner.post(`${engagement.path}/ip-ranges`, { cidr: '10.0.0.0/22', scope: 'in_scope' });
  fixture.tool.behave({ ...EACH, hangsAt: '10.0.1.' });
  const scan = await engagement.launch({ targets: ['10.0.0.0/22'], profile: 'quick' });
  await fixture.started(2);
  const covered = async () => (await fixture.owner.get(`${engagement.path}/scan-coverage`)).ports;
  return { ...engagement, scan, covered };
}

test('a paused range goes on with what is left and in scope, and stays one task and one import', async () => {
  const { owner } = fixture;
  const { path, scan, ports, covered } = await midRange();
  await scan.reaches({ progress: { percent: 25 }, tasks: [{ status: 'running', result: { hosts: 1 } }] });
  expect([await ports(), await covered()]).toEqual([['10.0.0.0:22'], 256]);

  await owner.patch(path, { scans_paused: true });
  await scan.reaches({ tasks: [{ status: 'queued', percent: 25 }] });
  await owner.post(`${path}/ip-ranges`, { cidr: '10.0.3.0/24', scope: 'out_of_scope' });
  fixture.tool.behave(EACH);
  await owner.patch(path, { scans_paused: false });
  const { tasks } = await scan.reaches({
    status: 'completed',
    progress: { done: 1, total: 1, percent: 100 },
  });
  expect(fixture.calls().map(targetsOf)).toEqual([
    '10.0.0.0/24',
    '10.0.1.0/24 10.0.2.0/24',
    '10.0.1.0/25',
    '10.0.1.128/25 10.0.2.0/25',
    '10.0.2.128/25',
  ]);
  expect(await covered()).toBe(768);
  // Of five runs, the interrupted one and a later one report the same host.
  const counts = { hosts: 4, created: { assets: 4, ports: 4 }, warnings: [] };
  expect(tasks).toMatchObject([{ error: null, result: counts, commands: { length: 5 } }]);

  const outputPath = `${scan.path}/tasks/${tasks[0].id}/output`;
  const { bytes } = await owner.send('GET', outputPath);
  const sha256 = createHash('sha256').update(bytes).digest('hex');
  const importPath = `${path}/imports/${tasks[0].import_id}`;
  expect((await owner.get(`${path}/imports`)).items).toMatchObject([
    { ...counts, sha256, size: bytes.length },
  ]);
  expect((await owner.send('GET', `${importPath}/download`)).bytes).toEqual(bytes);
  const other = await fixture.engagement();
  await owner.post(`${other.path}/ingest`, bytes.toString());
  expect(await other.ports()).toEqual(await ports());

  await owner.delete(importPath);
  expect([await ports(), await covered()]).toEqual([[], 0]);
  await expectRefusal(owner.send('GET', outputPath), 404, /no output/);
});

test('the pieces that were done outlive a killed server', async () => {
  const { scan, covered } = await midRange();
  await fixture.server.kill();
  await fixture.server.sql("update tracker_scan_tasks set lease_ends_at = now() where status = 'running'");
  fixture.tool.behave(EACH);
  await fixture.server.restart();
  await scan.reaches({ status: 'completed', tasks: [{ result: { hosts: 3 } }] });
  expect(fixture.calls().map(targetsOf).slice(2)).toEqual(['10.0.1.0/24 10.0.2.0/24', '10.0.3.0/24']);
  expect(await covered()).toBe(1024);
});

test('a cancelled range shows how far it came', async () => {
  const { scan, covered } = await midRange();
  await fixture.owner.post(`${scan.path}/cancel`);
  await scan.reaches({ status: 'cancelled', progress: { done: 0, total: 1, percent: 25 } });
  expect(await covered()).toBe(256);
});

test('one host that outlasts a pause goes on by ports, and is covered with the last of them', async () => {
  const { path, launch, ports } = await fixture.engagement();
  const pause = async () => {
    await fixture.owner.patch(path, { scans_paused: true });
    await scan.reaches('queued');
  };
  fixture.tool.behave({ output: FOUND_SO_FAR, hang: true });
  const scan = await launch({ profile: 'full' });
  await fixture.started();
  await pause();
  fixture.tool.behave({ output: FOUND, hangsAt: '16385-' });
  await fixture.owner.patch(path, { scans_paused: false });
  await fixture.started(3);
  await pause();
  expect(await fixture.owner.get(`${path}/scan-coverage`)).toMatchObject({ ports: 0 });

  fixture.tool.behave({ output: FOUND });
  await fixture.owner.patch(path, { scans_paused: false });
  const { tasks } = await scan.reaches({
    status: 'completed',
    tasks: [{ result: { hosts: 1, warnings: [] } }],
  });
  const completed = fixture.calls().filter((_, index) => index !== 0 && index !== 2);
  expect(completed.map(portsOf)).toEqual(['1-16384', '16385-24576', '24577-40960', '40961-65535']);
  expect(await fixture.owner.get(`${path}/scan-coverage`)).toMatchObject({ services: 1 });

  // The output starts with a report that was cut short.
  const other = await fixture.engagement();
  const { bytes } = await fixture.owner.send('GET', `${scan.path}/tasks/${tasks[0].id}/output`);
  await fixture.owner.post(`${other.path}/ingest`, bytes.toString());
  expect(await other.ports()).toEqual(await ports());
  await eventually(() => expect(fixture.processesLeft()).toEqual([]));
});

test("pieces of any size probe each part's own ports on each address once", () => {
  const part = (ranges, ports) => ({
    addresses: new AddressSet(ranges.map(parseRange)),
    ports: parsePorts(ports),
  });
  const parts = [
    part(['192.0.2.1-6', '192.0.2.9', '2001:db8::/126'], '20-26'),
    part(['192.0.2.7'], '20,22-26'),
  ];
  const pairsOf = ({ addresses, ports }) =>
    addresses.intervals.flatMap(({ first, last }) =>
      Array.from({ length: Number(last - first) + 1 }, (_, step) =>
        ports.map((port) => `${first + BigInt(step)} ${port}`),
      ).flat(),
    );
  const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 });
  const property = fc.property(sizes, fc.constantFrom('quick', 'discovery'), (each, profile) => {
    const task = { tool: 'nmap', profile, options: {} };
    const probed = [];
    let checkpoint = pieces.NOTHING_DONE;
    for (let turn = 0; pieces.partsLeft({ parts }, checkpoint).length > 0; turn++) {
      const [next] = pieces.partsLeft({ parts }, checkpoint);
      const piece = pieces.cutPiece(task, next, each[turn % each.length]);
      const { targets, ipv6 } = pieces.runSpecOf(task, piece);
      expect(targets.filter((target) => target.includes(':') !== ipv6)).toEqual([]);
      expect(piece.endsAddresses || profile === 'quick').toBe(true);
      probed.push(...pairsOf(piece));
      checkpoint = JSON.parse(JSON.stringify(pieces.afterPiece(checkpoint, piece, true)));
    }
    expect(probed.sort()).toEqual(parts.flatMap(pairsOf).sort());
  });
  fc.assert(property, { seed: 5, numRuns: 50 });
});
