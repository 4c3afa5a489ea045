import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  chownSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { bin, version } from '../../../package.json';
import { copyEmptyDatabase } from '../../support/databases.ts';
import { projectRoot } from '../../support/paths.ts';
import { setUpOwner } from '../../support/tracker.ts';

const INSTALLS = [
  ['tarball', 'local', []],
  ['tarball', 'global', ['-g']],
  ['git', 'local', []],
  ['git', 'global', ['-g']],
];
const NOBODY = 65534;
const UNIT = readFileSync(join(projectRoot, 'docs/parapet.service'), 'utf8');
// Without what `npm test` hands down, which would put this checkout's tools within reach.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(SVC_|INIT_CWD|npm_config_(local_)?prefix)/.test(name)),
  ),
  PATH: process.env.PATH.split(':')
    .filter((folder) => !folder.includes('node_modules'))
    .join(':'),
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_prefer_offline: 'true',
};

const run = async (cwd, program, args, more = {}) =>
  (await promisify(execFile)(program, args, { cwd, env: { ...env, ...more } })).stdout;

async function withServer([program, ...args], cwd, use, more = {}) {
  const child = spawn(program, args, { cwd, env: { ...env, SVC_TAXII_PORT: '0', ...more } });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const closed = once(child, 'close');
  try {
    await expect
      .poll(() => child.exitCode !== null || /listening on \S+\n/.test(output), { timeout: 300_000 })
      .toBe(true);
    const [, url] = /listening on (\S+)/.exec(output) ?? expect.fail(output);
    await use(url, child.pid);
  } finally {
    child.kill('SIGTERM');
    await closed;
  }
  expect(child.exitCode, output).toBe(0);
}

