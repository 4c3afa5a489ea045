import { existsSync, readdirSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { expectRefusal, newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';

const LIMIT = 100_000;
const server = useServer({ settings: { max_upload_bytes: LIMIT } });
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

async function newAsset(pentest, value = 'example.com') {
  const { id } = await owner.post(`${pentest.path}/assets`, { kind: 'domain', value });
  return { id, path: `/assets/${id}` };
}

function storedCount() {
  const root = join(server.dataDir, 'files');
  const entries = existsSync(root) ? readdirSync(root, { recursive: true, withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isFile()).length;
}

describe.each(['an engagement', 'an asset'])('the files of %s', (holder) => {
  let files: string;
  beforeEach(async () => {
    const pentest = await newPentest(owner);
    files = `${(holder === 'an asset' ? await newAsset(pentest) : pentest).path}/files`;
  });
  const upload = (content, name, fields?, query = '') =>
    owner.send('POST', `${files}/upload${query}`, uploadForm(content, name, fields));
  const at = (action, path) => `${files}${action}?path=${encodeURIComponent(path)}`;
  const listed = async (query = '') => (await owner.get(`${files}?${query}`)).items.map(({ path }) => path);

  test('an upload makes its folders and comes back byte for byte', async () => {
    const bytes = Buffer.from(Array.from({ length: LIMIT }, (_, index) => index % 256));
    const { status, body } = await upload(bytes, 'dump.bin', { dir: '/loot/host 1/' });
    expect([status, body]).toEqual([
      201,
      {
        name: 'dump.bin',
        path: 'loot/host 1/dump.bin',
        type: 'file',
        size: LIMIT,
        modified_at: expect.any(String),
      },
    ]);
    expect(await listed()).toEqual(['loot']);
    expect(await listed('path=loot')).toEqual(['loot/host 1']);
    expect((await owner.send('GET', at('/download', body.path))).bytes.equals(bytes)).toBe(true);
  });

  test('a listing puts folders first, and filters, sorts and pages', async () => {
    for (const path of ['b.txt', 'Écran.txt', 'z/100%.txt', 'z/😀/deep.txt', 'z0', 'z.txt'])
      await owner.put(`${files}/write`, { path, content: path });
    expect(await listed('path=/')).toEqual(['z', 'b.txt', 'z.txt', 'z0', 'Écran.txt']);
    expect(await listed('path=z/😀')).toEqual(['z/😀/deep.txt']);
    expect(await listed('recursive=true&q=%25')).toEqual(['z/100%.txt']);
    expect(await listed('q=B.TXT')).toEqual(['b.txt']);
    expect(await listed('recursive=1&type=file&sort=-size&page_size=1&page=2')).toEqual(['Écran.txt']);
  });

  test('a taken name is replaced only on request, and the old content goes', async () => {
    await upload('one', 'a.txt');
    const before = storedCount();
    await expectRefusal(upload('two', 'a.txt'), 409, /set overwrite/);
    await expectRefusal(upload('two', 'a.txt', { overwrite: 'false' }), 409, /set overwrite/);
    expect((await owner.get(at('/read', 'a.txt'))).content).toBe('one');
    expect((await upload('three', 'x', { name: 'a.txt', overwrite: 'true' })).body.size).toBe(5);
    await upload('four', 'a.txt', {}, '?overwrite=1');
    expect(await owner.get(at('/read', 'a.txt'))).toEqual({ path: 'a.txt', content: 'four' });
    expect(storedCount()).toBe(before);
  });

  test('deleting a folder takes its contents and nothing beside it', async () => {
    const before = storedCount();
    for (const path of ['a_/1', 'a_/b/2', 'ab/3', 'a_.txt'])
      await owner.put(`${files}/write`, { path, content: '' });
    await owner.delete(at('', 'a_'));
    expect(await listed('recursive=true')).toEqual(['ab', 'a_.txt', 'ab/3']);
    expect(storedCount()).toBe(before + 2);
    await expectRefusal(owner.send('DELETE', at('', 'a_')), 404, /"a_" was not found/);
    await expectRefusal(owner.send('DELETE', at('', '/')), 400, /below the top folder/);
    await expectRefusal(owner.send('DELETE', files), 400, /path is required/);
  });

  test('a refused change leaves no row and no file', async () => {
    await upload('x', 'file');
    await owner.post(`${files}/folders`, { path: 'folder' });
    const before = storedCount();
    const write = (path, content) => owner.send('PUT', `${files}/write`, { path, content });
    await expectRefusal(upload(Buffer.alloc(LIMIT + 1), 'big', { dir: 'new' }), 413, /max_upload_bytes/);
    await expectRefusal(write('new/big', 'é'.repeat(LIMIT / 2 + 1)), 413, /max_upload_bytes/);
    await expectRefusal(upload('x', 'a', { dir: 'file/below' }), 409, /"file" is a file/);
    await expectRefusal(upload('x', 'folder', { overwrite: 'true' }), 409, /is a folder/);
    await expectRefusal(upload('x', 'a', { dir: 'new/../..' }), 400, /dir must not contain "\.\."/);
    await expectRefusal(upload('x', 'a', { name: 'new/a' }), 400, /name must be one name/);
    await expectRefusal(upload('x', 'a', { dir: 'd/'.repeat(32) }), 400, /32 levels/);
    await expectRefusal(upload('x', 'a', { folder: 'new' }), 400, /unknown field "folder"/);
    await expectRefusal(upload('x', ''), 400, /name is required/);
    await expectRefusal(write('a\0b', ''), 400, /control characters/);
    await expectRefusal(write('a', '\ud800'), 400, /lone surrogate/);
    await expectRefusal(owner.send('POST', `${files}/folders`, { path: 'folder/' }), 409, /already exists/);
    expect(await listed('recursive=true')).toEqual(['folder', 'file']);
    expect(storedCount()).toBe(before);
  });

  test('of racing uploads to one name, one wins', async () => {
    const before = storedCount();
    const replies = await Promise.all([1, 2, 3, 4].map((n) => upload(`${n}`, 'a', { dir: 'd' })));
    expect(replies.map(({ status }) => status).sort()).toEqual([201, 409, 409, 409]);
    expect(storedCount()).toBe(before + 1);
  });

  test('read gives text however it was saved, and refuses the rest', async () => {
    await upload(Buffer.from('\ufeffnotes é\r\n', 'utf16le'), 'C:\\Users\\me\\notes.txt');
    await upload(Buffer.from([0x89, 0x50, 0x4e, 0x47]), 'shot.png', { dir: 'd' });
    expect((await owner.get(at('/read', 'notes.txt'))).content).toBe('notes é\r\n');
    await expectRefusal(owner.send('GET', at('/read', 'd/shot.png')), 400, /download it instead/);
    await expectRefusal(owner.send('GET', at('/download', 'd')), 400, /is a folder/);
    await expectRefusal(owner.send('GET', at('', 'notes.txt')), 400, /is a file/);
    await expectRefusal(owner.send('GET', at('', 'absent')), 404, /not found/);
  });

  test.each([
    ['page.html', 'attachment; filename="page.html"'],
    ['logo.svg', 'attachment; filename="logo.svg"'],
    [
      'é "x"; (1).html',
      `attachment; filename="_ _x__ (1).html"; filename*=UTF-8''%C3%A9%20%22x%22%3B%20%281%29.html`,
    ],
  ])('%s downloads as an inert attachment', async (name, disposition) => {
    await upload('<script>alert(1)</script>', 'x', { name });
    const { headers } = await owner.send('GET', at('/download', name));
    expect(Object.fromEntries(headers)).toMatchObject({
      'content-type': 'application/octet-stream',
      'content-disposition': disposition,
      'content-security-policy': "default-src 'none'; sandbox",
      'x-content-type-options': 'nosniff',
    });
  });
});

test('each tree is its own, and goes with its holder', async () => {
  const pentest = await newPentest(owner);
  const holders = [pentest, await newAsset(pentest), await newAsset(pentest, 'example.org')];
  const before = storedCount();
  for (const { path } of holders) await owner.put(`${path}/files/write`, { path: 'a', content: path });
  for (const { path } of holders) expect((await owner.get(`${path}/files/read?path=a`)).content).toBe(path);
  await owner.delete(holders[1].path);
  expect(storedCount()).toBe(before + 2);
  await owner.patch(pentest.path, { status: 'archived' });
  await owner.delete(pentest.path);
  expect(storedCount()).toBe(before);
});

test('an upload of unknown length is refused before it ends', async () => {
  const { path } = await newPentest(owner);
  const sending = request(`${server.url}/api/v1${path}/files/upload`, {
    method: 'POST',
    headers: { ...owner.headers, 'Content-Type': 'multipart/form-data; boundary=b' },
  });
  sending.write('--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n');
  sending.write(Buffer.alloc(2 * LIMIT));
  const status = await new Promise((resolve, reject) =>
    sending.on('response', ({ statusCode }) => resolve(statusCode)).on('error', reject),
  );
  sending.destroy();
  expect(status).toBe(413);
  expect((await owner.get(`${path}/files`)).total).toBe(0);
});

test('reveal is off by default', async () => {
  const { path } = await newPentest(owner);
  await expectRefusal(owner.send('POST', `${path}/files/reveal`), 403, /local_open/);
});
