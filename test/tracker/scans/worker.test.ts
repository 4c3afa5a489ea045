import { expect, test } from 'vitest';
import { expectRefusal } from '../../support/tracker.ts';
import { eventually, FOUND, FOUND_SO_FAR, useScanServer } from './scan-server.ts';

const fixture = useScanServer({ max_tasks: 2 }, { ownProcess: true });
const HANGS = { output: FOUND_SO_FAR, hang: true };
const THREE = { targets: ['192.0.2.1', '192.0.2.2', '192.0.2.3'] };
const statuses = (...names) => ({ tasks: names.map((status) => ({ status })) });
const EXPIRE = "update tracker_scan_tasks set lease_ends_at = now() where status = 'running'";

/** An engagement whose one scan is under way and has found a port. */
async function midScan(body = {}, running = 1) {
  const engagement = await fixture.engagement();
  fixture.tool.behave(HANGS);
  const scan = await engagement.launch(body);
  await fixture.started(running);
  return { ...engagement, scan };
}

test('cancel ends running and queued tasks, and keeps what was found', async () => {
  const { path, scan, ports } = await midScan(THREE, 2);
  await scan.reaches({ status: 'running', ...statuses('running', 'running', 'queued') });
  expect((await fixture.owner.post(`${scan.path}/cancel`)).tasks).toMatchObject([
    { stopping: true },
    { stopping: true },
    { status: 'cancelled' },
  ]);
  await scan.reaches({ status: 'cancelled', ...statuses('cancelled', 'cancelled', 'cancelled') });
  expect(fixture.processesLeft()).toEqual([]);
  expect(fixture.calls()).toHaveLength(2);
  expect(await ports()).toEqual(['192.0.2.1:22']);
  expect((await fixture.owner.get(`${path}/scan-coverage`)).services).toBeLessThan(2);
  await expectRefusal(fixture.owner.send('POST', `${scan.path}/cancel`), 409, /already finished/);
});

test('skip ends one task, and a freed slot goes to the engagement that has none', async () => {
  const { scan } = await midScan(THREE, 2);
  const skip = (index) => fixture.owner.send('POST', `${scan.path}/tasks/${scan.tasks[index].id}/skip`);
  const other = await (await fixture.engagement()).launch({ targets: ['192.0.2.50'] });
  fixture.tool.behave({ output: FOUND });
  await skip(0);
  await scan.reaches(statuses('skipped', 'running', 'completed'));
  await other.reaches('completed');
  expect(
    fixture
      .calls()
      .map(({ args }) => args.at(-1))
      .slice(2),
  ).toEqual(['192.0.2.50', '192.0.2.3']);

  await skip(1);
  await scan.reaches({ status: 'completed', ...statuses('skipped', 'skipped', 'completed') });
  await expectRefusal(skip(2), 409, /already finished/);
  expect(fixture.processesLeft()).toEqual([]);
});

test('a deadline fails a task, even if its tool ignores the interrupt, and keeps what was found', async () => {
  const { launch, ports } = await fixture.engagement();
  fixture.tool.behave({ ...HANGS, stubborn: true });
  const scan = await launch({ options: { timeout: 4 } });
  await scan.reaches({ status: 'failed', tasks: [{ error: 'Timed out at its deadline of 4 s' }] });
  expect(fixture.processesLeft()).toEqual([]);
  expect(await ports()).toEqual(['192.0.2.1:22']);
});

test('a pause stops and requeues a task; scope narrowed meanwhile skips it', async () => {
  const { path, scan, mark } = await midScan({ targets: ['192.0.2.1', '192.0.2.2'] }, 2);
  await fixture.owner.patch(path, { scans_paused: true });
  await scan.reaches({ status: 'queued', waiting: 'Scans are paused', ...statuses('queued', 'queued') });
  expect(fixture.processesLeft()).toEqual([]);

  await mark('192.0.2.2', 'out_of_scope');
  fixture.tool.behave({});
  await fixture.owner.patch(path, { scans_paused: false });
  await scan.reaches({ status: 'completed', waiting: null, ...statuses('completed', 'skipped') });
  const later = fixture.calls().slice(2);
  expect(new Set(later.map(({ args }) => args.at(-1)))).toEqual(new Set(['192.0.2.1']));
});

test('a running task restarts without a newly excluded port, and is skipped when scope narrows', async () => {
  const { path, scan, mark } = await midScan({ targets: ['192.0.2.0/29'], options: { ports: '22,80' } });
  await fixture.owner.patch(path, { excluded_ports: [80] });
  await fixture.started(2);
  expect(fixture.calls().map(({ args }) => args[args.indexOf('-p') + 1])).toEqual(['22,80', '22']);
  await mark('192.0.2.5', 'out_of_scope');
  await scan.reaches({ tasks: [{ status: 'skipped', error: expect.stringContaining('in scope') }] });
  expect(fixture.processesLeft()).toEqual([]);
});

test('archiving ends the tasks and imports nothing', async () => {
  const { path, scan, ports } = await midScan(THREE, 2);
  await fixture.owner.patch(path, { status: 'archived' });
  await scan.reaches({ status: 'cancelled', ...statuses('cancelled', 'cancelled', 'cancelled') });
  expect(fixture.processesLeft()).toEqual([]);
  expect(await ports()).toEqual([]);
});

test('deleting the engagement ends its tool', async () => {
  const { path } = await midScan();
  await fixture.owner.patch(path, { status: 'archived' });
  await fixture.owner.delete(path);
  await eventually(() => expect(fixture.processesLeft()).toEqual([]));
  expect(fixture.server.output()).not.toMatch(/error/i);
});

test('a clean stop ends the tool, and the task runs again at the next start', async () => {
  const { scan } = await midScan();
  await fixture.server.kill('SIGTERM');
  expect(fixture.processesLeft()).toEqual([]);
  fixture.tool.behave({ output: FOUND });
  await fixture.server.restart();
  await scan.reaches({ status: 'completed', tasks: [{ error: null }] });
});

test('a killed server leaves no process; its tasks are requeued, but not for ever', async () => {
  const { scan } = await midScan({ targets: ['192.0.2.1', '192.0.2.2'] }, 2);
  await fixture.server.kill();
  await eventually(() => expect(fixture.processesLeft()).toEqual([]));
  // In place of waiting for the leases, and of killing the second task's server twice more.
  await fixture.server.sql(
    `${EXPIRE}; update tracker_scan_tasks set attempts = 2 where id = ${scan.tasks[1].id}`,
  );
  fixture.tool.behave({ output: FOUND });
  await fixture.server.restart();
  await scan.reaches({
    status: 'completed',
    tasks: [{ status: 'completed' }, { status: 'failed', error: expect.stringContaining('server stopped') }],
  });
  expect(fixture.calls()).toHaveLength(3);
});

// The embedded database cannot be changed behind its server's back.
test.runIf(process.env.TEST_DATABASE_URL)(
  'a worker that lost its lease stops and writes nothing',
  async () => {
    const { scan, ports } = await midScan();
    await fixture.server.sql(
      `update tracker_scan_tasks set lease = gen_random_uuid() where scan_id = ${scan.id}`,
    );
    await eventually(() => expect(fixture.processesLeft()).toEqual([]));
    await fixture.owner.post(`${scan.path}/cancel`);
    await fixture.server.sql(EXPIRE);
    await scan.reaches({ status: 'cancelled', tasks: [{ output_size: null }] });
    expect(await ports()).toEqual([]);
  },
);
