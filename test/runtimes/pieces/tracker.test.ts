import { beforeAll, expect, test, vi } from 'vitest';
import { startKeepingRows } from '../../../lib/backup/kept-rows.ts';
import { takeSnapshot } from '../../../lib/backup/snapshot.ts';
import { scrubDestroyed } from '../../../lib/tracker/destruction/scrub.ts';
import { sweepLooseFiles } from '../../../lib/tracker/files/lifecycle.ts';
import { createScanWorker } from '../../../lib/tracker/index.ts';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { keyClient, PASSWORD, setUpOwner, signIn } from '../../support/tracker.ts';
import { newWork, scanOf } from '../../support/triage.ts';
import { EVERY_STATEMENT, everyTable, readsOf, useMounted, watched } from './mounted.ts';

const mounted = useMounted();
const hosts = (first: number, ...ports: number[]) =>
  nmapReport(
    ...[0, 1, 2].map((n) =>
      nmapHost({ address: `192.0.2.${first + n}`, ports: ports.map((p) => nmapPort(p)) }),
    ),
  );
const LATER_SCAN = scanOf(9, { output: 'changed' }, { host: '192.0.2.77', plugin: '300' });
const tables = () => everyTable(mounted.raw);

let owner: Awaited<ReturnType<typeof setUpOwner>>;
let work: Awaited<ReturnType<typeof newWork>>;
let other: Awaited<ReturnType<typeof newWork>>;
let archived: Awaited<ReturnType<typeof newWork>>;
let nessus: { import_id: number };
let field: { id: number };
let archive: Buffer;

beforeAll(async () => {
  owner = await setUpOwner(mounted);
  field = await owner.post('/org/fields', { applies_to: 'finding', name: 'team', label: 'Team' });
  [work, other, archived] = [await newWork(owner), await newWork(owner), await newWork(owner)];
  for (const each of [work, other, archived]) {
    await each.ingest(hosts(1, 22, 443));
    const imported = await each.ingest(scanOf(1, {}, { host: '192.0.2.2' }, { plugin: '200' }));
    if (each === work) nessus = imported;
    await each.edit((await each.findings())[0], { status: 'open', fields: { team: 'blue' } });
  }
  await owner.patch(archived.path, { status: 'archived' });
  archive = (await owner.send('GET', `${work.path}/export`)).bytes;
});

const CHANGES = {
  'an import': () => owner.send('POST', `${work.path}/ingest`, LATER_SCAN),
  'an import of hosts': () => owner.send('POST', `${work.path}/ingest`, hosts(2, 80, 443)),
  'an undo': () => owner.send('DELETE', `${work.path}/imports/${nessus.import_id}`),
  'a change to many findings': async () =>
    owner.send('POST', `${work.path}/findings/bulk`, {
      finding_ids: (await work.findings()).map(({ id }) => id),
      severity: 'low',
    }),
  'a marking': () =>
    owner.send('POST', `${work.path}/ip-ranges`, { cidr: '192.0.2.0/24', scope: 'in_scope' }),
  'a retest': () => owner.send('POST', `${work.path}/retest`, {}),
  "an engagement's import": () =>
    owner.send('POST', '/pentests/import', archive, { 'Content-Type': 'application/gzip' }),
  'a destruction': () => owner.send('DELETE', archived.path),
  "a field's deletion": () => owner.send('DELETE', `/org/fields/${field.id}?discard_values=true`),
};

test.each(Object.keys(CHANGES))('%s that fails leaves every table and file as it was', async (name) => {
  const before = await tables();
  const end = await mounted.leaveUnfinished(CHANGES[name]);
  expect(await tables()).not.toEqual(before);
  await sweepLooseFiles(mounted);
  expect((await end()).status).toBe(500);

  expect(await tables()).toEqual(before);
  for (const { file_key } of await mounted.raw`select file_key from tracker_imports`)
    expect((await new Response(await mounted.files.get(file_key)).text()).length).toBeGreaterThan(0);
  expect([...(await mounted.raw`select tablename from pg_tables where schemaname = 'parapet_undo'`)]).toEqual(
    [],
  );
});

