import { readFile } from 'node:fs/promises';
import { unzipSync } from 'fflate';
import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';

const MIB = 1024 ** 2;
const server = useServer({ settings: { max_upload_bytes: MIB } });
const browser = useBrowser(server);
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

async function withFiles(contents, view = '') {
  const { id, path } = await newPentest(owner);
  const files = `${path}/files`;
  for (const [name, content] of Object.entries(contents))
    await owner.post(`${files}/upload`, uploadForm(content, name));
  const page = await browser.open(`/engagements/${id}/files${view}`, { as: owner });
  const stored = async (name) => (await owner.send('GET', `${files}/download?path=${name}`)).bytes;
  return { page, files, stored };
}

const button = (page, name) => page.getByRole('button', { name, exact: true });

async function save(page) {
  await press(page, 'Save');
  await button(page, 'Edit').waitFor();
}

test('an edit of one character changes only that', async () => {
  const samples = (first) => ({
    'response.http': Buffer.from(`${first}TTP/1.1 200 OK\r\nA: b\r\n\r\n<p>\n</p>\n`),
    'hosts.csv': Buffer.from(`\ufeff${first}ost,port\r\né,1\r\n`),
    'wide.txt': Buffer.from(`\ufeff${first}i 😀\r\nthere\n`, 'utf16le'),
    'run.log': Buffer.from(`${first}alf 1%\rhalf 2%\rdone\n`),
  });
  const { page, stored } = await withFiles({ ...samples('H'), 'latin.txt': Buffer.from('café', 'latin1') });
  for (const [name, wanted] of Object.entries(samples('X'))) {
    await page.getByRole('link', { name }).press('Enter');
    await button(page, 'Edit').press('Enter');
    await page.locator('textarea:focus').waitFor();
    for (const key of ['Control+Home', 'Delete', 'X', 'Control+Enter']) await page.keyboard.press(key);
    await button(page, 'Edit').waitFor();
    expect(await stored(name), name).toEqual(wanted);
    await page.goBack();
  }
  browser.forgive(/400/);
  await page.getByRole('link', { name: 'latin.txt' }).click();
  await page.getByText('read-only here').waitFor();
  expect([await page.locator('pre').textContent(), await button(page, 'Edit').count()]).toEqual([
    'caf\ufffd',
    0,
  ]);
});

