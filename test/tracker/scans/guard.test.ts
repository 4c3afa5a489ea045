import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseSettings } from '../../../lib/config/settings.ts';
import { tools } from '../../../lib/tracker/scans/tools/index.ts';
import { parsePorts } from '../../../lib/tracker/scans/tools/ports.ts';
import { addressText, parseRange } from '../../../lib/tracker/values/addresses.ts';
import { aimedAt, useGuard } from './guarded.ts';

const engagement = useGuard();
const portScanners = ['nmap', 'masscan', 'naabu'];
const everything = ['0.0.0.0/0', '::/0'];
const subfinder = { tool: 'subfinder' };
const usual = () =>
  engagement(
    ['192.0.2.0/24', '2001:db8::/120', 'app.example.com', '*.example.org'],
    ['192.0.2.5', '192.0.2.128/25', 'db.example.org'],
  );
const refused = (pending, cause) =>
  expect(pending).rejects.toMatchObject({ status: 400, message: expect.stringContaining(cause) });
const skipped = (cause) => ({ skip: expect.stringContaining(cause) });

describe('targets', () => {
  test('each comes once, in one spelling', async () => {
    const { launch } = await usual();
    const spellings = {
      '192.0.2.1': [' 192.0.2.1 ', '::FFFF:192.0.2.1', '::ffff:c000:201', '192.0.2.1/32', '192.0.2.1-1'],
      '192.0.2.0/24': ['192.0.2.77/24', '192.0.2.0-255', '::ffff:192.0.2.0/120'],
      '192.0.2.3-192.0.2.9': ['192.0.2.3-9', '192.0.2.3 – 192.0.2.9'],
      '2001:db8::1': ['[2001:DB8:0::1]', '2001:db8::1/128'],
      'app.example.com': ['APP.Example.com.', 'app.example.com'],
      'xn--bcher-kva.example.org': ['bücher.example.org'],
    };
    expect(await launch(Object.values(spellings).flat())).toEqual({
      profile: 'services',
      targets: Object.keys(spellings),
    });
  });

  test('what is excluded or undecided is refused and skipped, however it is spelled', async () => {
    const { launch, plan, alias } = await usual();
    await alias('app.example.com', 'alias.example.com');
    await alias('app.example.com', '198.51.100.9');
    const causes = {
      'is out of scope': [
        '192.0.2.5',
        '::ffff:192.0.2.5',
        '[::FFFF:C000:205]',
        '192.0.2.5/32',
        '192.0.2.192/26',
        'DB.example.org.',
        'ｄｂ.example.org',
      ],
      'is not in scope': [
        '198.51.100.1',
        '::192.0.2.1',
        '2001:db8::100',
        'example.org',
        'x.app.example.com',
        'alias.example.com',
        '198.51.100.9',
        'AS64496',
      ],
    };
    for (const [cause, targets] of Object.entries(causes)) {
      for (const target of targets) {
        await refused(launch(['192.0.2.1', target]), `Cannot scan "${target}": `);
        await refused(launch([target]), cause);
        expect(await plan(target), target).toEqual(skipped(cause));
      }
    }
    await refused(launch(['192.0.2.0/23']), '192.0.3.0 is not in scope');
  });

  test('odd spellings and options are refused even when everything is in scope', async () => {
    const { launch, plan } = await engagement([...everything, '*.example.com', '*.com']);
    const odd = [
      ...[
        '0300.0.2.5',
        '192.0.2.05',
        '0xc0000205',
        '0xc0.0.2.5',
        '3221225989',
        '192.517',
        '192.0.2.5.',
        '１９２.0.2.5',
      ],
      ...[
        '::ffff:192.0.2.05',
        '2001:db8::1%eth0',
        '192.0.2.*',
        '192.0.1-2.5',
        '192.0.2.1,5',
        '192.0.2.9-3',
        '192.0.2.0/33',
      ],
      ...[
        '-iL',
        '--script=x.example.com',
        '-a.example.com',
        '-192.0.2.1',
        '192.0.2.1 -A',
        '192.0.2.1\n192.0.2.5',
      ],
      ...[
        'a.example.com,b.example.com',
        'a.example.com/24',
        'a.example.com:80',
        'https://a.example.com/',
        '$(id).example.com',
      ],
      ...[
        '',
        ' ',
        '.',
        '*',
        '*.*.example.com',
        'a\0.example.com',
        '\ud800.example.com',
        `${'a'.repeat(5000)}.example.com`,
      ],
    ];
    for (const tool of Object.keys(tools)) {
      for (const target of odd) {
        await refused(launch([target], { tool }), 'Cannot scan');
        expect(await plan(target, { tool }, ['192.0.2.1']), target).toHaveProperty('skip');
      }
    }
    await refused(launch(['*.example.com']), 'not a wildcard');
  });

  test('any text is refused, or becomes a plain target that stays the same', async () => {
    const { launch } = await engagement([...everything, '*.com']);
    const pieces = [
      '192.0.2.',
      '2001:db8::',
      '::ffff:',
      '1',
      '0',
      '28',
      'a',
      '.com',
      '0x',
      ...'-/.:,*[] \n%',
    ];
    const property = fc.asyncProperty(
      fc.array(fc.constantFrom(...pieces), { maxLength: 5 }),
      async (parts) => {
        const outcome = await launch([parts.join('')]).catch((error) => error);
        if (outcome instanceof Error) return void expect(outcome).toHaveProperty('status', 400);
        expect(outcome.targets[0]).toMatch(/^[\da-z:][\da-z.:/-]*$/);
        expect(await launch(outcome.targets)).toEqual(outcome);
      },
    );
    await fc.assert(property, { seed: 5, numRuns: 1000 });
  });

  test('sizes are limited', async () => {
    const { launch } = await engagement(everything);
    const blocks = (count) => Array.from({ length: count }, (_, index) => `10.${index}.0.0/16`);
    const hosts = (count) => Array.from({ length: count }, (_, index) => `10.0.${index >> 8}.${index & 255}`);
    expect((await launch(blocks(16))).targets).toHaveLength(16);
    expect((await launch(hosts(4096))).targets).toHaveLength(4096);
    await refused(launch(blocks(17)), 'at most 1048576 addresses');
    await refused(launch(hosts(4097)), 'at most 4096 targets');
    await refused(launch([]), 'at least one target');
    for (const wide of ['10.0.0.0-10.1.0.0', '2001:db8::/64', '::ffff:0:0/95']) {
      await refused(launch([wide]), 'at most 65536 addresses');
    }
  });
});

