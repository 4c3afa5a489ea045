import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { type apiClient, expectRefusal, newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';

const LIMIT = 1000;
const server = useServer({ settings: { max_upload_bytes: LIMIT } });
let owner: ReturnType<typeof apiClient>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

async function newFinding() {
  const pentest = await newPentest(owner);
  const { id } = await owner.post(`${pentest.path}/findings`, { title: 'XSS' });
  return { pentest, path: `/findings/${id}`, attachments: `/findings/${id}/attachments` };
}

function storedFiles() {
  const entries = readdirSync(join(server.dataDir, 'files'), { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).length;
}

test('evidence comes back byte for byte, as a download that a browser does not run', async () => {
  const { attachments } = await newFinding();
  const content = Buffer.from(Array.from({ length: LIMIT }, (_, at) => at % 256));
  const form = new FormData();
  form.set('file', new Blob([content], { type: 'text/html' }), 'Übung.html');
  form.set('caption', 'The alert');
  const attachment = await owner.post(attachments, form);
  expect(attachment).toMatchObject({
    name: 'Übung.html',
    content_type: 'text/html',
    size: LIMIT,
    caption: 'The alert',
  });
  expect((await owner.get(`${attachments}?q=ALERT`)).items).toEqual([attachment]);

  const { bytes, headers } = await owner.send('GET', `${attachments}/${attachment.id}`);
  expect(bytes).toEqual(content);
  expect(headers.get('Content-Disposition')).toMatch(/^attachment;.*%C3%9Cbung.html$/);
  expect(headers.get('X-Content-Type-Options')).toBe('nosniff');
});

test.each([
  ['../../shot.png', {}, 'shot.png'],
  ['a.png', { name: 'C:\\shots\\b.png' }, 'b.png'],
  ['..', {}, 'attachment'],
])('a file called %s with %j is named %s', async (name, fields, expected) => {
  const { attachments } = await newFinding();
  expect((await owner.post(attachments, uploadForm('x', name, fields))).name).toBe(expected);
});

test("deleting an attachment removes its content, and a deleted finding's goes with the engagement", async () => {
  const { pentest, path, attachments } = await newFinding();
  const before = storedFiles();
  const { id } = await owner.post(attachments, uploadForm('one', 'same.txt'));
  await owner.post(attachments, uploadForm('', 'same.txt'));
  expect(storedFiles()).toBe(before + 2);
  await owner.delete(`${attachments}/${id}`);
  await expectRefusal(owner.send('GET', `${attachments}/${id}`), 404, /not found/);
  expect(storedFiles()).toBe(before + 1);
  await owner.delete(path);
  expect(storedFiles()).toBe(before + 1);
  await owner.patch(pentest.path, { status: 'archived' });
  await owner.delete(pentest.path);
  expect(storedFiles()).toBe(before);
});

test('a refused upload leaves no row and no file', async () => {
  const { attachments } = await newFinding();
  const before = storedFiles();
  const upload = (body, headers?) => owner.send('POST', attachments, body, headers);
  await expectRefusal(upload(uploadForm('x'.repeat(LIMIT + 1), 'a')), 413, /max_upload_bytes/);
  await expectRefusal(upload(uploadForm('x', 'a', { caption: '\0' })), 400, /caption/);
  await expectRefusal(upload(uploadForm('x', 'a'.repeat(256))), 400, /name must have at most 255/);
  await expectRefusal(upload(uploadForm('x', 'a', { captoin: 'b' })), 400, /unknown field/);
  await expectRefusal(upload({ file: 'x' }), 415, /multipart/);
  const cutShort = '--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\nhalf';
  await expectRefusal(
    upload(cutShort, { 'Content-Type': 'multipart/form-data; boundary=b' }),
    400,
    /multipart|file/,
  );
  expect((await owner.get(attachments)).total).toBe(0);
  expect(storedFiles()).toBe(before);
});

test('an upload whose row the database refuses leaves no file', async () => {
  await server.sql("alter table tracker_attachments add check (name <> 'doomed')");
  const { attachments } = await newFinding();
  const before = storedFiles();
  expect((await owner.send('POST', attachments, uploadForm('x', 'doomed'))).status).toBe(500);
  expect((await owner.get(attachments)).total).toBe(0);
  expect(storedFiles()).toBe(before);
});
