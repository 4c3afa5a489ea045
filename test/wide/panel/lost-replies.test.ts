// The server carries a request out, the network fails before the reply, and the user tries again.
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { newPentest, setUpOwner } from '../../support/tracker.ts';
import { useExchange } from '../../taxii/client.ts';
import { press, useBrowser } from './browser.ts';

const { server, admin } = useExchange();
const browser = useBrowser(server);
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});
beforeEach(() => {
  browser.forgive(/ERR_FAILED|422/);
});

/** Loses the reply to the first change that `act` makes. */
async function loseReply(page, act) {
  let isLost = false;

  await page.route(/\/(api|management)\//, async (route) => {
    if (isLost || route.request().method() === 'GET') return route.fallback();
    isLost = true;
    expect((await route.fetch()).ok()).toBe(true);
    await route.abort();
  });
  await act();
  await page.getByText('could not be reached').waitFor();
}

const pressInDialog = (page, name) => press(page.getByRole('dialog').last(), name);

async function submit(page, name) {
  await pressInDialog(page, name);
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

const listed = async (list, field) => (await owner.get(list)).items.map((item) => item[field]);

test('a write-up and a comment are made once, with what was edited after the lost reply', async () => {
  const page = await browser.open('/library', { as: owner });
  await press(page, 'New write-up');
  await page.getByLabel('Title').fill('First');
  await loseReply(page, () => pressInDialog(page, 'Save'));
  await page.reload();
  await press(page, 'New write-up');
  await page.getByLabel('Title').fill('Second');
  await submit(page, 'Save');
  expect(await listed('/library', 'title')).toEqual(['Second']);

  const { id, path } = await newPentest(owner);
  const finding = await owner.post(`${path}/findings`, { title: 'Discussed' });
  const comments = () => listed(`/findings/${finding.id}/comments`, 'body');
  await page.goto(`${server.url}/#/engagements/${id}/findings/${finding.id}`);
  const box = page.getByLabel('Add a comment');
  await box.fill('Same');
  await loseReply(page, () => press(page, 'Comment'));
  await page.reload();
  await press(page, 'Comment');
  await expect.poll(() => box.inputValue(), { timeout: 60_000 }).toBe('');
  expect(await comments()).toEqual(['Same']);

  await box.fill('Tpyo');
  await loseReply(page, () => press(page, 'Comment'));
  await box.fill('Typo');
  await press(page, 'Comment');
  await press(page, 'Replace it');
  await expect.poll(() => box.inputValue(), { timeout: 60_000 }).toBe('');
  expect(await comments()).toEqual(['Same', 'Typo']);
});

test('any other form makes one record after a reload, and says so if it was edited', async () => {
  const page = await browser.open('/', { as: owner });
  const name = page.getByRole('dialog').getByLabel('Name', { exact: true });
  await press(page, 'New engagement');
  await name.fill('Lost one');
  await loseReply(page, () => pressInDialog(page, 'Create'));
  await page.reload();
  await press(page, 'New engagement');
  await name.fill('Lost two');
  await pressInDialog(page, 'Create');
  await page.getByText('Your earlier attempt was saved').waitFor();
  expect(await name.inputValue()).toBe('Lost two');
  expect(await listed('/pentests?q=Lost', 'name')).toEqual(['Lost one']);
  await submit(page, 'Create');
  expect(await listed('/pentests?q=Lost', 'name')).toHaveLength(2);
});

test('only the API key whose secret is shown remains', async () => {
  const page = await browser.open('/settings/keys', { as: owner });
  await press(page, 'New key');
  await page.getByRole('dialog').getByLabel('Name').fill('Agent');
  await loseReply(page, () => press(page, 'Create key'));
  await press(page, 'Create key');
  const shown = await page.getByText(/^parapet_\w+$/).textContent();
  expect(await listed('/api-keys', 'prefix')).toEqual([shown.split('_')[1]]);
});

test('a file is created, renamed and deleted without a refusal, and a report is imported once', async () => {
  const { id, path } = await newPentest(owner);
  const page = await browser.open(`/engagements/${id}/files`, { as: owner });
  for (const [opener, name, verb] of [
    ['New text file', 'a.txt', 'Create'],
    ['Rename or move a.txt', 'b.txt', 'Save'],
    ['Delete b.txt', undefined, 'Delete'],
  ]) {
    await press(page, opener);
    if (name) await page.getByRole('dialog').getByLabel('Name', { exact: true }).fill(name);
    await loseReply(page, () => pressInDialog(page, verb));
    await submit(page, verb);
    expect(await listed(`${path}/files`, 'name')).toEqual(name ? [name] : []);
  }

  await page.getByRole('link', { name: 'Imports' }).first().click();
  const drop = (name, port) =>
    page.getByLabel(/^Drop reports/).setInputFiles({
      name,
      mimeType: 'text/plain',
      buffer: Buffer.from(JSON.stringify({ ip: '192.0.2.9', port })),
    });
  await loseReply(page, () => drop('lost.jsonl', 80));
  await drop('next.jsonl', 443);
  await page.getByRole('button', { name: 'Undo the upload of next.jsonl' }).waitFor();
  await press(page, 'Try again');
  await page.getByRole('button', { name: 'Undo the upload of lost.jsonl' }).waitFor();
  expect((await owner.get(`${path}/imports`)).total).toBe(2);
});

test('a TAXII account, its key and an API root are made once, and a deletion is not refused', async () => {
  browser.forgive(/404|409/);
  const read = async (target) => JSON.parse((await admin.send('GET', `/management/${target}`)).text);
  const page = await browser.open('/intelligence?tab=accounts');
  const dialog = page.getByRole('dialog');
  await page.getByLabel('TAXII username').fill('admin');
  await page.getByLabel('TAXII password').fill('admin-pass');
  await press(page, 'Sign in');
  await press(page, 'New account');
  await dialog.getByLabel('Username').fill('feed');
  await dialog.getByLabel('Password').fill('a long password');
  await loseReply(page, () => pressInDialog(page, 'Create'));
  await dialog.getByLabel('Reads up to').selectOption('green');
  await submit(page, 'Create');
  expect((await read('accounts')).accounts).toContainEqual(
    expect.objectContaining({ username: 'feed', max_tlp: 'green' }),
  );

  await press(page, 'Keys of feed');
  await dialog.getByLabel('Key name').fill('Puller');
  await loseReply(page, () => press(page, 'Create key'));
  await press(page, 'Create key');
  await page.getByRole('button', { name: 'Copy key' }).waitFor();
  expect((await read('accounts/feed/keys')).keys).toHaveLength(1);

  await page.reload();
  await press(page, 'Delete the account feed');
  await loseReply(page, () => pressInDialog(page, 'Delete'));
  await submit(page, 'Delete');

  await page.goto(`${server.url}/#/intelligence?tab=roots`);
  await press(page, 'New API root');
  await dialog.getByLabel('Title').fill('Lost root');
  await loseReply(page, () => pressInDialog(page, 'Create'));
  await dialog.getByLabel('Title').fill('Found root');
  await submit(page, 'Create');
  const titles = (await read('api-roots')).api_roots.map(({ title }) => title);
  expect(titles.filter((title) => title.endsWith(' root'))).toEqual(['Found root']);
});
