import postgres from 'postgres';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import { newPentest, setUpOwner } from '../../support/tracker.ts';

const server = useServer();
let owner: Awaited<ReturnType<typeof setUpOwner>>;
const ssh = (version) => nmapPort(22, 'open', `<service name="ssh" version="${version}" method="probed"/>`);
let original: string;
beforeAll(async () => {
  owner = await setUpOwner(server);
  original = (await newPentest(owner)).path;
  const content = nmapReport(nmapHost({ ports: [ssh(8), nmapPort(53, 'open', '', 'udp')] }));
  await owner.post(`${original}/ingest`, { content });
});

const LATER = 1710000000;
const info = (type, protocol, ports) =>
  `<scaninfo type="${type}" protocol="${protocol}" services="${ports}"/>`;
const rest = (state, inner = '') => `<extraports state="${state}" count="9">${inner}</extraports>`;
const host = (ports, fields = {}) => nmapHost({ time: LATER, ports, ...fields });
const TCP = info('syn', 'tcp', '1-100');
const UDP = info('udp', 'udp', '1-100');
const UNSEEN = 'not_scanned';

test.each([
  ['nothing', [], [UNSEEN, UNSEEN, UNSEEN]],
  ['the same port', [[TCP, host([ssh(8)])]], ['unchanged', 'unchanged', UNSEEN]],
  ['a poorer scan', [[TCP, host([nmapPort(22)])]], ['unchanged', 'unchanged', UNSEEN]],
  ['another version', [[TCP, host([ssh(9)])]], ['changed', 'changed', UNSEEN]],
  ['a new port', [[host([nmapPort(80)])]], ['changed', UNSEEN, UNSEEN, 'new']],
  ['a closed state', [[host([nmapPort(22, 'closed')])]], ['changed', 'gone', UNSEEN]],
  ['a summary', [[TCP, host([rest('closed')])]], ['changed', 'gone', UNSEEN]],
  [
    'a summary that names its ports',
    [[host([rest('closed', '<extrareasons proto="udp" ports="50-60"/>')])]],
    ['changed', UNSEEN, 'gone'],
  ],
  [
    'other ports',
    [[info('syn', 'tcp', '80,443'), host([rest('filtered')], { reason: 'user-set' })]],
    [UNSEEN, UNSEEN, UNSEEN],
  ],
  ['silence on UDP', [[UDP, host([rest('open|filtered')])]], ['unchanged', UNSEEN, UNSEEN]],
  ['an ACK scan', [[info('ack', 'tcp', '22'), host([rest('filtered')])]], ['unchanged', UNSEEN, UNSEEN]],
  [
    'a timeout',
    [[TCP, host([rest('closed')]).replace('<host', '<host timedout="true"')]],
    ['unchanged', UNSEEN, UNSEEN],
  ],
  ['an older report', [[TCP, host([rest('closed')], { time: 1600000000 })]], ['unchanged', UNSEEN, UNSEEN]],
  ['no answer to a ping', [[TCP, host([], { state: 'down' })]], ['gone', UNSEEN, UNSEEN]],
  [
    'silence on all its ports',
    [[TCP, UDP, host([rest('filtered')], { reason: 'user-set' })]],
    ['gone', 'gone', 'gone'],
  ],
  [
    'a fix during the retest',
    [
      [TCP, host([ssh(8)])],
      [TCP, host([rest('closed')], { time: LATER + 9 })],
    ],
    ['changed', 'gone', UNSEEN],
  ],
])('the host, 22/tcp and 53/udp after %s', async (_, reports, expected) => {
  const path = `/pentests/${(await owner.post(`${original}/retest`)).id}`;
  for (const parts of reports) await owner.post(`${path}/ingest`, { content: nmapReport(...parts) });
  const { hosts, ports } = await owner.get(`${path}/diff?change=new,changed,gone,not_scanned,unchanged`);
  expect(
    [...hosts.items, ...ports.items.sort((a, b) => a.port - b.port)].map(({ change }) => change),
  ).toEqual(expected);
});

