import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { buildFolder, projectRoot, scratchFolder } from '../../support/paths.ts';
import { launcher, spawnProgram } from '../../support/program.ts';
import { basic, clientOf, idsOf, stix, useExchange } from '../../taxii/client.ts';

const provider = useExchange();

const AMBER = 'marking-definition--f88d31f6-486f-44da-b317-01333bde0b82';
const RED = 'marking-definition--5e57c739-391a-4eb3-b6be-7d15ca92d5ed';

const indicator = (type, value, properties = {}) =>
  stix('indicator', {
    pattern: `[${type}:value = '${value}']`,
    pattern_type: 'stix',
    valid_from: '2020-01-01T00:00:00Z',
    ...properties,
  });

const block = indicator('ipv4-addr', '198.51.100.0/24', { object_marking_refs: [AMBER] });
const name = indicator('domain-name', 'login.example', { confidence: 80 });
const secret = indicator('ipv4-addr', '203.0.113.9', { object_marking_refs: [RED] });
const mirrored = [
  block,
  name,
  secret,
  indicator('ipv4-addr', '192.0.2.1', { valid_until: '2021-01-01T00:00:00Z' }),
  indicator('ipv4-addr', '192.0.2.2', { revoked: true }),
  indicator('ipv4-addr', '10.0.0.0/8'),
];
const own = indicator('ipv4-addr', '192.0.2.77');

/** Runs the commands in one shell, and gives what the one that holds some words printed. */
async function runAll(commands: string[], cwd: string, typed: string) {
  const script = [
    `taxii-cli() { ${[...launcher(), join(buildFolder, 'taxii-cli.js')].map((word) => `'${word}'`).join(' ')} "$@"; }`,
    ...commands.flatMap((command) => [command, "printf '\\0'"]),
  ];
  const env = { PATH: process.env.PATH, HOME: cwd, DENO_NO_UPDATE_CHECK: '1' };
  const running = promisify(execFile)('bash', ['-e', '-c', [...script, 'printf %s "$KEY"'].join('\n')], {
    cwd,
    env,
  });
  running.child.stdin.end(typed);
  const outputs = (await running).stdout.split('\0');
  return {
    key: outputs.at(-1),
    printedBy: (words: string) => outputs[commands.findIndex((command) => command.includes(words))],
  };
}

test('the guide to running a sharing hub works as written', async () => {
  const source = await provider.newCollection();
  await provider.create('accounts', {
    username: 'hub',
    password: 'from the provider',
    permissions: { [source.id]: ['read'] },
  });
  expect((await provider.admin.add(source.path, mirrored)).body.success_count).toBe(6);
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'provider-password.txt'), 'from the provider\n');
  writeFileSync(join(cwd, 'bundle.json'), JSON.stringify({ type: 'bundle', objects: [own] }));

  const guide = readFileSync(join(projectRoot, 'docs/guides/run-a-sharing-hub.md'), 'utf8');
  const [start, ...written] = [...guide.matchAll(/```sh\n(.*?)\n```/gs)].flatMap(([, lines]) =>
    lines.split(/(?<!\\)\n/),
  );
  const [program, ...args] = start.split(' ');
  const hub = spawnProgram([...args, '--port', '0'], { program, cwd });
  onTestFinished(async () => void (await hub.signal('SIGTERM')));
  const [, url, password] = await hub.waitFor(/listening on (\S+)\n.*TAXII password: (\S+)\n/s);

  const commands = written.map((command) =>
    command
      .replace('http://127.0.0.1:9000', url)
      .replace(/https:\/\/taxii\.example\.org\S+/, `${provider.server.url}${source.path}/`),
  );
  // An address that is added to the guide must not be contacted.
  expect(new Set(commands.join(' ').match(/\w+:\/\/[^/\s]+/g))).toEqual(new Set([provider.server.url, url]));
  const { key, printedBy } = await runAll(commands, cwd, 'a password of the analyst\n');

  expect(printedBy('feed add')).toContain('Feed 1: 6 stored, 0 unchanged, 0 refused');
  expect(printedBy('feed list')).toMatch(/^1\t\S+\tPhishing\twaiting\t\S+Z\t6\t0\t\n$/);
  expect(printedBy('feed show')).toMatch(/Credentials +username, password\nInterval +15m\n/);
  expect(printedBy('push')).toBe('Pushed 1 object to phishing\n');
  const objects = '/taxii2/default/collections/phishing/objects/?';
  expect(await clientOf({ url }, basic('admin', password)).walk(objects)).toEqual([...mirrored, own]);

  const [headers, body] = printedBy('/objects/').split('\r\n\r\n');
  expect(headers).toMatch(/^X-TAXII-Date-Added-Last: /im);
  expect(idsOf(JSON.parse(body).objects)).toEqual(
    idsOf([...mirrored, own].filter((each) => each !== secret)),
  );
  expect(printedBy('lookup').trim().split('\n')).toEqual([
    expect.stringMatching(`^198.51.100.7\tin_force\t.*Phishing\t${block.id}`),
    expect.stringMatching(`^login\\[\\.]example\tin_force\t.*Phishing\t${name.id}`),
    '203.0.113.9\tnot_found',
  ]);
  expect(printedBy('blocklist.txt')).toBe('198.51.100.0/24\n192.0.2.77\n');
  expect(printedBy('--csv').trim().split('\n').slice(1)).toEqual([
    expect.stringMatching(/^login\.example,.*\b80\b/),
  ]);

  expect(printedBy('audit list')).toMatch(/^[^\n]*operator[^\n]*objects\.post[^\n]*\n$/);
  expect(printedBy('audit polls')).toMatch(/analyst.*Phishing/);
  expect(printedBy('audit credentials')).toContain('siem');
  expect(printedBy('key list')).toMatch(/\tsiem\t\S+\t2040-01-31T/);
  expect(key).toMatch(/^taxii_/);
  expect((await clientOf({ url }, `Bearer ${key}`).get(objects)).status).toBe(401);
  expect(printedBy('prune')).toBe('Would delete 0 object versions\n');
});