test("a save after a colleague's change or delete shows both versions, and waits for a choice", async () => {
  browser.forgive(/412|404|ERR_FAILED/);
  const { page, files, stored } = await withFiles({ 'a.txt': 'first' }, '?file=a.txt');
  const versions = page.getByRole('region', { name: 'Two versions of Content' }).locator('pre');
  async function clash(mine, change) {
    await press(page, 'Edit');
    await page.getByRole('textbox', { name: 'Content' }).fill(mine);
    await change();
    await press(page, 'Save');
    await versions.first().waitFor();
    return versions.allTextContents();
  }
  const write = (content) => () => owner.put(`${files}/write`, { path: 'a.txt', content });

  expect(await clash('mine', write('theirs'))).toEqual(['mine', 'theirs']);
  await expectAccessible(page);
  await Promise.all([page.waitForResponse(/files\/read/), press(page, 'Save')]);
  expect(String(await stored('a.txt'))).toBe('theirs');
  await press(page, 'Take theirs');
  await page.getByText('theirs', { exact: true }).waitFor();

  expect(await clash('kept', () => owner.delete(`${files}?path=a.txt`))).toEqual(['kept', '(no file)']);
  expect((await owner.get(files)).total).toBe(0);
  await press(page, 'Keep yours');
  // A save whose reply is lost is no conflict with itself.
  await page.route('**/files/write', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await press(page, 'Save');
  await page.getByText('could not be reached').waitFor();
  await save(page);
  expect(String(await stored('a.txt'))).toBe('kept');
});

test('an upload or import that is refused after the user has left is shown where they are', async () => {
  browser.forgive(/400|413/);
  const { page } = await withFiles({});
  for (const [address, size, next, failure] of [
    ['**/files/upload', MIB + 1, 'Imports', /Uploading x.dat failed.*limit of 1 MiB$/],
    ['**/ingest', 10, 'Findings', /Importing x.dat failed/],
  ]) {
    const held = new Promise((resolve) => page.route(address, resolve, { times: 1 }));
    const file = { name: 'x.dat', mimeType: 'text/plain', buffer: Buffer.alloc(size, '?') };
    await page.getByLabel(/^Drop .* here/).setInputFiles(file);
    await page.getByRole('link', { name: next }).first().click();
    await page.getByRole('heading', { name: next, exact: true }).waitFor();
    await (await held).continue();
    await page.getByRole('alert').getByText(failure).waitFor();
  }
});

test('files are written, renamed, moved and zipped, and no name is split or taken unasked', async () => {
  browser.forgive(/409|412/);
  const { page, files, stored } = await withFiles({ 'old.txt': 'old' });
  const dialog = page.getByRole('dialog');
  async function submit(name, problem?) {
    await dialog.getByLabel('Name', { exact: true }).fill(name);
    await page.keyboard.press('Enter');
    if (problem) await dialog.locator('.field').getByText(problem).waitFor();
    else await dialog.waitFor({ state: 'detached' });
  }
  await press(page, 'New folder');
  await submit('10.0.0.0/24', 'Name cannot contain a slash. Try "10.0.0.0_24".');
  await submit('net');
  await press(page, 'New text file');
  await dialog.getByLabel('Content').fill('new');
  await submit('old.txt', 'Name is already taken');
  await submit('new.txt');

  await press(page, 'Rename or move new.txt');
  await submit('old.txt', 'Name is already taken');
  expect(String(await stored('old.txt'))).toBe('old');
  await expectAccessible(page);
  await dialog.getByLabel('Replace old.txt').check();
  await submit('old.txt');
  await press(page, 'Rename or move old.txt');
  await dialog.getByLabel('Folder').selectOption('net');
  await submit('notes.txt');

  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Download net')]);
  expect(download.suggestedFilename()).toBe('net.zip');
  expect(String(Buffer.from(unzipSync(await readFile(await download.path()))['net/notes.txt']))).toBe('new');
  expect((await owner.get(`${files}?recursive=true`)).total).toBe(2);
});

test('an unsaved edit follows its file and its folder, and is deleted with it', async () => {
  const { page, files, stored } = await withFiles({ 'a.txt': 'first', 'a.txt.bak': 'other' });
  const content = page.getByRole('textbox', { name: 'Content' });
  const open = (name) => page.locator('main').getByRole('link', { name }).first().click();
  async function edit(name, text) {
    await open(name);
    await press(page, 'Edit');
    await content.fill(text);
    await open('All files');
  }
  async function move(name, newName, folder = '') {
    await press(page, `Rename or move ${name}`);
    await page.getByLabel('Name', { exact: true }).fill(newName);
    await page.getByRole('dialog').getByLabel('Folder').selectOption(folder);
    await press(page, 'Save');
    await button(page, `Delete ${name}`).waitFor({ state: 'detached' });
  }
  async function expectNoDraft(name) {
    await owner.put(`${files}/write`, { path: name, content: 'a new file' });
    await page.reload();
    await open(name);
    await page.locator('pre', { hasText: 'a new file' }).waitFor();
    await open('All files');
  }
  await owner.post(`${files}/folders`, { path: 'net' });
  await edit('a.txt', 'typed');
  await edit('a.txt.bak', 'doomed');
  await move('a.txt', 'b.txt', 'net');
  await move('net', 'lan');
  await page.getByRole('row', { name: /^lan Unsaved edit/ }).waitFor();
  await expectNoDraft('a.txt');

  await press(page, 'Delete a.txt.bak');
  await page.getByText('Your unsaved edit is discarded').waitFor();
  await press(page, 'Delete');
  await button(page, 'Delete a.txt.bak').waitFor({ state: 'detached' });
  await expectNoDraft('a.txt.bak');

  await open('lan');
  await open('b.txt');
  await save(page);
  expect(String(await stored('lan/b.txt'))).toBe('typed');
});

test("an edit of an endpoint's body keeps its line ends, and Discard asks first", async () => {
  const { id, path } = await newPentest(owner);
  const asset = await owner.post(`${path}/assets`, { kind: 'api', value: 'https://api.example.com' });
  const endpoint = await owner.post(`/assets/${asset.id}/api-endpoints`, {
    path: '/a',
    request_body: '--b\r\n\r\none\n',
  });
  const page = await browser.open(`/engagements/${id}/assets/${asset.id}`, { as: owner });
  await page.getByRole('link', { name: 'API endpoints' }).click();
  await press(page, 'Edit GET /a');
  await page.getByLabel('Request body').fill('--b\n\ntwo\n');
  await press(page, 'Discard changes');
  await press(page, 'Keep editing');
  await press(page, 'Save');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect((await owner.get(`/api-endpoints/${endpoint.id}`)).request_body).toBe('--b\r\n\r\ntwo\n');
});