test('a dry run in pieces gives the reply of one transaction, and leaves every table as it was', async () => {
  const before = await tables();
  const dryRuns = async () => [
    await owner.post(`${work.path}/ingest?dry_run=true`, LATER_SCAN),
    await work.undo(nessus, '?dry_run=true'),
  ];
  const whole = await dryRuns();
  Object.assign(mounted.pace, EVERY_STATEMENT);
  expect(await dryRuns()).toEqual(whole);
  expect(await tables()).toEqual(before);
});

const read = (path) => owner.send('GET', path).then(({ status, body }) => ({ path, status, body }));

test.each(['an import', 'an undo', 'a retest', "an engagement's import", "a field's deletion"])(
  'no read sees %s that is unfinished',
  async (name) => {
    const [finding] = (await work.findings()).reverse();
    const [asset] = await work.list('assets');
    const paths = readsOf({
      pentest_id: work.id,
      finding_id: finding.id,
      asset_id: asset.id,
      org_id: 1,
    });
    paths.push(`${other.path}/diff?against=${work.id}`);
    expect(paths.length).toBeGreaterThan(40);
    // The first listing of checks creates them.
    await Promise.all(paths.map(read));
    const before = await Promise.all(paths.map(read));

    const end = await mounted.leaveUnfinished(CHANGES[name]);
    const during = Promise.all(paths.map(read));
    // Far more statements than any of those reads needs, so each has its answer or waits.
    for (let round = 0; round < 100; round++) await owner.get('/me');
    await end();
    expect(await during).toEqual(before);
  },
);

test.each(['an import', 'an undo', 'a retest', "an engagement's import", 'a destruction'])(
  'others are answered while %s is unfinished, and what they wrote stays',
  async (name) => {
    const listed = await owner.get('/pentests');
    const end = await mounted.leaveUnfinished(CHANGES[name]);
    // These wait, and must keep nobody else's turn meanwhile.
    const waiting = ['/findings', '/assets', '/search?q=192.0.2', '/audit?q=import'].map(read);
    expect(await owner.get('/pentests')).toEqual(listed);
    const colleague = await keyClient(mounted, await signIn(mounted, 'olive'));
    const [finding] = await other.findings();
    await colleague.patch(`/findings/${finding.id}`, { title: `Beside ${name}` });
    await other.ingest(hosts(50, 25));
    for (const path of ['/ready', '/library', `${other.path}/summary`, `/findings?pentest_id=${other.id}`])
      await colleague.get(path);
    await end();
    await Promise.all(waiting);
    expect((await other.read(finding)).title).toBe(`Beside ${name}`);
  },
);

test('whatever could touch or copy its rows waits for it', async () => {
  const end = await mounted.leaveUnfinished(CHANGES['an import']);
  const lines: string[] = [];
  const waiting = [
    owner.post(`${work.path}/assets`, { kind: 'ip', value: '192.0.2.77' }),
    owner.post('/org/fields', { applies_to: 'finding', name: 'later', label: 'Later' }),
    takeSnapshot(mounted.db, async (_table, some) => void lines.push(...some), true),
  ].map(watched);
  for (let round = 0; round < 100; round++) await owner.get('/me');
  expect(waiting.map(({ isAnswered }) => isAnswered)).toEqual([false, false, false]);
  await end();
  await Promise.all(waiting.map(({ reply }) => reply));
  expect(await work.list('assets?q=192.0.2.77')).toHaveLength(1);
  expect(lines.join()).toContain('Plugin 200');
  expect(lines.join()).not.toContain('Plugin 300');
});

test('a backup that fails while the database is busy leaves no kept rows', async () => {
  const { options } = mounted.raw;
  const { queue_timeout } = options;
  async function occupy() {
    const sql = await mounted.raw.reserve();
    options.queue_timeout = 0.01;
    setTimeout(() => {
      options.queue_timeout = queue_timeout;
      sql.release();
    }, 300);
    throw new Error('made to fail');
  }
  await expect(takeSnapshot(mounted.db, occupy, true)).rejects.toThrow();
  options.queue_timeout = queue_timeout;
  expect([...(await mounted.raw`select from pg_namespace where nspname = 'parapet_snapshot'`)]).toEqual([]);
});

