import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { LEASE_MS } from '../../../lib/tracker/scans/worker/queue.ts';
import { isRunning, standInTool } from '../../support/stand-in.ts';
import { allItems, apiClient, newPentest, setUpOwner } from '../../support/tracker.ts';
import { FOUND } from '../../tracker/scans/scan-server.ts';
import { DATABASE_USERS, eventually, hold, useCluster, waitingSessions } from './cluster.ts';
import { acknowledged, seededRandom, startLoad } from './load.ts';
import { furnishExchange, taxiiPollers, taxiiWriters } from './taxii-clients.ts';
import { trackerWriters } from './tracker-clients.ts';

const quickTool = standInTool({ output: FOUND });
const slowTool = standInTool({ hang: true, stubborn: true });
/** More than one server has slots for, so each runs at least one. With one port, each is one piece. */
const SLOW_TARGETS = ['192.0.2.11', '192.0.2.12', '192.0.2.13', '192.0.2.14'];
const cluster = useCluster({ nmap: quickTool.path, masscan: slowTool.path, max_tasks: 3 });

const slowRuns = () =>
  slowTool.calls().map(({ args, files, pid }) => ({
    pid,
    target: SLOW_TARGETS.find((target) => JSON.stringify([args, files]).includes(target)),
  }));
const runningTargets = () => slowRuns().flatMap(({ pid, target }) => (isRunning(pid) ? [target] : []));

/** Collects the targets whose tool was started while an earlier run of it was still there. */
function watchForOverlaps() {
  const overlaps = [];
  let checked = 0;
  const timer = setInterval(() => {
    for (const runs = slowRuns(); checked < runs.length; checked++) {
      const { target } = runs[checked];
      if (runs.slice(0, checked).some((run) => run.target === target && isRunning(run.pid)))
        overlaps.push(target);
    }
  }, 25);
  onTestFinished(() => clearInterval(timer));
  return overlaps;
}

async function scannable(api) {
  const { path } = await newPentest(api, { name: 'Scanned' });
  await api.post(`${path}/ip-ranges`, { cidr: '192.0.2.0/24', scope: 'in_scope' });
  return path;
}

function scanLauncher(apis, path) {
  const launched = [];
  let turn = 0;
  return {
    name: 'scans',
    async step() {
      await sleep(500);
      const scan = { tool: 'nmap', targets: ['192.0.2.1'] };
      launched.push(acknowledged(await apis[turn++ % 2].send('POST', `${path}/scans`, scan)).id);
    },
    async verify() {
      const unfinished = () => allItems(apis[0], `${path}/scans?status=queued,running`);
      await eventually(async () => expect(await unfinished()).toEqual([]));
      const scans = await allItems(apis[1], `${path}/scans`);
      expect(scans.map(({ id }) => id)).toEqual(expect.arrayContaining(launched));
      for (const { id } of scans) {
        const { tasks } = await apis[0].get(`${path}/scans/${id}`);
        expect(tasks).toMatchObject([{ status: 'completed', error: null }]);
        const output = await apis[1].send('GET', `${path}/scans/${id}/tasks/${tasks[0].id}/output`);
        expect(output.bytes.toString()).toBe(FOUND);
      }
    },
  };
}

/** Stalls every writer at a late statement of its transaction, so that a fault is sure to cut it. */
async function stallWriters(database, load, writers) {
  const tables = 'tracker_audit_log, opentaxii_stixobject, collection_to_content_block';
  const release = await hold(database, `lock table ${tables} in share mode`);
  await eventually(async () => {
    const sessions = await waitingSessions(database);
    for (const [at, user] of DATABASE_USERS.entries()) {
      const own = sessions.filter((session) => session.user === user);
      expect(own.length).toBeGreaterThanOrEqual(writers[at].length);
      expect(own.flatMap(({ written }) => written)).toContain('tracker_ports');
      expect(writers[at].filter((writer) => !load.isBusy(writer))).toEqual([]);
    }
  });
  return release;
}

const namesOf = (clients) => expect.arrayContaining(clients.map(({ name }) => name));

test('a killed server and a crashing database lose nothing, repeat nothing and need no help', async () => {
  const { database, servers } = cluster;
  const random = seededRandom();
  const { headers } = await setUpOwner(servers[0]);
  const apis = servers.map((server) => apiClient(server, headers));
  await furnishExchange(servers[1]);

  const overlaps = watchForOverlaps();
  const slowPath = await scannable(apis[0]);
  const slowScan = await apis[0].post(`${slowPath}/scans`, {
    tool: 'masscan',
    targets: SLOW_TARGETS,
    options: { ports: 80 },
  });
  const allSlowTasksRun = () => eventually(() => expect(runningTargets().sort()).toEqual(SLOW_TARGETS));
  await allSlowTasksRun();

  const writers = [];
  for (const [at, label] of DATABASE_USERS.entries())
    writers.push([...taxiiWriters(servers[at], label), ...(await trackerWriters(apis[at], label))]);
  const scans = scanLauncher(apis, await scannable(apis[1]));
  const load = startLoad([...writers.flat(), ...taxiiPollers(servers), scans], 400);
  onTestFinished(load.stop);
  await load.progress();

  // One server is killed in the middle of every kind of write. The other carries on.
  let release = await stallWriters(database, load, writers);
  let casualties = load.casualties();
  await servers[0].kill();
  await release();
  expect(await casualties).toEqual(namesOf(writers[0]));
  await load.progress(writers[1]);
  expect(runningTargets().length).toBeLessThan(SLOW_TARGETS.length);
  await servers[0].restart();
  await load.progress();

  // The database crashes in the middle of every kind of write, and then at any moment.
  release = await stallWriters(database, load, writers);
  casualties = load.casualties();
  await database.crash();
  await release();
  await database.start();
  expect(await casualties).toEqual(namesOf(writers.flat()));
  for (let crash = 0; crash < 2; crash++) {
    await load.progress();
    await sleep(random() * 500);
    await database.crash();
    await database.start();
  }
  await load.progress();
  await allSlowTasksRun();

  // It stays away for longer than a lease, so the servers must stop their tools by themselves.
  const runsBefore = slowRuns().length;
  await database.crash();
  await sleep(LEASE_MS);
  expect(runningTargets()).toEqual([]);
  slowTool.behave({});
  await database.start();
  await load.progress();
  await eventually(async () => {
    const { tasks } = await apis[1].get(`${slowPath}/scans/${slowScan.id}`);
    expect(tasks.map(({ status }) => status)).toEqual(SLOW_TARGETS.map(() => 'completed'));
  });

  await load.verify();
  expect(slowRuns().length).toBe(runsBefore + SLOW_TARGETS.length);
  expect({ overlaps, left: runningTargets() }).toEqual({ overlaps: [], left: [] });
  expect(database.log().match(/automatic recovery in progress/g)).toHaveLength(4);
  for (const server of servers) {
    expect(server.output()).not.toMatch(/request failed/);
    expect((await server.kill('SIGTERM')).code).toBe(0);
  }
});
