import { request } from 'node:http';
import { unzipSync } from 'fflate';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { SMALL_BODY_BYTES } from '../../../lib/http/work-queues.ts';
import { createPostgresDatabase, queryPostgres } from '../../support/databases.ts';
import { hasPostgres } from '../../support/own-postgres.ts';
import { runProgram } from '../../support/program.ts';
import { startSeaweed } from '../../support/seaweed.ts';
import {
  apiClient,
  cookieClient,
  expectRefusal,
  newPentest,
  PASSWORD,
  uploadForm,
} from '../../support/tracker.ts';
import { LOSSY_WEBP } from '../../support/webp.ts';
import { basic } from '../../taxii/client.ts';
import { clientOf, sync } from '../../taxii/v1/client.ts';
import { startWorkerd } from './workerd.ts';

const TAXII = 'application/taxii+json;version=2.1';
const OBJECTS = '/taxii2/default/collections/intel/objects/';
const times = (count, task) => Promise.all(Array.from({ length: count }, (_, at) => task(at)));

function identity(description = 'A partner') {
  const [id, created] = [`identity--${crypto.randomUUID()}`, '2024-01-01T00:00:00.000Z'];
  return { type: 'identity', spec_version: '2.1', id, created, modified: created, name: 'Acme', description };
}