test('a running scan keeps its lease, and is not stopped by an unfinished exclusion', async () => {
  const { path } = await newWork(owner);
  const mark = (scope) => owner.send('POST', `${path}/assets/scope/bulk`, { values: ['192.0.2.8'], scope });
  await mark('in_scope');
  await owner.post(`${path}/scans`, { tool: 'nmap', targets: ['192.0.2.8'] });
  const task = async () =>
    (await mounted.raw`select status, command, lease_ends_at from tracker_scan_tasks`)[0];
  const worker = createScanWorker(mounted.host);
  await worker.tick();
  await expect.poll(async () => (await task()).command).toHaveLength(1);

  const end = await mounted.leaveUnfinished(() => mark('out_of_scope'));
  // Late enough for the scope to be checked again.
  vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 3000);
  const before = await task();
  for (let round = 0; round < 30; round++) await worker.tick();
  vi.mocked(Date.now).mockRestore();
  await worker.tick();
  const after = await task();
  expect([after.status, after.lease_ends_at > before.lease_ends_at]).toEqual(['running', true]);
  await end();
  await worker.stop();
  expect((await task()).status).toBe('queued');
});

test('the audit log of a restricted engagement is hidden while it is imported', async () => {
  await owner.post('/orgs/1/members', { username: 'adele', password: PASSWORD, role: 'admin' });
  const outsider = await signIn(mounted, 'adele');
  const secret = await newWork(owner);
  await owner.patch(secret.path, { restricted: true });
  await owner.post(`${secret.path}/assets`, { kind: 'domain', value: 'secret.example' });
  const { bytes } = await owner.send('GET', `${secret.path}/export`);

  const lines = () => mounted.raw`select pentest_id from tracker_audit_log where pentest_id > ${secret.id}`;
  const end = await mounted.pauseOnceFound(lines, () =>
    owner.send('POST', '/pentests/import', bytes, { 'Content-Type': 'application/gzip' }),
  );
  const [{ pentest_id }] = await lines();
  const queries = ['q=secret.example', `q=secret.example&pentest_id=${pentest_id}`];
  const during = Promise.all(queries.map((query) => outsider.get(`/audit?${query}`)));
  for (let round = 0; round < 30; round++) await owner.get('/me');
  expect((await end()).status).toBe(201);
  expect((await during).map(({ total }) => total)).toEqual([0, 0]);
  expect((await owner.get(`/audit?${queries[1]}`)).total).toBe(1);
});

test('a launch that is run again, or repeated, has the input that was sent', async () => {
  const { path } = await newWork(owner);
  const range = await owner.post(`${path}/ip-ranges`, { cidr: '198.51.100.0/24', scope: 'in_scope' });
  await owner.post(`${path}/ip-ranges`, { cidr: '10.0.0.0/20', scope: 'in_scope' });
  // With the range, as many as a scan may have.
  const targets = Array.from({ length: 4095 }, (_, n) => `10.0.${n >> 8}.${n & 255}`);
  const body = { tool: 'nmap', targets, range_id: (range.range ?? range).id };
  const launch = () => owner.send('POST', `${path}/scans`, body, { 'Idempotency-Key': 'launch' });
  // The first try's time is up once its tasks are queued.
  const later = performance.now() + 2 * mounted.pace.wholeMs;
  mounted.onScanLaunch.mockClear().mockImplementationOnce(() => {
    vi.spyOn(performance, 'now').mockReturnValueOnce(later);
  });
  const first = await launch();
  expect([first.status, first.body.error]).toEqual([201, undefined]);
  expect(mounted.onScanLaunch).toHaveBeenCalledTimes(2);
  const repeat = await launch();
  expect([repeat.status, repeat.body.id]).toEqual([201, first.body.id]);
  await owner.post(`${path}/scans/${first.body.id}/cancel`);
});

test('no code is taken from an unfinished engagement', async () => {
  const end = await mounted.leaveUnfinished(() =>
    owner.send('POST', `${work.path}/retest`, { code: 'SAME' }),
  );
  const renaming = watched(owner.patch(other.path, { code: 'SAME' }));
  for (let round = 0; round < 30; round++) await owner.get('/me');
  expect(renaming.isAnswered).toBe(false);
  await end();
  expect((await renaming.reply).code).toBe('SAME');
});

