import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { maintain } from '../../lib/index.ts';
import { queryPostgres, withEmbedded, withPostgres } from '../support/databases.ts';
import { nmapReport } from '../support/nmap.ts';
import { databaseWith, hasPostgres } from '../support/own-postgres.ts';
import { projectRoot } from '../support/paths.ts';
import { runProgram, startServer, useServer } from '../support/server.ts';
import { isRunning, standInTool } from '../support/stand-in.ts';
import { type apiClient, newPentest, setUpOwner, signIn, uploadForm } from '../support/tracker.ts';
import { fillEngagement, withStandIns } from '../support/world.ts';
import { fillEveryTable, scrubEnded } from './fill-every-table.ts';
import { filesOf, flagsOf } from './stored.ts';

/** In lower case, so that the columns kept for searching hold the same bytes. */
const newMark = () => `m${randomBytes(8).toString('hex')}`;
const repeatable = () => ({ 'Idempotency-Key': crypto.randomUUID() });

function filesUnder(folder) {
  return readdirSync(folder, { recursive: true })
    .map(String)
    .filter((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.isFile());
}

function filesWith({ dataDir }, mark) {
  return filesUnder(dataDir).filter((name) => {
    const bytes = readFileSync(join(dataDir, name));
    return bytes.includes(mark) || bytes.includes(mark.toUpperCase());
  });
}

/** What `fillEngagement` leaves out: long, earlier and deleted texts, and rows that belong elsewhere. */
async function plantMore(owner, { pentest_id, finding_id, entry_id, asset_id }, mark) {
  const path = `/pentests/${pentest_id}`;
  // Too long for its row and too random to compress, so it is stored apart as it is.
  const description = `${mark.toUpperCase()} ${randomBytes(9000).toString('base64')} ${mark}`;
  await owner.patch(path, { client: mark, description: mark, executive_summary: description }, repeatable());
  await owner.patch(path, { executive_summary: null });
  await owner.put(`${path}/rt-instructions`, { content: mark });
  await owner.patch(`/findings/${finding_id}`, { description }, repeatable());
  await owner.patch(`/library/${entry_id}`, { title: mark }, repeatable());
  const dropped = await owner.post(`/findings/${finding_id}/library`, {}, repeatable());
  await owner.patch(`/library/${dropped.id}`, { title: `${mark} again` }, repeatable());
  await owner.delete(`/library/${dropped.id}`);
  const key = await owner.post('/api-keys', { name: mark, pentest_id }, repeatable());
  await owner.delete(`/api-keys/${key.id}`);
  const gone = await owner.post(`${path}/assets`, { kind: 'domain', value: `${mark}.test` });
  await owner.delete(`/assets/${gone.id}`);
  await owner.post(`${path}/uploads`, uploadForm(mark, `${mark}.txt`));

  const other = await newPentest(owner);
  const far = await owner.post(`${other.path}/assets`, { kind: 'domain', value: 'far.test' });
  const edge = { from: `asset:${far.id}`, to: `asset:${asset_id}`, kind: 'trusts', note: mark };
  await owner.post('/edges', edge, repeatable());
  const retest = await owner.post(`${path}/retest`, { name: mark }, repeatable());
  await owner.patch(`/pentests/${retest.id}`, { status: 'archived' });
  await owner.patch(path, { status: 'archived' });
}

describe('on the embedded database', () => {
  const tool = standInTool({ output: nmapReport() });
  const server = useServer(() => ({ ...withStandIns(tool.path), embedded: true }));
  const orgMark = newMark();
  let owner: ReturnType<typeof apiClient>;

  test('an engagement leaves no row, no file and no byte', async () => {
    const mark = newMark();
    const world = await fillEveryTable(server, mark);
    const { ids, path } = world;
    owner = world.owner;
    await owner.post(`/findings/${ids.finding_id}/merge`, { from: [ids.draft_id] });
    await plantMore(owner, ids, mark);
    // The first of these leaves a log file behind for reuse.
    const places = await server.sql(`
      analyze; select pg_switch_wal(); checkpoint;
      select pg_relation_filepath(oid) as file from pg_class where oid in (
        'pg_statistic'::regclass, 'tracker_findings'::regclass, 'tracker_idempotency_keys'::regclass,
        (select reltoastrelid from pg_class where relname = 'tracker_pentests'))`);
    const before = filesWith(server, mark);
    expect(places).toHaveLength(4);
    expect(before).toEqual(expect.arrayContaining(places.map(({ file }) => join('database', file))));
    for (const folder of [/^database.pg_wal/, /^files/])
      expect(before).toContainEqual(expect.stringMatching(folder));

    await owner.delete(`${path}?retests=true&write_ups=true`, undefined, repeatable());
    await scrubEnded(owner);
    expect(filesWith(server, mark)).toEqual([]);

    // These are the organization's files.
    await owner.delete(`/org/report-templates/${ids.template_id}?force=true`);
    await owner.delete('/org/report-template');
    expect(filesOf(server)).toEqual([]);
    const naming = await server.sql(`
      select table_name from information_schema.columns where column_name = 'pentest_id' and table_schema = 'public'`);
    const rows = await server.sql(
      naming
        .map(
          ({ table_name }) =>
            `select '${table_name}' as name from ${table_name} where pentest_id = ${ids.pentest_id}`,
        )
        .join(' union '),
    );
    expect(rows.map(({ name }) => name).sort()).toEqual(['tracker_audit_log', 'tracker_destructions']);
  });

  test('nor does it after kills before and during the scrub, which cost another organization nothing', async () => {
    const founder = await signIn(server, 'olive');
    const org = await founder.post('/orgs', { name: orgMark, slug: 'doomed' }, repeatable());
    await founder.post('/session/org', { org_id: org.id });
    const theirs = await newPentest(founder, { name: orgMark });
    const mark = newMark();
    const ids = await fillEngagement(owner, mark, 'second');
    await plantMore(owner, ids, mark);
    await server.sql(`
      insert into tracker_assets (pentest_id, kind, value, notes)
      select ${theirs.id}, 'domain', n || '.${orgMark}.test', repeat(md5(n::text), 20) from generate_series(1, 20000) n`);

    await owner.delete(`/pentests/${ids.pentest_id}?retests=true&write_ups=true`);
    await server.kill();
    expect(filesWith(server, mark)).not.toEqual([]);
    // What a kill leaves of an upload and of a large sort.
    mkdirSync(join(server.dataDir, 'database/base/pgsql_tmp'), { recursive: true });
    for (const name of ['files/drafts/1.draft', 'database/base/pgsql_tmp/pgsql_tmp42.0'])
      writeFileSync(join(server.dataDir, name), mark);

    const tables = join(server.dataDir, 'database/base/5');
    const known = new Set(readdirSync(tables));
    const isLargeCopy = (name) =>
      !known.has(name) && statSync(join(tables, name), { throwIfNoEntry: false })?.size > 4_000_000;
    await server.restart();
    while (!readdirSync(tables).some(isLargeCopy)) await sleep(5);
    await server.kill();
    await server.restart();
    await scrubEnded(owner);
    expect(filesWith(server, mark)).toEqual([]);
    expect((await founder.get(`${theirs.path}/assets?q=${orgMark}`)).total).toBe(20_000);
  });

  test('an organization leaves none, its scan stops, and a full disk only delays that', async () => {
    const founder = await signIn(server, 'olive');
    const [{ id: org_id }] = (await founder.get('/orgs?slug=doomed')).items;
    await founder.post('/session/org', { org_id });
    const mark = newMark();
    const ids = await fillEngagement(founder, mark, 'third');
    await plantMore(founder, ids, mark);
    await founder.post('/api-keys', { name: orgMark }, repeatable());
    await founder.post('/org/fields', { applies_to: 'finding', label: orgMark }, repeatable());
    await founder.put('/org/rt-instructions', { content: orgMark });
    const { path } = await newPentest(founder);
    await founder.post(`${path}/assets/scope`, { value: '192.0.2.7', scope: 'in_scope' });
    tool.behave({ output: orgMark, hang: true });
    await founder.post(`${path}/scans`, { tool: 'nmap', targets: ['192.0.2.7'] });
    const scan = () => tool.calls().find((call) => JSON.stringify(call).includes('192.0.2.7'));
    await expect.poll(scan).toBeDefined();
    expect(filesWith(server, orgMark)).not.toEqual([]);

    await founder.delete(`/orgs/${org_id}`);
    await expect.poll(() => isRunning(scan().pid)).toBe(false);
    await server.kill();
    const [held] = await withEmbedded(server.dataDir, async (db) => {
      const databaseFiles = {
        hasRoomFor: async (bytes) => bytes < 1_000_000,
        eraseLeftovers: expect.unreachable,
      };
      await maintain({ db, databaseFiles });
      return db`select waiting_for, finished_at from tracker_destructions where pentest_id is null`;
    });
    expect(held).toEqual({ waiting_for: 'free space on the disk', finished_at: null });

    await server.restart();
    expect(await scrubEnded(owner)).toMatchObject({ kind: 'organization', code: 'doomed' });
    expect([...filesWith(server, orgMark), ...filesWith(server, mark)]).toEqual([]);

    const listed = await runProgram(['destructions', ...flagsOf(server)]);
    const [id] = /^\d+(?=\t.*\torganization\tdoomed\tolive\tFinished)/.exec(listed.stdout);
    expect((await runProgram(['destructions', id, ...flagsOf(server)])).stdout).toContain('<td>doomed</td>');
  });
});

test('a write-up that 0.1.0 saved is traced to its engagement by the audit log', async () => {
  const seedSql = readFileSync(join(projectRoot, 'test/contract/fixtures/data/0.1.0/dump.sql'), 'utf8');
  const server = await startServer({ seedSql, embedded: true });
  onTestFinished(() => server.stop());
  const rows = await server.sql('select source_pentest_id from tracker_library_entries order by id');
  expect(rows.map((row) => row.source_pentest_id)).toEqual([null, null, 4]);
});

describe.runIf(hasPostgres)('on PostgreSQL', () => {
  async function relationsWith(url, mark) {
    await queryPostgres(url, 'checkpoint');
    const rows = await queryPostgres(
      url,
      `select relname from pg_class where not relisshared
        and position('${mark}'::bytea in pg_read_binary_file(pg_relation_filepath(oid), 0, 99999999, true)) > 0`,
    );
    return rows.map(({ relname }) => relname);
  }

  async function plantedOn(databaseUrl, adminUrl, mark) {
    const server = await startServer({ databaseUrl });
    onTestFinished(() => server.stop());
    const owner = await setUpOwner(server);
    const { path } = await newPentest(owner, { name: mark });
    for (const n of [1, 2])
      await owner.post(`${path}/assets`, { kind: 'domain', value: `${n}.${mark}.test` });
    await owner.patch(path, { status: 'archived' });
    await queryPostgres(adminUrl, 'analyze');
    expect(await relationsWith(adminUrl, mark)).toEqual(
      expect.arrayContaining(['tracker_assets', 'pg_statistic']),
    );
    return { owner, path };
  }

  test('two servers wait for an older reader and a busy table, stall nobody, and leave it in no table', async () => {
    const [url, mark] = [await databaseWith(), newMark()];
    const { owner, path } = await plantedOn(url, url, mark);
    const second = await startServer({ databaseUrl: url });
    onTestFinished(() => second.stop());
    const waitingFor = async () => (await owner.get('/destructions')).items[0].waiting_for;
    await withPostgres(url, async (db) => {
      const reader = await db.reserve();
      await reader`begin`;
      await reader`lock tracker_assets in access share mode`;
      await reader`declare older cursor for select from tracker_assets`;
      await owner.delete(path);
      await expect.poll(waitingFor).toMatch(/older transaction/);
      await reader`close older`;
      await reader`select 1`;
      await expect.poll(waitingFor).toMatch(/table that is in use/);
      expect((await owner.get('/assets')).total).toBe(0);
      await reader`commit`;
      reader.release();
    });
    const { left } = await scrubEnded(owner);
    expect(await relationsWith(url, mark)).toEqual([]);
    expect(left.join()).toMatch(/write-ahead log.*replicas/);
    expect(left.join()).not.toMatch(/pg_statistic/);
  });

  test('without a superuser the record names the statistics, and its statements erase them', async () => {
    const [role, mark] = [newMark(), newMark()];
    onTestFinished(() => queryPostgres(process.env.TEST_DATABASE_URL, `drop role ${role}`));
    const url = await databaseWith(
      `create role ${role} login password '${role}'; grant all on schema public to ${role}`,
    );
    const own = Object.assign(new URL(url), { username: role, password: role }).href;
    const { owner, path } = await plantedOn(own, url, mark);
    await owner.delete(path);
    const { left } = await scrubEnded(owner);
    expect(await relationsWith(url, mark)).toEqual(['pg_statistic']);
    const advice = left.find((sentence) => sentence.startsWith('Sample values'));
    for (const statement of /run (.*)\.$/.exec(advice)[1].split(';')) await queryPostgres(url, statement);
    expect(await relationsWith(url, mark)).toEqual([]);
  });
});