describe.runIf(hasPostgres)('the worker in the docs, in workerd', () => {
  let [database, env, edge, token, owner, pentest] = [];
  const taxii = (path, init = {}) =>
    fetch(edge.url + path, {
      ...init,
      headers: { Authorization: token, 'Content-Type': TAXII, ...init.headers },
    });
  const post = async (objects) =>
    (await taxii(OBJECTS, { method: 'POST', body: JSON.stringify({ objects }) })).json();

  beforeAll(async () => {
    database = await createPostgresDatabase(process.env.TEST_DATABASE_URL);
    const command = async (line) => {
      const [program, ...args] = line.split(' ');
      const { code, stderr } = await runProgram(args, { program, env: { DATABASE_URL: database.url } });
      expect(code, stderr).toBe(0);
    };
    await Promise.all([
      command(`parapet migrate --database-url ${database.url}`),
      command('taxii-cli api-root add --title Default --default'),
      command('taxii-cli account add --username admin --admin --password admin-pass'),
    ]);
    env = {
      DATABASE_URL: database.url,
      DOMAIN: 'parapet.example',
      AUTH_SECRET: 'a secret',
      SETUP_TOKEN: 'a token',
    };
    edge = await startWorkerd(env);
    const body = JSON.stringify({ username: 'admin', password: 'admin-pass' });
    const headers = { 'Content-Type': 'application/json' };
    token = `Bearer ${(await (await fetch(`${edge.url}/management/auth`, { method: 'POST', headers, body })).json()).token}`;
    const collection = JSON.stringify({ title: 'Intel', alias: 'intel' });
    const made = await taxii('/management/api-roots/default/collections', {
      method: 'POST',
      headers,
      body: collection,
    });
    expect(made.status, edge.output()).toBe(201);
  });
  afterEach(({ task }) => void (task.result.state === 'fail' && console.error(edge.output())));
  afterAll(async () => {
    await edge?.stop();
    await database?.drop();
  });

  test('takes STIX and gives it back, compressed once', async () => {
    const objects = Array.from({ length: 50 }, () => identity());
    expect(await post(objects)).toMatchObject({ success_count: 50 });
    const page = await taxii(OBJECTS, { headers: { Authorization: basic('admin', 'admin-pass') } });
    expect(page.headers.get('Content-Encoding')).toBe('gzip');
    expect((await page.json()).objects).toEqual(objects);
  });

  test('streams a TAXII 1.1 poll to its end', async () => {
    await sync(
      edge,
      `{services: [{id: inbox, type: inbox, path: /inbox}, {id: poll, type: poll, path: /poll}],
        collections: [{name: feed, service_ids: [inbox, poll]}]}`,
    );
    const admin = clientOf(edge, 'admin', 'admin-pass');
    const contents = Array.from({ length: 2500 }, (_, at) => `block ${at}`);
    await admin.fill('feed', contents);
    expect((await admin.poll('feed', '<t:Poll_Parameters/>')).contents).toEqual(contents);
  });

  test('sets up the tracker, with the token only, and reports a finding', async () => {
    const first = { org_name: 'Red Team', username: 'olive', password: PASSWORD };
    await expectRefusal(apiClient(edge).send('POST', '/bootstrap', first), 403, /setup_token/);
    owner = cookieClient(
      edge,
      await apiClient(edge).send('POST', '/bootstrap', { ...first, setup_token: 'a token' }),
    );
    pentest = await newPentest(owner, { status: 'active' });
    await owner.post(`${pentest.path}/findings`, { title: 'Telnet is open', severity: 'high' });
    const vector = 'CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N';
    expect(await owner.get(`/cvss/score?vector=${vector}`)).toMatchObject({ score: 9.3 });
    await times(4, () => owner.get(`${pentest.path}/report.html`));
    const download = async (name) => (await owner.send('GET', `${pentest.path}/${name}`)).bytes;
    expect(`${await download('report.html')}`).toContain('Telnet is open');
    for (const name of ['report.docx', 'findings.xlsx'])
      expect(`${Buffer.concat(Object.values(unzipSync(await download(name))))}`).toContain('Telnet is open');
    expect(await owner.get('/ready')).toEqual({ status: 'ready' });
    expect((await owner.get('/openapi.json')).openapi).toBe('3.1.0');
  });

  test('serves the panel, whose files are the same with gzip and without', async () => {
    const links = (await (await fetch(edge.url)).text()).match(/panel\/[\w.-]+/g);
    expect(links).toHaveLength(3);
    for (const link of [...links, ...links]) {
      const get = (coding) => fetch(`${edge.url}/${link}`, { headers: { 'Accept-Encoding': coding } });
      const [packed, plain] = [await get('gzip'), await get('identity')];
      // The icon is too small to gain by it.
      const codings = [link.endsWith('.svg') ? null : 'gzip', null];
      expect([packed, plain].map(({ headers }) => headers.get('Content-Encoding'))).toEqual(codings);
      expect(await packed.text()).toBe(await plain.text());
    }
  });

  test('says what needs a host or a file store', async () => {
    const send = (path, body) => owner.send('POST', pentest.path + path, body);
    await owner.post(`${pentest.path}/assets/scope`, { value: '192.0.2.1', scope: 'in_scope' });
    await expectRefusal(
      send('/scans', { tool: 'nmap', targets: ['192.0.2.1'] }),
      400,
      /host cannot run scan tools/,
    );
    await expectRefusal(send('/files/reveal', {}), 409, /host cannot open folders/);
    await expectRefusal(send('/files/upload', uploadForm('notes', 'notes.txt')), 409, /no file store/);
    await expectRefusal(
      send('/ingest', uploadForm('<nmaprun scanner="nmap"/>', 'scan.xml')),
      409,
      /no file store/,
    );
    expect(await queryPostgres(database.url, 'select key from tracker_loose_files')).toEqual([]);
  });

  test('serves writers, large posts and sign-ins that come together', async () => {
    const [small, large, signIns] = await Promise.all([
      times(8, () => post([identity()])),
      times(3, () => post([identity('x'.repeat(SMALL_BODY_BYTES))])),
      times(4, () => apiClient(edge).send('POST', '/session', { username: 'olive', password: PASSWORD })),
    ]);
    expect([...small, ...large].map((status) => status.success_count)).toEqual(Array(11).fill(1));
    expect(signIns.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
    const manifest = await (await taxii(OBJECTS.replace('objects', 'manifest'))).json();
    expect(manifest.objects).toHaveLength(61);
  });

  test('a large post that is given up holds no other back', async () => {
    const headers = { Authorization: token, 'Content-Type': TAXII, 'Content-Length': 16 * SMALL_BODY_BYTES };
    const abandoned = request(edge.url + OBJECTS, { method: 'POST', headers }).on('error', () => {});
    onTestFinished(() => void abandoned.destroy());
    // More than the sockets can buffer, so the worker is reading it.
    await new Promise((resolve) => abandoned.write(' '.repeat(8 * SMALL_BODY_BYTES), resolve));
    abandoned.destroy();
    expect(await post([identity('x'.repeat(SMALL_BODY_BYTES))])).toMatchObject({ success_count: 1 });
  });

  test('wrong passwords sent together get ten verdicts', async () => {
    const replies = await times(14, (at) =>
      taxii(OBJECTS, { headers: { Authorization: basic('nobody', at) } }),
    );
    expect(replies.map(({ status }) => status).sort()).toEqual([
      ...Array(10).fill(401),
      ...Array(4).fill(429),
    ]);
  });

  test('its schedule removes what has expired', async () => {
    await queryPostgres(database.url, 'update parapet_sign_in_failures set expires_at = now()');
    expect(await edge.runSchedule()).toMatchObject({ outcome: 'ok' });
    expect(await queryPostgres(database.url, 'select key from parapet_sign_in_failures')).toEqual([]);
  });

  test('leaves no connection open, and no request hung', async () => {
    const others = `select state from pg_stat_activity
      where datname = current_database() and backend_type = 'client backend' and pid <> pg_backend_pid()`;
    await expect.poll(() => queryPostgres(database.url, others), { timeout: 30_000 }).toEqual([]);
    expect(edge.output()).not.toMatch(/hung|different request/);
  });

  test('given a bucket, keeps files and imports reports', async () => {
    const seaweed = await startSeaweed();
    onTestFinished(seaweed.stop);
    const stocked = await startWorkerd({ ...env, S3: seaweed.settings.s3 });
    onTestFinished(stocked.stop);
    const client = apiClient(stocked, owner.headers);
    await client.post(`${pentest.path}/files/upload`, uploadForm('some notes', 'notes.txt'));
    const { bytes } = await client.send('GET', `${pentest.path}/files/download?path=notes.txt`);
    expect(`${bytes}`).toBe('some notes');
    await client.post(`${pentest.path}/ingest`, uploadForm('<nmaprun scanner="nmap"/>', 'scan.xml'));
    expect(await seaweed.list()).toHaveLength(2);

    const { id } = await client.post(`${pentest.path}/findings`, { title: 'With WebP' });
    await client.post(`/findings/${id}/attachments`, uploadForm(LOSSY_WEBP, 'page.webp'));
    const report = await client.send('GET', `${pentest.path}/report.docx`);
    expect(Object.keys(unzipSync(report.bytes)).join()).toMatch(/media\/[\w-]+\.png/);
  });
});
