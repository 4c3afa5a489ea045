import { existsSync, readdirSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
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
    expect(await owner.get(at('/read', 'a.txt'))).toEqual({
      path: 'a.txt',
      content: 'four',
      encoding: 'utf-8',
    });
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

  test('what is read can be written back as the same bytes', async () => {
    const text = 'é\r\n😀\r\ufeff\n';
    const wide = () => Buffer.from(`\ufeff${text}`, 'utf16le');
    for (const bytes of [Buffer.from(text), Buffer.from(`\ufeff\ufeff${text}`), wide(), wide().swap16()]) {
      await upload(bytes, 'a', { overwrite: 'true' });
      await owner.put(`${files}/write`, await owner.get(at('/read', 'a')));
      expect((await owner.send('GET', at('/download', 'a'))).bytes).toEqual(bytes);
    }
  });

  test('a write that names a version neither replaces another nor brings a file back', async () => {
    const write = (content, headers) =>
      owner.send('PUT', `${files}/write`, { path: 'd/a', content }, headers);
    const seen = ({ headers }) => ({ 'If-Match': headers.get('ETag') });
    await write('one', { 'If-None-Match': '*' });
    await expectRefusal(write('two', { 'If-None-Match': '*' }), 412, /already exists/);
    const first = seen(await owner.send('GET', at('/read', 'd/a')));
    const replies = await Promise.all([write('two', first), write('three', first)]);
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 412]);
    const last = await write('four', seen(replies.find(({ status }) => status === 200)));
    expect(last.status).toBe(200);
    await owner.delete(at('', 'd'));
    await expectRefusal(write('five', seen(last)), 412, /deleted or moved/);
    expect(await listed()).toEqual([]);
  });

  test('a move takes a folder whole, and replaces only a file, on request', async () => {
    const move = (path, new_path, more = {}) =>
      owner.send('POST', `${files}/move`, { path, new_path, ...more });
    for (const path of ['😀_/1', '😀_/b/2', '😀_.txt'])
      await owner.put(`${files}/write`, { path, content: path });
    const before = storedCount();
    expect((await move('😀_', 'x/y')).body).toMatchObject({ path: 'x/y', type: 'folder' });
    const moved = ['x', 'x/y', 'x/y/1', 'x/y/b', 'x/y/b/2', '😀_.txt'];

    await expectRefusal(move('x/y/1', '😀_.txt'), 409, /set overwrite/);
    await expectRefusal(move('x/y/1', 'x', { overwrite: true }), 409, /is a folder/);
    await expectRefusal(move('x/y/b', 'x', { overwrite: true }), 409, /already exists$/);
    await expectRefusal(move('x', '😀_.txt', { overwrite: true }), 409, /already exists$/);
    await expectRefusal(move('x', 'x/y/z'), 400, /into itself/);
    await expectRefusal(move('x', 'd/'.repeat(30)), 400, /"x\/y\/b\/2" must be at most 32 levels/);
    await expectRefusal(move('x', `${'n'.repeat(254)}/`.repeat(4)), 400, /1024 bytes/);
    await expectRefusal(move('absent', 'z'), 404, /not found/);
    expect((await move('x/y/1', 'x/y/1', { overwrite: true })).status).toBe(200);
    expect(await listed('recursive=true&sort=path')).toEqual(moved);

    await move('x/y/b/2', '😀_.txt', { overwrite: true });
    expect((await owner.get(at('/read', '😀_.txt'))).content).toBe('😀_/b/2');
    expect(storedCount()).toBe(before - 1);
  });

  test('a zip holds a folder and nothing beside it', async () => {
    const bytes = Buffer.alloc(LIMIT, 'abc');
    await upload(bytes, 'é.bin', { dir: 'a/loot/deep' });
    await upload('', 'empty', { dir: 'a/loot' });
    await upload('x', 'loot.txt', { dir: 'a' });
    await owner.post(`${files}/folders`, { path: 'a/loot/none' });
    const reply = await owner.send('GET', at('/zip', 'a/loot'));
    expect(reply.headers.get('Content-Disposition')).toBe('attachment; filename="loot.zip"');
    const held = unzipSync(reply.bytes);
    expect(Object.keys(held)).toEqual(['loot/deep/', 'loot/deep/é.bin', 'loot/empty', 'loot/none/']);
    expect(bytes.equals(held['loot/deep/é.bin'])).toBe(true);
    expect(unzipSync((await owner.send('GET', `${files}/zip`)).bytes)).toHaveProperty(['files/a/loot.txt']);
    await expectRefusal(owner.send('GET', at('/zip', 'a/loot.txt')), 400, /is a file/);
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

test("a file may hold the text of its form's boundary", async () => {
  const { path } = await newPentest(owner);
  const content = 'The boundary, and --boundary\r\nboundary';
  const sent = await fetch(`${server.url}/api/v1${path}/files/upload`, {
    method: 'POST',
    headers: { ...owner.headers, 'Content-Type': 'multipart/form-data; boundary=boundary' },
    body: `--boundary\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n${content}\r\n--boundary--\r\n`,
  });
  expect(sent.status).toBe(201);
  expect((await owner.get(`${path}/files/read?path=a`)).content).toBe(content);
});

test('a form of over 100 fields is refused', async () => {
  const { path } = await newPentest(owner);
  const form = uploadForm('text', 'a');
  for (let count = 1; count <= 100; count++) form.append(`field${count}`, '');
  await expectRefusal(owner.send('POST', `${path}/files/upload`, form), 400, /may have 100 fields/);
});

test('reveal is off by default', async () => {
  const { path } = await newPentest(owner);
  await expectRefusal(owner.send('POST', `${path}/files/reveal`), 403, /local_open/);
});

test('a folder of more than 5,000 entries is not zipped', async () => {
  const { path } = await newPentest(owner);
  for (let chain = 0; chain < 157; chain++)
    await owner.post(`${path}/files/folders`, { path: `${chain}/`.repeat(32) });
  await expectRefusal(owner.send('GET', `${path}/files/zip`), 413, /more than 5000 files and folders/);
});
