import { renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../support/server.ts';
import { expectRefusal } from '../../support/tracker.ts';
import { FOUND, useScanServer } from './scan-server.ts';

const masscan = join(scratchFolder(), 'masscan');
const fixture = useScanServer({ masscan });
const targetsOf = ({ args }) => args.slice(args.indexOf('--') + 1);

test('a tool is looked for at start and again at each launch', async () => {
  const { path, launch } = await fixture.engagement();
  const listed = async () => (await fixture.owner.get(`${path}/scan-tools`)).items;
  const refused = () =>
    expectRefusal(
      fixture.owner.send('POST', `${path}/scans`, { tool: 'masscan', targets: '192.0.2.1' }),
      400,
      /^masscan is not installed$/,
    );
  expect(await listed()).toMatchObject([
    { id: 'nmap', available: true, version: '7.93', profiles: expect.arrayContaining(['quick']) },
    { id: 'masscan', available: false, version: null, error: 'masscan is not installed' },
    { id: 'naabu', available: true, version: '2.6.1' },
    { id: 'subfinder', available: true },
  ]);
  await refused();

  symlinkSync(fixture.tool.path, masscan);
  await fixture.owner.patch(path, { scans_paused: true });
  const scan = await launch({ tool: 'masscan' });
  expect((await listed())[1]).toMatchObject({ available: true, version: '1.3.2' });

  renameSync(masscan, `${masscan}.gone`);
  await fixture.owner.patch(path, { scans_paused: false });
  await scan.reaches({ status: 'failed', tasks: [{ error: 'masscan is not installed' }] });
  await refused();
  expect(fixture.calls()).toEqual([]);
});

test('a refused target is named, and never reaches the tool', async () => {
  const { path, mark } = await fixture.engagement();
  await mark('192.0.2.9', 'out_of_scope');
  const spellings = ['192.0.2.9', ' 192.0.2.9/32', '::ffff:192.0.2.9', '::ffff:c000:209', '192.0.2.011'];
  const numbers = ['3221225993', '0xc0000209', '192.0.521'];
  const outside = ['198.51.100.1', '192.0.2.0/23', '192.0.2.1,198.51.100.1', '192.0.2-3.1', 'other.invalid'];
  const options = ['-iL', '--script=all', '192.0.2.1 -iR 5', '-oN/tmp/x'];
  for (const target of [...spellings, ...numbers, ...outside, ...options]) {
    const { status, body } = await fixture.owner.send('POST', `${path}/scans`, {
      tool: 'nmap',
      targets: ['192.0.2.1', target],
    });
    expect([status, body.error]).toEqual([400, expect.stringContaining(target)]);
  }
  for (const [body, cause] of [
    [{}, /Nothing to scan/],
    [{ targets: [], uncovered: true }, /Nothing to scan/],
    [{ uncovered: true, profile: 'udp' }, /uncovered/],
    [{ targets: ['192.0.2.1'], options: { args: '-A' } }, /args/],
  ])
    await expectRefusal(fixture.owner.send('POST', `${path}/scans`, { tool: 'nmap', ...body }), 400, cause);
  expect((await fixture.owner.get(`${path}/scans`)).total).toBe(0);
  expect(fixture.calls()).toEqual([]);
});

test('an exclusion inside a range is kept from the tool, and the rest is imported and covered', async () => {
  const { path, mark, launch, ports } = await fixture.engagement();
  await mark('192.0.2.2', 'out_of_scope');
  fixture.tool.behave({ output: FOUND });
  const scan = await launch({ targets: ['192.0.2.0/30'] });
  expect(scan).toMatchObject({ status: 'queued', profile: 'services', progress: { total: 1, done: 0 } });

  const { tasks, progress, finished_at } = await scan.reaches('completed');
  expect(fixture.calls().map(targetsOf)).toEqual([['192.0.2.0/31', '192.0.2.3']]);
  expect(progress).toMatchObject({ done: 1, percent: 100, by_status: { completed: 1, queued: 0 } });
  expect(tasks).toMatchObject([
    {
      finished_at,
      commands: [`nmap ${fixture.calls()[0].args.join(' ')}`],
      result: { created: { ports: 1 } },
    },
  ]);
  expect(await ports()).toEqual(['192.0.2.1:22']);
  expect(await fixture.owner.get(`${path}/scan-coverage`)).toMatchObject({ services: 3 });
  expect((await fixture.owner.send('GET', `${scan.path}/tasks/${tasks[0].id}/output`)).bytes.toString()).toBe(
    FOUND,
  );
});

test('range_id and uncovered give real targets, which the audit log shows', async () => {
  const { id, path, range, launch } = await fixture.engagement();
  await fixture.owner.post(`${path}/scan-coverage/mark`, { targets: ['192.0.2.0/25'], stage: 'services' });
  await (await launch({ targets: undefined, uncovered: true, profile: 'quick' })).reaches('completed');
  await expectRefusal(
    fixture.owner.send('POST', `${path}/scans`, { tool: 'naabu', range_id: range.id, uncovered: true }),
    400,
    /No in-scope address is left/,
  );
  await (await launch({ targets: undefined, range_id: range.id, profile: 'quick' })).reaches('completed');

  expect(fixture.calls().map(targetsOf)).toEqual([['192.0.2.128/25'], ['192.0.2.0/24']]);
  const { items } = await fixture.owner.get(`/audit?pentest_id=${id}`);
  expect(items.slice(0, 2).map(({ details }) => details)).toMatchObject([
    { tool: 'nmap', profile: 'quick', range_id: range.id, targets: ['192.0.2.0/24'] },
    { uncovered: true, targets: ['192.0.2.128/25'] },
  ]);
});

test('uncovered takes as much of a huge range as one scan can hold', async () => {
  const { path } = await fixture.engagement();
  await fixture.owner.patch(path, { scans_paused: true });
  await fixture.owner.post(`${path}/ip-ranges`, { cidr: '2001:db8::/32', scope: 'in_scope' });
  const { tasks } = await fixture.owner.post(`${path}/scans`, {
    tool: 'nmap',
    profile: 'Quick',
    uncovered: true,
  });
  expect(tasks.slice(0, 3).map(({ target }) => target)).toEqual([
    '192.0.2.0/24',
    '2001:db8::/112',
    '2001:db8::1:0/112',
  ]);
  expect(tasks).toHaveLength(17);
});

test('a name is scanned only by in-scope addresses, and its ports are stored under it too', async () => {
  const { path, mark, launch, ports } = await fixture.engagement();
  await fixture.owner.post(`${path}/assets`, { kind: 'domain', value: 'localhost', scope: 'in_scope' });
  await (await launch({ targets: ['localhost'] })).reaches({
    status: 'skipped',
    progress: { done: 0, percent: 0 },
    tasks: [{ status: 'skipped', error: expect.stringContaining('127.0.0.1') }],
  });
  expect(fixture.calls()).toEqual([]);

  for (const address of ['127.0.0.1', '::1']) await mark(address, 'in_scope');
  fixture.tool.behave({ output: FOUND.replace('192.0.2.1', '127.0.0.1') });
  await (await launch({ targets: ['localhost'] })).reaches({ tasks: [{ status: 'completed' }] });
  expect(targetsOf(fixture.calls()[0])).toEqual(['127.0.0.1']);
  expect((await ports()).sort()).toEqual(['127.0.0.1:22', 'localhost:22']);
});

test("naabu's and subfinder's results are imported", async () => {
  const { path, mark, launch, ports } = await fixture.engagement();
  fixture.tool.behave({ output: '{"ip":"192.0.2.1","port":443,"protocol":"tcp","tls":false}\n' });
  await (await launch({ tool: 'naabu' })).reaches('completed');
  expect(await ports()).toEqual(['192.0.2.1:443']);

  await mark('example.com', 'in_scope');
  fixture.tool.behave({ output: '{"host":"www.example.com","input":"example.com","source":"crtsh"}\n' });
  await (await launch({ tool: 'subfinder', targets: ['Example.com.'] })).reaches('completed');
  expect(fixture.calls()[1].args).toContain('example.com');
  expect((await fixture.owner.get(`${path}/observations?kind=subdomain`)).items).toMatchObject([
    { value: 'www.example.com' },
  ]);
});

test('failures say why and cover nothing; finished scans are filtered and deleted', async () => {
  const { path, launch } = await fixture.engagement();
  fixture.tool.behave({ exitCode: 1, errors: `${'noise\n'.repeat(900)}\x1b[31mneeds\0root\x1b[0m\n` });
  const failed = await launch();
  const { tasks } = await failed.reaches('failed');
  expect(tasks[0].error).toMatch(/^nmap exited with code 1: .*\nneeds root$/s);
  await expectRefusal(
    fixture.owner.send('GET', `${failed.path}/tasks/${tasks[0].id}/output`),
    404,
    /no output/,
  );

  fixture.tool.behave({ output: 'Segmentation fault' });
  await (await launch()).reaches({
    status: 'failed',
    tasks: [{ error: expect.stringContaining('could not be read'), output_size: 18 }],
  });
  expect(await fixture.owner.get(`${path}/scan-coverage`)).toMatchObject({ services: 0 });

  fixture.tool.behave({ output: '\n' });
  await (await launch({ targets: ['192.0.2.77'] })).reaches({
    status: 'completed',
    tasks: [{ result: null }],
  });
  await fixture.owner.patch(path, { scans_paused: true });
  const waiting = await launch();
  const listed = async (query) =>
    (await fixture.owner.get(`${path}/scans?${query}`)).items.map((s) => s.status);
  expect(await listed('status=failed,queued')).toEqual(['queued', 'failed', 'failed']);
  expect(await listed('q=2.77&tool=nmap')).toEqual(['completed']);

  await expectRefusal(fixture.owner.send('DELETE', waiting.path), 409, /cancel it first/);
  await fixture.owner.delete(failed.path);
  expect(await fixture.owner.delete(`${path}/scans`)).toEqual({ deleted: 2 });
  expect(await listed('')).toEqual(['queued']);
});

test('an alias of an excluded asset is refused as a target, and cut out of a range', async () => {
  const { owner } = fixture;
  const { path, launch, mark } = await fixture.engagement();
  await mark('*.example.org', 'in_scope');
  await mark('*.internal.example.org', 'out_of_scope');
  const asset = await owner.post(`${path}/assets`, { kind: 'domain', value: 'db.internal.example.org' });
  for (const value of ['192.0.2.1', 'sql.example.org', '*.old.example.org'])
    await owner.post(`/assets/${asset.id}/aliases`, { value });
  for (const [tool, target] of [
    ['nmap', '::ffff:192.0.2.1'],
    ['nmap', 'SQL.example.org.'],
    ['naabu', 'a.old.example.org'],
    ['subfinder', 'sql.example.org'],
  ]) {
    const sent = owner.send('POST', `${path}/scans`, { tool, targets: [target] });
    await expectRefusal(sent, 400, /is an alias of db.internal.example.org.* is out of scope/);
  }
  await (await launch({ targets: ['192.0.2.0/30'] })).reaches('completed');
  expect(fixture.calls().map(({ args }) => args.slice(-3))).toEqual([['--', '192.0.2.0', '192.0.2.2/31']]);
  const rest = await launch({ targets: ['192.0.2.0/29'], uncovered: true });
  await rest.reaches({ status: 'completed', tasks: [{ target: '192.0.2.4/30' }] });
});
