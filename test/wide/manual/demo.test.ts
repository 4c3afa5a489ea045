import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import { buildFolder, projectRoot, scratchFolder } from '../../support/paths.ts';
import { allItems, signIn } from '../../support/tracker.ts';
import { basic, clientOf } from '../../taxii/client.ts';

// A checkout whose `dist` is the build under test.
const checkout = scratchFolder();
for (const name of ['cli', 'lib', 'runtimes', 'package.json'])
  cpSync(join(projectRoot, name), join(checkout, name), { recursive: true });
symlinkSync(join(projectRoot, 'node_modules'), join(checkout, 'node_modules'));
symlinkSync(buildFolder, join(checkout, 'dist'));

function startDemo(args, env = {}) {
  const child = spawn('npm', ['run', 'demo', '--ignore-scripts', '--', ...args], {
    cwd: checkout,
    env: { ...process.env, ...env },
  });
  onTestFinished(() => void child.kill());
  const demo = { child, output: '', closed: once(child, 'close') };
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text) => {
      demo.output += text;
    });
  return demo;
}

test("serves the example apart from the user's data, and leaves nothing behind", async () => {
  const own = scratchFolder();
  const demo = startDemo(['--port', '0'], {
    SVC_TAXII_DATA_DIR: own,
    SVC_TAXII_CONFIG: join(own, 'missing.toml'),
    SVC_TAXII_DB_CONNECTION: 'not a database',
    DATABASE_URL: 'not a database',
  });
  await expect.poll(() => demo.child.exitCode !== null || demo.output.includes('Ctrl-C')).toBe(true);
  expect(demo.output).toContain('ready at http://127.0.0.1:');
  const printed = (label) => new RegExp(`${label} +(.+)`).exec(demo.output)[1];
  const server = { url: printed('ready at').slice(0, -1) };
  const folder = printed('data is in');

  const owner = await signIn(server, printed('Owner:'), printed('Password:'));
  const viewer = await signIn(server, printed('Viewer:'), printed('Password:'));
  expect([(await owner.get('/me')).role, (await viewer.get('/me')).role]).toEqual(['owner', 'viewer']);
  const pentests = await allItems(viewer, '/pentests');
  expect(pentests.map(({ status }) => status).sort()).toEqual(['active', 'active', 'completed', 'planning']);
  const [path, scan] = ['EXT-01', 'SCAN-01'].map(
    (wanted) => `/pentests/${pentests.find(({ code }) => code === wanted).id}`,
  );

  const assets = await allItems(viewer, `${path}/assets`);
  expect(assets.filter(({ kind }) => kind === 'ip').length).toBeGreaterThanOrEqual(30);
  for (const { value } of assets)
    expect(value).toMatch(
      /^(192\.0\.2\.|198\.51\.100\.|203\.0\.113\.|2001:db8:|com\.example\.)|example\.com(\/|$)/,
    );
  expect((await viewer.get(`${path}/summary`)).coverage.by_status.failed).toBe(5);
  const findings = await allItems(viewer, `${path}/findings`);
  expect(new Set(findings.map(({ severity }) => severity)).size).toBe(5);
  expect(new Set(findings.map(({ status }) => status)).size).toBe(4);
  const { id } = findings.find(({ severity }) => severity === 'critical');
  expect(await allItems(viewer, `/findings/${id}/attachments`)).toMatchObject([
    { content_type: 'image/png', caption: expect.any(String) },
  ]);
  expect((await viewer.get(`${path}/report/checks`)).items).toEqual([]);
  expect((await viewer.get(`${scan}/summary`)).triage).toMatchObject({
    drafts: 2,
    occurrences: 1,
    proposals: 1,
    in_review: 1,
  });
  const [reviewed] = await allItems(viewer, `${scan}/findings?review=in_review`);
  expect(await allItems(viewer, `/findings/${reviewed.id}/comments`)).toHaveLength(1);

  const admin = clientOf(server, basic(printed('TAXII username:'), printed('TAXII password:')));
  const objectsIn = (alias) => admin.walk(`/taxii2/default/collections/${alias}/objects/?`);
  expect(await objectsIn('intel')).toHaveLength(20);
  await expect.poll(() => objectsIn('mirror')).toEqual(await objectsIn('intel'));
  expect(parse(readFileSync(join(folder, 'parapet.toml'), 'utf8')).scan.allow).toEqual([
    '127.0.0.0/8',
    '::1',
  ]);

  demo.child.kill('SIGINT');
  await demo.closed;
  expect(existsSync(folder)).toBe(false);
  expect(readdirSync(own)).toEqual([]);
});

test('names a port that cannot be one', async () => {
  const demo = startDemo(['--port', '70000']);
  expect((await demo.closed)[0]).toBe(1);
  expect(demo.output).toContain('--port must be a number from 0 to 65535, not "70000"');
});