test('a launch needs a known profile and options, and a live engagement, but not an open one', async () => {
  const targets = ['192.0.2.1'];
  const { launch } = await engagement(targets, [], { scans_paused: true, ends_on: '2001-01-01' });
  expect(await launch(targets, { profile: 'Quick' })).toEqual({ profile: 'quick', targets });
  await refused(launch(targets, { profile: 'constructor' }), 'no profile "constructor"; it has discovery');
  await refused(
    launch(targets, { tool: 'masscan', options: { timing: 0 } }),
    'masscan has no option "timing"',
  );
  for (const [fields, settings, cause] of [
    [{ status: 'completed' }, {}, 'is completed'],
    [{}, { scan: { enabled: false } }, 'Scans are disabled'],
  ]) {
    const closed = await engagement(targets, [], fields, settings);
    await refused(closed.launch(targets), cause);
    expect(await closed.plan(targets[0])).toEqual(skipped(cause));
  }
});

describe('what a tool is given', () => {
  test.each(portScanners)('%s gets the remainder of a range, in a file when that is long', async (tool) => {
    const { plan } = await usual();
    expect((await plan('192.0.2.0/29', { tool })).runs.map(aimedAt)).toEqual([
      ['192.0.2.0/30', '192.0.2.4', '192.0.2.6/31'],
    ]);
    const every = (start) => Array.from({ length: 65 }, (_, index) => `192.0.2.${start + 2 * index}`);
    const { runs } = await (await engagement(['192.0.2.0/24'], every(1))).plan('192.0.2.0-129', { tool });
    expect(runs[0].inputFiles).toMatchObject({ 'targets.txt': `${every(0).join('\n')}\n` });
    expect(runs[0].args.join(' ')).not.toContain('192.0.2');
  });

  test('launch and plan agree with an address-by-address reading of the rules', async () => {
    // Wide enough for both ways of loading scope.
    const span = (most) => fc.tuple(fc.nat(400), fc.nat(most)).map(([first, more]) => [first, first + more]);
    const spans = (most) => fc.array(span(most), { maxLength: 3 });
    const address = (offset) => `10.0.${offset >> 8}.${offset & 255}`;
    const text = ([first, last]) => (first === last ? address(first) : `${address(first)}-${address(last)}`);
    const holds = (list, offset) => list.some(([first, last]) => first <= offset && offset <= last);
    const anyTool = fc.constantFrom(...portScanners);
    const property = fc.asyncProperty(
      spans(900),
      spans(60),
      fc.nat(900),
      span(500),
      anyTool,
      async (included, excluded, denied, target, tool) => {
        const { launch, plan } = await engagement(
          included.map(text),
          excluded.map(text),
          {},
          { scan: { deny: [address(denied)] } },
        );
        const rest = Array.from({ length: 901 }, (_, offset) => offset).filter(
          (offset) => holds([target], offset) && !holds(excluded, offset),
        );
        const open = rest.filter((offset) => holds(included, offset) && offset !== denied);
        const status = await launch([text(target)], { tool }).then(
          () => 201,
          (error) => error.status,
        );
        expect(status).toBe(rest.length > 0 && open.length === rest.length ? 201 : 400);
        const { runs = [] } = await plan(text(target), { tool });
        const reached = runs
          .flatMap(aimedAt)
          .map(parseRange)
          .flatMap(({ first, last }) =>
            Array.from({ length: Number(last - first) + 1 }, (_, step) => addressText(first + BigInt(step))),
          );
        expect(reached).toEqual(open.map(address));
        expect(runs).toHaveLength(open.length > 0 ? 1 : 0);
      },
    );
    await fc.assert(property, { seed: 5, numRuns: 100 });
  });

  test('a name becomes its addresses, one run for each family', async () => {
    const { plan } = await usual();
    const resolved = ['2001:DB8::7', '192.0.2.1', '::ffff:192.0.2.1'];
    const { runs, name, addresses } = await plan('app.example.com', {}, resolved);
    expect(runs.map(aimedAt)).toEqual([['192.0.2.1'], ['2001:db8::7']]);
    expect(runs.map(({ args }) => args.includes('-6'))).toEqual([false, true]);
    expect(JSON.stringify(runs)).not.toContain('example');
    expect([name, addresses.size]).toEqual(['app.example.com', 2n]);
  });

  test.each([
    [['192.0.2.1', '198.51.100.1'], '198.51.100.1 is not in scope'],
    [['192.0.2.1', '::ffff:192.0.2.5'], '192.0.2.5 is out of scope'],
    [['192.0.2.1', '192.0.2.9'], "192.0.2.9 is denied by the server's scan.deny"],
    [['192.0.2.1', '-iL'], '"-iL" is not an IP address'],
    [[], 'does not resolve'],
  ])('a name that resolves to %j is skipped', async (resolved, cause) => {
    const { plan } = await engagement(
      ['app.example.com', '192.0.2.0/24'],
      ['192.0.2.5'],
      {},
      { scan: { deny: ['192.0.2.9'] } },
    );
    expect(await plan('app.example.com', {}, resolved)).toEqual(skipped(cause));
  });

  test('subfinder takes an in-scope domain or the parent of an in-scope wildcard', async () => {
    const { launch, plan, mark } = await usual();
    const { targets } = await launch(['app.example.com', 'Example.org.', '*.example.org'], subfinder);
    expect(targets).toEqual(['app.example.com', 'example.org']);
    expect((await plan('example.org', subfinder)).runs.map(({ args }) => args.slice(-2))).toEqual([
      ['-d', 'example.org'],
    ]);
    await refused(launch(['example.com'], subfinder), 'is not in scope');
    await refused(launch(['db.example.org'], subfinder), 'is out of scope');
    await refused(launch(['192.0.2.1'], subfinder), 'takes a domain');
    await mark('example.org', 'out_of_scope');
    expect(await plan('example.org', subfinder)).toEqual(skipped('is out of scope'));
  });

  test.each(portScanners)('excluded ports bind every profile of %s', async (tool) => {
    const excluded_ports = [53, 80, 443, 65535];
    const { launch, plan } = await engagement(['192.0.2.1'], [], { excluded_ports });
    for (const [profile, { ports }] of Object.entries(tools[tool].profiles)) {
      for (const options of [{}, { ports: '79-81' }]) {
        const { runs, parts } = await plan('192.0.2.1', { tool, profile, options });
        const [, given] = / -(?:p |PS)(\S+)/.exec(` ${runs[0].args.join(' ')}`);
        const expected = parsePorts(options.ports ?? ports).filter((port) => !excluded_ports.includes(port));
        expect(parsePorts(given).join()).toBe(expected.join());
        expect(parts[0].ports.join()).toBe(expected.join());
      }
      const none = { tool, profile, options: { ports: '80,443' } };
      await refused(launch(['192.0.2.1'], none), 'excluded_ports');
      expect(await plan('192.0.2.1', none)).toEqual(skipped('excluded_ports'));
    }
  });
});

