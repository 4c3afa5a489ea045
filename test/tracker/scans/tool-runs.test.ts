import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { subfinderCredentials } from '../../../runtimes/adapters/subfinder-credentials.ts';
import { scratchFolder } from '../../support/paths.ts';
import { expectRefusal } from '../../support/tracker.ts';
import { useScanServer } from './scan-server.ts';

const PROVIDERS = 'shodan: [key-in-file]\ngithub: [$FORGE_TOKEN]\n';

function configHome(files) {
  const home = scratchFolder();
  mkdirSync(join(home, 'subfinder'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, 'subfinder', name), text);
  return home;
}

const fixture = useScanServer(
  {},
  {
    env: {
      SUBFINDER_PROVIDER_CONFIG: join(configHome({ 'keys.yaml': PROVIDERS }), 'subfinder/keys.yaml'),
      XDG_CONFIG_HOME: scratchFolder(),
      HTTPS_PROXY: 'http://user:key-of-proxy@proxy.invalid:3128',
      CENSYS_API_KEY: 'key-in-variable',
      FORGE_TOKEN: 'key-by-name',
    },
  },
);
const failedWith = (cause) => ({ status: 'failed', tasks: [{ error: expect.stringContaining(cause) }] });
const echoed = (ports, ...more) => ['rate = 500', `ports = ${ports}`, ...more, ''].join('\n');
const sources = (...rows) => `\n Source               Duration      Results     Errors\n${rows.join('\n')}\n`;

test('masscan is ended once its countdown is over, and what it printed is imported', async () => {
  const { path, launch, ports } = await fixture.engagement();
  fixture.tool.behave({
    output: `${'Discovered open port 443/tcp on 192.0.2.1'.padEnd(79)}\n`,
    errors: 'rate:  0.00-kpps, 100.00% done, waiting -1-secs, found=1       \r',
    hang: true,
    stubborn: true,
  });
  await (await launch({ tool: 'masscan' })).reaches({ status: 'completed', tasks: [{ error: null }] });
  expect(await ports()).toEqual(['192.0.2.1:443']);
  expect(await fixture.owner.get(`${path}/scan-coverage`)).toMatchObject({ ports: 1 });
  expect(fixture.processesLeft()).toEqual([]);
});

test.each([
  [echoed('80', 'range = 192.0.2.1', 'range = 192.0.2.8/30'), 'masscan.conf adds the target 192.0.2.8/30'],
  [echoed('23,80', 'range = 192.0.2.1'), 'masscan.conf adds the port 23'],
  [echoed('80,U:53', 'range = 192.0.2.1'), 'masscan.conf adds the port U:53'],
  [echoed('80', 'range = 192.0.2.1', 'shard = 1/2'), 'masscan.conf sets shard'],
])('masscan does not run with settings of its own that change the scan (%#)', async (echo, cause) => {
  const { launch } = await fixture.engagement();
  fixture.tool.behave({ echo });
  await (await launch({ tool: 'masscan', options: { ports: '80' } })).reaches(failedWith(cause));
  expect(fixture.calls()).toEqual([]);
});

test("what masscan's own settings exclude is named, and not covered", async () => {
  const { path, launch } = await fixture.engagement();
  fixture.tool.behave({ echo: echoed('1-100', 'range = 192.0.2.0/31') });
  const scan = await launch({ tool: 'masscan', targets: ['192.0.2.0/30'], options: { ports: '1-100' } });
  await scan.reaches({
    status: 'completed',
    tasks: [{ left_out: [expect.stringContaining('masscan.conf')] }],
  });
  expect(await fixture.owner.get(`${path}/scan-coverage`)).toMatchObject({ ports: 2 });
});

test('a rate that a profile cannot hold is refused, naming the one that can', async () => {
  const { path } = await fixture.engagement();
  for (const profile of [undefined, 'full', 'udp']) {
    const launch = { tool: 'nmap', profile, targets: ['192.0.2.1'], options: { rate: 1 } };
    await expectRefusal(
      fixture.owner.send('POST', `${path}/scans`, launch),
      400,
      /rate of 1.* profile quick/,
    );
  }
});

test('a scan of a few ports covers nothing', async () => {
  const { path, launch } = await fixture.engagement();
  await (await launch({ targets: ['192.0.2.0/24'], options: { ports: '22' } })).reaches('completed');
  expect(await fixture.owner.get(`${path}/scan-coverage`)).toMatchObject({
    discovery: 0,
    ports: 0,
    services: 0,
  });
});

test("subfinder gets the operator's keys and proxy, which no member sees", async () => {
  const { launch, mark } = await fixture.engagement();
  await mark('example.com', 'in_scope');
  const errors = '[WRN] https://source.invalid/?key=key-in-file failed\n[FTL] Could not run enumeration\n';
  fixture.tool.behave({ exitCode: 1, errors });
  const scan = await launch({ tool: 'subfinder', targets: ['example.com'] });
  expect(JSON.stringify(await scan.reaches(failedWith('Could not run enumeration')))).not.toContain('key-');

  const [{ args, files, environment }] = fixture.calls();
  const fileAfter = (flag) => files[args[args.indexOf(flag) + 1]];
  expect(fileAfter('-pc')).toBe(PROVIDERS);
  expect(fileAfter('-config')).toBe('proxy: "http://user:key-of-proxy@proxy.invalid:3128"\n');
  expect(environment).toMatchObject({ CENSYS_API_KEY: 'key-in-variable', FORGE_TOKEN: 'key-by-name' });

  fixture.tool.behave({});
  await (await launch()).reaches('completed');
  expect(JSON.stringify(fixture.calls()[1])).not.toContain('key-');
});

test.runIf(process.platform === 'linux')(
  "of subfinder's usual files, the keys and the proxy are taken",
  async () => {
    const options = '# proxy: \nactive: true\nproxy: "socks5://proxy.invalid:1080" # ours\n';
    const XDG_CONFIG_HOME = configHome({ 'provider-config.yaml': PROVIDERS, 'config.yaml': options });
    expect(await subfinderCredentials({ XDG_CONFIG_HOME, SVC_TAXII_AUTH_SECRET: 'ours' })).toEqual({
      files: { 'providers.yaml': PROVIDERS, 'options.yaml': 'proxy: "socks5://proxy.invalid:1080"\n' },
      variables: {},
    });
  },
);

test('subfinder that finds nothing has completed only if a source answered', async () => {
  const { launch, mark } = await fixture.engagement();
  await mark('example.com', 'in_scope');
  const unreachable = ' crtsh                12ms                0          2';
  for (const [errors, expected] of [
    [sources(unreachable), failedWith("None of subfinder's sources answered")],
    [sources(unreachable, ' hackertarget         1.204s              0          0'), 'completed'],
    [
      '[ERR] Could not read providers from providers.yaml: yaml: line 2\n',
      failedWith('provider-config.yaml'),
    ],
  ]) {
    fixture.tool.behave({ errors });
    await (await launch({ tool: 'subfinder', targets: ['example.com'] })).reaches(expected);
  }
});