test('an engagement that a retest or an edge joins to it waits too', async () => {
  const [original, neighbour] = [await newWork(owner), await newWork(owner)];
  const ends = [];
  for (const { path } of [original, neighbour])
    ends.push(`asset:${(await owner.post(`${path}/assets`, { kind: 'ip', value: '192.0.2.9' })).id}`);
  await owner.post('/edges', { from: ends[0], to: ends[1], kind: 'related' });
  const retest = await original.retest();

  const end = await mounted.leaveUnfinished(() => owner.send('DELETE', `/assets/${ends[0].slice(6)}`));
  const waiting = [owner.delete(`/assets/${ends[1].slice(6)}`), retest.ingest(hosts(1, 22))].map(watched);
  for (let round = 0; round < 50; round++) await owner.get('/me');
  expect(waiting.map(({ isAnswered }) => isAnswered)).toEqual([false, false]);
  await end();
  await Promise.all(waiting.map(({ reply }) => reply));
  expect([...(await mounted.raw`select id from tracker_edges`)]).toEqual([]);
});

test('a walk through the graph sees no unfinished change two engagements away', async () => {
  const ends = [];
  for (let n = 0; n < 3; n++) {
    const { path } = await newWork(owner);
    ends.push(`asset:${(await owner.post(`${path}/assets`, { kind: 'ip', value: '192.0.2.9' })).id}`);
    if (n > 0) await owner.post('/edges', { from: ends[n - 1], to: ends[n], kind: 'related' });
  }
  const walk = () => owner.get(`/graph/neighbors?node=${ends[0]}&depth=3`);
  const before = await walk();
  expect(before.nodes).toHaveLength(3);

  const end = await mounted.leaveUnfinished(() => owner.send('DELETE', `/assets/${ends[2].slice(6)}`));
  const during = walk();
  for (let round = 0; round < 100; round++) await owner.get('/me');
  await end();
  expect(await during).toEqual(before);
});

test('a scrub removes the rows that a failed backup went on keeping', async () => {
  const secret = await newWork(owner);
  await owner.post(`${secret.path}/assets`, { kind: 'domain', value: 'secret.example' });
  await owner.patch(secret.path, { status: 'archived' });
  await mounted.raw.begin((sql) => startKeepingRows(sql, ['tracker_assets']));
  await owner.delete(secret.path);
  expect(await mounted.raw`select from parapet_snapshot.kept_rows`).toHaveLength(1);

  const databaseFiles = { hasRoomFor: async () => true, eraseLeftovers: async () => {} };
  await scrubDestroyed({ ...mounted, databaseFiles });
  expect(await mounted.raw`select from pg_namespace where nspname = 'parapet_snapshot'`).toHaveLength(0);
});

test('changes in pieces run side by side, and each of these succeeds', async () => {
  Object.assign(mounted.pace, EVERY_STATEMENT);
  const fresh = [await newWork(owner), await newWork(owner)];
  await Promise.all([...fresh, ...fresh].map((each, n) => each.ingest(hosts(10 * n + 1, 22))));
  for (const each of fresh) expect(await each.list('ports')).toHaveLength(6);
  for (const [name, change] of Object.entries(CHANGES))
    expect((await change()).status, name).toBeLessThan(300);
  expect([...(await mounted.raw`select key from tracker_loose_files`)]).toEqual([]);
  expect([...(await mounted.raw`select id from tracker_pentests where org_id < 0`)]).toEqual([]);
});

test('no function reads a table, which would hide that from the check of what a statement names', async () => {
  const readers = await mounted.raw`
    select proname from pg_proc p, pg_tables
    where pronamespace = 'public'::regnamespace and prorettype <> 'trigger'::regtype and schemaname = 'public'
      and pg_get_functiondef(p.oid) ~ ('\\m' || tablename || '\\M')
    union all select viewname from pg_views where schemaname = 'public'`;
  expect([...readers]).toEqual([]);
});