describe('the package', () => {
  let home: string;
  let tarball: string;
  function folder(name) {
    mkdirSync(join(home, name), { recursive: true });
    return join(home, name);
  }

  beforeAll(async () => {
    // Not under the run's scratch folder, which another user cannot enter.
    home = mkdtempSync('/tmp/parapet-installs-');
    chmodSync(home, 0o755);
    const clone = folder('clone');
    const files = (await run(projectRoot, 'git', ['ls-files', '-z'])).split('\0').filter(Boolean);
    for (const file of files) cpSync(join(projectRoot, file), join(clone, file));
    const commit =
      'git init -q && git add . && git -c user.name=test -c user.email=test@example.org commit -qm all';
    await run(clone, 'sh', ['-c', commit]);
    tarball = join(home, `parapet-${version}.tgz`);
    const packed = (async () => {
      await run(clone, 'npm', ['ci', '--include=dev']);
      expect(existsSync(join(clone, 'dist')), 'npm ci builds nothing').toBe(false);
      await run(clone, 'npm', ['pack', '--pack-destination', home]);
    })();
    const installs = INSTALLS.map(async ([source, place, flags]) => {
      const prefix = folder(`${source}-${place}`);
      if (place === 'local') writeFileSync(join(prefix, 'package.json'), '{"type": "module"}');
      if (source === 'tarball') await packed;
      let spec = source === 'git' ? `git+file://${clone}` : tarball;
      if (source === 'git' && place === 'global') {
        // As the docs say: npm's own preparation of a git URL collides with `-g`.
        await run(prefix, 'npm', ['pack', spec, '--pack-destination', prefix]);
        spec = join(prefix, `parapet-${version}.tgz`);
      }
      await run(prefix, 'npm', ['install', ...flags, '--prefix', prefix, spec]);
    });
    await Promise.allSettled(installs);
    await Promise.all(installs);
  });
  afterAll(() => rmSync(home, { recursive: true, force: true }));

  test('holds the programs, the types and the docs, and nothing else', async () => {
    const files = (await run(home, 'tar', ['-tzf', tarball])).trim().split('\n');
    const wanted =
      /^package\/(package\.json|LICENSE|[A-Z]+\.md|docs\/.+\.(md|png|service)|dist\/[\w-]+\.js|dist\/types\/.*\.d\.ts)$/;
    expect(files.filter((file) => !wanted.test(file) || /panel\/app\/|\.test\./.test(file))).toEqual([]);
  });

  test.each(INSTALLS)('from a %s, a %s install runs all five programs', async (source, place) => {
    const prefix = folder(`${source}-${place}`);
    const pathOf = (name) => join(prefix, place === 'local' ? 'node_modules/.bin' : 'bin', name);
    const cwd = folder(`${source}-${place}-work`);
    for (const name of Object.keys(bin))
      expect(await run(cwd, pathOf(name), ['--version'])).toContain(version);

    // The service's test, below, makes a database from nothing.
    await copyEmptyDatabase(join(cwd, 'parapet-data'));
    await withServer([pathOf('parapet'), 'serve'], cwd, async (url) => {
      const [script] = /panel\/main-\w+\.js/.exec(await (await fetch(url)).text());
      expect((await fetch(`${url}/${script}`)).status).toBe(200);
      const { key } = await (await setUpOwner({ url })).post('/api-keys', { name: 'installed' });
      const login = { SVC_URL: url, SVC_API_KEY: key };
      await run(cwd, pathOf('parapet-cli'), ['pentest', 'create', 'Acme'], login);
      expect(await run(cwd, pathOf('taxii-cli'), ['collection', 'list'])).toContain('Intelligence');
      const call = JSON.stringify({
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/call',
        params: { name: 'list_engagements', arguments: {} },
      });
      const proxy = spawn(pathOf('parapet-mcp'), { cwd, env: { ...env, ...login } });
      proxy.stdin.write(`${call}\n`);
      const [answer] = await Promise.race([once(proxy.stdout, 'data'), once(proxy, 'close')]);
      proxy.kill();
      expect(`${answer}`).toContain('Acme');
    });
    await expect(run(cwd, pathOf('taxii-server'), ['migrate'])).rejects.toThrow('set database.url');
  });

  test.each(['tarball', 'git'])('from a %s, the library imports with its types', async (source) => {
    const cwd = folder(`${source}-local`);
    writeFileSync(
      join(cwd, 'consumer.ts'),
      `import { createApp, driverOptions, HttpClient, parseSettings, TrackerClient } from 'parapet';
      import postgres from 'postgres';
      const app = createApp({ db: postgres(driverOptions), settings: parseSettings() });
      const http = new HttpClient({ url: 'http://localhost', fetch: async (request) => app.fetch(request, {}) });
      const tracker = new TrackerClient(http);
      const { status }: { status: 'ok' } = await tracker.call('GET /health');
      // @ts-expect-error
      const mistaken = (): Promise<{ name: number }> => tracker.call('GET /pentests/{pentest_id}', { pentest_id: 1 });
      console.log(status);`,
    );
    const nodeTypes = ['--typeRoots', join(projectRoot, 'node_modules/@types'), '--types', 'node'];
    const flags = ['--strict', '--skipLibCheck', 'false', '--module', 'nodenext', ...nodeTypes];
    expect(
      await run(cwd, join(projectRoot, 'node_modules/.bin/tsc'), [...flags, 'consumer.ts']).catch(
        ({ stdout }) => stdout,
      ),
    ).toBe('');
    expect(await run(cwd, 'node', ['consumer.js'])).toBe('ok\n');
  });

  test.each([
    ['as shipped', ''],
    [
      'with raw sockets',
      /```ini\n(.*?)```/s.exec(readFileSync(join(projectRoot, 'docs/reference/server.md'), 'utf8'))[1],
    ],
  ])('systemd finds the unit valid and well confined, %s', async (name, addition) => {
    const unit = join(folder(name.replaceAll(' ', '-')), 'parapet.service');
    writeFileSync(unit, UNIT + addition);
    // An unknown key is only a warning.
    expect(await run(home, 'sh', ['-c', `systemd-analyze verify ${unit} 2>&1`])).not.toContain(
      'parapet.service',
    );
    await run(home, 'systemd-analyze', ['security', '--offline=true', '--threshold=25', unit]);
  });

  test("the unit's command serves as an unprivileged user", async () => {
    const [config, state] = [folder('etc/parapet'), folder('var/lib/parapet')];
    writeFileSync(join(config, 'parapet.toml'), '');
    chownSync(state, NOBODY, NOBODY);
    const command = /^ExecStart=(.*)/m
      .exec(UNIT)[1]
      .replace(/ (\/etc|\/var)\//g, ` ${home}$1/`)
      .split(' ');
    const confined = [
      'setpriv',
      `--reuid=${NOBODY}`,
      `--regid=${NOBODY}`,
      '--clear-groups',
      '--no-new-privs',
      '--bounding-set=-all',
    ];
    const PATH = `${home}/tarball-global/bin:${dirname(process.execPath)}:/usr/bin`;
    const check = async (url, pid) => {
      expect(readFileSync(`/proc/${pid}/status`, 'utf8')).toMatch(/^Uid:\t65534\b.*^CapBnd:\t0+$/ms);
      expect((await fetch(`${url}/taxii2/`)).status).toBe(200);
      expect(readdirSync(state)).toContain('database');
    };
    await withServer([...confined, ...command], state, check, { PATH, HOME: state });
  });
});
