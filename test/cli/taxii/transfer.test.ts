import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BundleReader } from '../../../lib/formats/json/bundle-reader.ts';
import { projectRoot } from '../../support/paths.ts';
import { idsOf, stix, tools, useExchange } from '../../taxii/client.ts';
import { marked, ownTlp } from '../../taxii/tlp/markings.ts';
import { adminCli, scratchFile, taxiiCli } from './taxii-cli.ts';

const { server, admin, newCollection } = useExchange({
  settings: { taxii2: { max_content_length: 20_000, default_pagination_limit: 70 } },
});
const cli = adminCli(server);
const bundleOf = (objects: unknown[]) => JSON.stringify({ type: 'bundle', objects }, null, 2);
const storedIn = async (path: string) => idsOf(await admin.walk(`${path}/objects/?`));

async function cut(text: string, size: number) {
  const bytes = Buffer.from(text);
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
  }
  const found = [];
  for await (const objects of new BundleReader('It').read(chunks()))
    found.push(...objects.map((object) => Buffer.from(object).toString()));
  return found;
}

test('objects are cut out whole, wherever the chunks end', async () => {
  const property = fc.asyncProperty(
    fc.array(fc.json()),
    fc.json(),
    fc.nat(40),
    async (objects, other, size) => {
      const text = `{"x": ${other}, "objects": [ ${objects.join(' , ')} ], "y": ${other}}`;
      expect(await cut(text, size + 1)).toEqual(objects);
      expect(await cut(` [ ${objects.join(' , ')} ] `, size + 1)).toEqual(objects);
    },
  );
  await fc.assert(property, { seed: 1 });
});

test.each(['7', '"]"', '{"type":"tool"}', '{"Objects":[{}]}', '{"objects":{"a":1}}', '{"objects":1}'])(
  '%s is no bundle',
  (text) => expect(cut(text, 3)).rejects.toThrow('It is not a STIX bundle'),
);

test('a bundle past the request limit goes in and comes out with its values untouched', async () => {
  const { id } = await newCollection();
  const objects = [...tools(600), stix('tool', { x_big: 'BIG' })];
  const file = scratchFile('in.json', bundleOf(objects).replace('"BIG"', '[9007199254740993,1.10]'));
  expect(await cli.ok('push', '-c', id, file)).toBe(`Pushed 601 objects to ${id}\n`);

  const pulled = await cli.ok('pull', '-c', id);
  expect(pulled).toContain('[9007199254740993,1.10]');
  expect(JSON.parse(pulled)).toMatchObject({ type: 'bundle', objects: [...objects.slice(0, -1), {}] });

  await cli.ok('pull', '-c', id, '--id', objects[5].id, '-o', `${file}.gz`);
  expect(JSON.parse(gunzipSync(readFileSync(`${file}.gz`)).toString()).objects).toEqual([objects[5]]);
  expect(Object.keys(await cli.json('pull', '-c', id, '--type', 'malware'))).toEqual(['type', 'id']);
  const matched = await cli.json(
    'pull',
    '-c',
    id,
    '--match',
    `name=${objects[5].name}`,
    '--match',
    `id=${objects[5].id}`,
  );
  expect(matched.objects.map((object) => object.id)).toEqual([objects[5].id]);
  expect((await cli.json('pull', '-c', id, '--match', 'revoked=true')).objects).toBeUndefined();
  expect((await cli.run(['pull', '-c', id, '--match', 'nmae=x'])).stderr).toContain('did you mean name?');
  for (const name of [`${file}.csv`, `${file}.csv.gz`])
    expect((await cli.run(['pull', '-c', id, '-o', name])).stderr).toContain('is JSON, and not .csv');

  const under = ['bash', '-o', 'pipefail', '-c', '"$@" | head -c 1', 'bash'];
  expect(await cli.run(['pull', '-c', id], { under })).toEqual({ code: 0, stdout: '{', stderr: '' });
});