test('a page is bounded and its counts are whole', async () => {
  const { id } = await owner.post(`${original}/retest`);
  const { ports, counts } = await owner.get(`/pentests/${id}/diff?page_size=1&page=2`);
  expect(ports).toMatchObject({ total: 2, items: [{ port: 53 }] });
  expect(counts.ports).toEqual({ new: 0, changed: 0, gone: 0, not_scanned: 2, unchanged: 0 });
});

test('a diff that was read before shows each later write', async () => {
  const { id } = await owner.post(`${original}/retest`);
  const counts = async () => (await owner.get(`/pentests/${id}/diff`)).counts.ports;
  const scan = (...parts) => owner.post(`/pentests/${id}/ingest`, { content: nmapReport(...parts) });
  expect(await counts()).toMatchObject({ not_scanned: 2 });
  await scan(host([ssh(8)]));
  expect(await counts()).toMatchObject({ unchanged: 1, not_scanned: 1 });
  await server.sql(`update tracker_ports set version = '9' where pentest_id = ${id}`);
  expect(await counts()).toMatchObject({ changed: 1, not_scanned: 1 });
  await scan(UDP, host([rest('closed')]));
  expect(await counts()).toMatchObject({ changed: 1, gone: 1 });
});

test.runIf(process.env.TEST_DATABASE_URL)('a diff shows a write that began before the last one', async () => {
  const { id } = await owner.post(`${original}/retest`);
  const content = nmapReport(host([ssh(8), nmapPort(53, 'open', '', 'udp')]));
  await owner.post(`/pentests/${id}/ingest`, { content });
  const counts = async () => (await owner.get(`/pentests/${id}/diff`)).counts.ports;
  const db = postgres(server.databaseUrl);
  onTestFinished(() => db.end());
  const touch = (port) =>
    db`update tracker_ports set port = port where pentest_id = ${id} and port = ${port}`;
  await touch(22);
  await db.begin(async (slow) => {
    await slow`select txid_current()`;
    await touch(53);
    expect(await counts()).toMatchObject({ unchanged: 2 });
    await slow`update tracker_ports set state = 'closed' where pentest_id = ${id}`;
  });
  expect(await counts()).toMatchObject({ unchanged: 0, gone: 2 });
});

test('closing the original finding too keeps its copy in the comparison', async () => {
  const { path } = await newPentest(owner);
  const finding = await owner.post(`${path}/findings`, { title: 'Weak TLS', status: 'open' });
  const retest = `/pentests/${(await owner.post(`${path}/retest`)).id}`;
  const changes = async () => (await owner.get(`${retest}/diff`)).findings.items;
  await owner.patch(`/findings/${finding.id}`, { status: 'fixed' });
  const [copy] = await changes();
  expect(copy.change).toBe('not_scanned');
  await owner.patch(`/findings/${copy.after.id}`, { retest_result: 'fixed' });
  expect(await changes()).toMatchObject([{ change: 'gone', ref: finding.ref }]);
});

test('a ping that went unanswered before the original scan does not make a host gone', async () => {
  const path = `/pentests/${(await owner.post(`${original}/retest`)).id}`;
  const report = nmapReport(host([], { state: 'down', time: 1600000000 }));
  const content = report.replace(/ start="\d+"/, '').replace('<nmaprun', '<nmaprun start="1600000000"');
  await owner.post(`${path}/ingest`, { content });
  expect((await owner.get(`${path}/diff`)).hosts.items).toMatchObject([{ change: UNSEEN }]);
});

test('a finding that was found again is not gone, whatever its status says', async () => {
  const { path } = await newPentest(owner);
  await owner.post(`${path}/findings`, { title: 'Weak TLS' });
  const retest = `/pentests/${(await owner.post(`${path}/retest`)).id}`;
  const [copy] = (await owner.get(`${retest}/findings`)).items;
  await owner.patch(`/findings/${copy.id}`, { status: 'fixed', retest_result: 'not_fixed' });
  expect((await owner.get(`${retest}/diff`)).counts.findings).toMatchObject({ gone: 0, unchanged: 1 });
  const { id } = await owner.post(`${retest}/retest`);
  expect((await owner.get(`/pentests/${id}/findings`)).items).toMatchObject([
    { ref: copy.ref, status: 'open' },
  ]);
});