describe("the operator's limits", () => {
  const beyond = { bind_address: '0.0.0.0' };
  test.each([
    [{}, ['169.254.7.7', '::ffff:169.254.7.7', 'fe80::7', '169.253.255.255-169.254.0.0'], 'link-local'],
    [{}, ['224.0.0.1', 'ff02::1'], 'multicast'],
    [{}, ['255.255.255.255'], 'broadcast'],
    [{}, ['0.0.0.0', '0.1.2.3', '::'], 'unspecified'],
    [beyond, ['127.0.0.1', '127.9.9.9', '::1', '::ffff:127.0.0.1'], 'loopback'],
    [{ trusted_proxies: ['127.0.0.1'] }, ['127.0.0.1'], 'loopback'],
    [{ domain: 'parapet.example.org' }, ['127.0.0.1', '::1'], 'loopback'],
    [{ ...beyond, scan: { allow: [...everything, '127.0.0.1'] } }, ['127.0.0.2', '::1'], 'loopback'],
    [{ scan: { allow: everything, deny: [] } }, ['169.254.7.7'], 'link-local'],
    [
      { scan: { allow: ['192.0.2.0/25'] } },
      ['192.0.2.0/24', '2001:db8::1'],
      "not in the server's scan.allow",
    ],
    [{ scan: { allow: [] } }, ['192.0.2.1'], "not in the server's scan.allow"],
    [{ scan: { allow: ['192.0.2.9'], deny: ['::ffff:192.0.2.8/127'] } }, ['192.0.2.9'], 'scan.deny'],
  ])('%j refuses %j', async (settings, targets, cause) => {
    const { launch } = await engagement(everything, [], {}, settings);
    for (const target of targets) await refused(launch([target]), cause);
  });

  test.each([
    [{}, ['127.0.0.1', '::1', '10.0.0.1']],
    [{ ...beyond, scan: { allow: [...everything, '127.0.0.1'] } }, ['127.0.0.1', '192.0.2.1']],
    [{ scan: { allow: ['169.254.7.0/24'] } }, ['169.254.7.7']],
  ])('%j accepts %j', async (settings, targets) => {
    const { launch } = await engagement(everything, [], {}, settings);
    expect((await launch(targets)).targets).toEqual(targets);
  });

  test.each(['010.0.0.0/8', '127.1', '0x7f000001', '10', 'fe80::1%eth0', '::ffff:010.0.0.1', '10.0.0.0/08'])(
    'the ambiguous entry %s stops the start',
    (entry) => {
      expect(() => parseSettings({ scan: { deny: [entry] } })).toThrow('scan.deny[0]');
      expect(() => parseSettings({ scan: { allow: [entry] } })).toThrow('scan.allow[0]');
    },
  );
});