test('gzip, byte order marks, UTF-16 and standard input are all read', async () => {
  const { id, path } = await newCollection();
  const forms = [
    (text: string) => gzipSync(text),
    (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
    (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
    (text: string) => gzipSync(Buffer.from(`\ufeff${text}`, 'utf16le')),
  ];
  const objects = forms.map(() => stix('tool', { name: 'Zoë 🙂' }));
  const files = forms.map((form, at) => scratchFile('bundle', form(bundleOf([objects[at]]))));
  const outcome = await cli.run(['push', '-c', id, ...files.slice(0, -1), '-'], { stdin: files.at(-1) });
  expect(outcome).toMatchObject({ code: 0, stderr: '' });
  expect(await admin.walk(`${path}/objects/?`)).toEqual(objects);
});

test('UTF-16 that is unmarked or broken is refused with the cause', async () => {
  const { id } = await newCollection();
  const push = async (text: string) =>
    (await cli.run(['push', '-c', id, scratchFile('wide.json', Buffer.from(text, 'utf16le'))])).stderr;
  expect(await push(bundleOf([]))).toMatch(/wide.json .* UTF-16 without a byte order mark; save it as UTF-8/);
  expect(await push('\ufeff{"a":"\ud800"}')).toContain('wide.json is not valid UTF-16LE; save it as UTF-8');
});

test('refused objects are listed by their place in the file, and the rest are stored', async () => {
  const { id, path } = await newCollection();
  const good = tools(150);
  const [invalid, huge] = [stix('tool', { created: 'never' }), stix('tool', { name: 'x'.repeat(30_000) })];
  const file = scratchFile('mixed.json', bundleOf([...good, invalid, huge, 7]));
  const { code, stderr } = await cli.run(['push', '-c', id, file]);
  expect(code).toBe(3);
  expect(stderr).toContain(`${file}: ${invalid.id}: objects[150]: `);
  expect(stderr).toContain("objects[151]: it is larger than the server's limit of 20000 bytes");
  expect(stderr).toMatch(/objects\[152\]: .*\ntaxii-cli: The server refused 3 objects\n$/);
  expect(await storedIn(path)).toEqual(idsOf(good));
});

test('a bare list is pushed, and other content under its version is a failure', async () => {
  const { id } = await newCollection();
  const file = join(projectRoot, 'test/cli/taxii/fixtures/stix-list.json');
  expect(await cli.ok('push', '-c', id, file)).toBe(`Pushed 1 object to ${id}\n`);
  const [object] = JSON.parse(readFileSync(file, 'utf8'));
  const changed = scratchFile('changed.json', bundleOf([{ ...object, name: 'Other' }, stix()]));
  expect(await cli.run(['push', '-c', id, changed])).toEqual({
    code: 3,
    stdout: `Pushed 1 of 2 objects to ${id}\n`,
    stderr: expect.stringMatching(
      `${object.id}: .*other content.*\ntaxii-cli: The server refused 1 object\n$`,
    ),
  });
});

test('marking definitions go first, from any file, and failures keep their places', async () => {
  const { id } = await newCollection({ max_tlp: 'green' });
  const [late, elsewhere] = [ownTlp('green'), ownTlp('white')];
  const invalid = [{ ...ownTlp('green'), created: 'never' }, stix('tool', { created: 'never' })];
  const files = [[marked(late.id), marked(elsewhere.id), ...tools(200), late, ...invalid], [elsewhere]];
  const { stdout } = await cli.run([
    'push',
    '--json',
    '-c',
    id,
    ...files.map((objects) => scratchFile('a.json', bundleOf(objects))),
  ]);
  expect(JSON.parse(stdout)).toMatchObject({
    stored: 204,
    failed: 2,
    failures: [203, 204].map((place) => ({ message: expect.stringContaining(`objects[${place}]:`) })),
  });
});

test('a broken file stops the push before anything is sent', async () => {
  const { id, path } = await newCollection();
  const text = bundleOf(tools(200));
  for (const [content, message] of [
    [text.slice(0, -9), 'broken is not valid JSON: it ends early'],
    [gzipSync(text).subarray(0, -20), 'broken: unexpected end of file'],
  ] as const) {
    const outcome = await cli.run([
      'push',
      '-c',
      id,
      scratchFile('good', text),
      scratchFile('broken', content),
    ]);
    expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  }
  expect(await storedIn(path)).toEqual([]);
});

test('a failed pull leaves the old file alone', async () => {
  const { id } = await newCollection();
  const file = scratchFile('kept.json', 'old');
  expect((await cli.run(['pull', '-c', id, '--versions', 'newest', '-o', file])).code).toBe(1);
  expect([readFileSync(file, 'utf8'), readdirSync(dirname(file))]).toEqual(['old', ['kept.json']]);
});

test('an open collection in a private root takes a push without credentials', async () => {
  const { path } = await newCollection({ alias: 'drop', is_public_write: true });
  const objects = tools(200);
  await taxiiCli(['push', '--url', server.url, '-c', 'drop', scratchFile('a.json', bundleOf(objects))]);
  expect(await storedIn(path)).toEqual(idsOf(objects));
});

test('an alias wins over a title in another root, and the same alias twice needs a root', async () => {
  const { path } = await newCollection({ alias: 'shared' });
  const object = stix();
  await cli.ok('push', '--url', server.url + path, scratchFile('a.json', bundleOf([object])));
  const { id } = await cli.json('api-root', 'add', '--title', 'Second');
  await cli.ok('collection', 'add', '--api-root-id', id, '--title', 'shared');
  expect((await cli.json('pull', '-c', 'shared')).objects).toEqual([object]);
  await cli.ok('collection', 'add', '--api-root-id', id, '--title', 'Other', '--alias', 'shared');
  expect((await cli.run(['pull', '-c', 'shared'])).stderr).toMatch(/choose with --api-root-id: .*second/);
  expect((await cli.json('pull', '-c', 'shared', '--api-root-id', id)).objects).toBeUndefined();
});