describe('a running task', () => {
  test.each([
    ['192.0.2.1', '192.0.2.1'],
    ['app.example.com', '192.0.2.1'],
    ['sql.example.org', 'sql.example.org'],
  ])('at %s must stop, and not start again, once %s is an alias of an exclusion', async (target, value) => {
    const { plan, allows, alias } = await usual();
    const planned = await plan(target, {}, ['192.0.2.1']);
    expect(await allows(target, planned)).toBe(true);
    await alias('db.example.org', value);
    expect(await allows(target, planned)).toBe(false);
    expect(await plan(target, {}, ['192.0.2.1'])).toEqual(skipped(`${value} is an alias`));
  });

  test.each([
    ['192.0.2.0/28', '192.0.2.7', 'out_of_scope', {}],
    ['10.0.0.0/16', '10.0.200.0/30', 'out_of_scope', {}],
    ['10.0.0.0/16', '10.0.0.0/8', 'undecided', {}],
    ['app.example.com', '192.0.2.1', 'out_of_scope', {}],
    ['app.example.com', 'app.example.com', 'undecided', {}],
    ['example.org', '*.example.org', 'undecided', subfinder],
  ])('at %s must stop once %s is %s', async (target, marked, scope, choice) => {
    const { plan, allows, mark } = await usual();
    await mark('10.0.0.0/8', 'in_scope');
    const planned = await plan(target, choice, ['192.0.2.1']);
    await mark('192.0.2.99', 'out_of_scope');
    expect(await allows(target, planned, choice)).toBe(true);
    await mark(marked, scope);
    expect(await allows(target, planned, choice)).toBe(false);
  });
});
