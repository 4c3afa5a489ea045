import { readFile } from 'node:fs/promises';
import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { newPentest, PASSWORD, setUpOwner, signIn } from '../../support/tracker.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';

const server = useServer();
const browser = useBrowser(server);
const MARKUP = '<img src=x onerror=alert(1)>';
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const choose = (page, value, side) =>
  page.getByRole('radiogroup', { name: value, exact: true }).getByLabel(side).check();

async function paste(text) {
  const { id, path } = await newPentest(owner);
  const page = await browser.open(`/engagements/${id}/scope?tab=paste`, { as: owner });
  await page.getByLabel("The client's list").fill(text);
  await press(page, 'Read the list');
  return { page, path };
}

async function confirm(page) {
  await press(page, 'Confirm scope');
  await page.getByRole('table', { name: 'Ranges' }).waitFor();
}

test('a pasted list is confirmed and mapped, and scanning is limited', async () => {
  const { id, path } = await newPentest(owner);
  const page = await browser.open(`/engagements/${id}/scope?tab=paste`, { as: owner });
  await page.getByLabel("The client's list").fill('Office\t192.0.2.0/24\n!192.0.2.5\na.invalid (fragile)');
  await press(page, 'Read the list');
  await press(page, 'Out: all undecided');
  await choose(page, '192.0.2.0/24', 'In');
  await press(page, 'Confirm scope');
  await page.getByRole('table', { name: 'Ranges' }).getByText('Office').waitFor();
  expect((await owner.get(`${path}/assets?scope=out_of_scope`)).total).toBe(2);

  await page.getByRole('link', { name: 'Map', exact: true }).click();
  await page.getByRole('button', { name: '192.0.2.0/24' }).click();
  await page.getByRole('link', { name: '192.0.2.5' }).waitFor();
  await press(page, 'Pause all scanning');
  await page.getByText('Scanning is paused').waitFor();

  await page.getByRole('link', { name: 'Test windows' }).click();
  await press(page, 'Edit');
  await press(page, 'Add a window');
  await page.getByLabel('Excluded ports').fill('70000');
  await press(page, 'Save');
  await page.getByText('is not a port').waitFor();
  await page.getByLabel('Excluded ports').fill('515-516');
  await press(page, 'Save');
  await page.getByText('09:00 to 17:00').waitFor();
  expect(await owner.get(path)).toMatchObject({ scans_paused: true, excluded_ports: [515, 516] });
});

test('a file is replaced only when asked, edited, and read-only to a viewer', async () => {
  browser.forgive(/409/);
  const { id, path } = await newPentest(owner);
  await owner.put(`${path}/files/write`, { path: 'notes.txt', content: 'old' });
  const page = await browser.open(`/engagements/${id}/files`, { as: owner });
  await page
    .getByLabel('Drop files here')
    .setInputFiles({ name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('newer') });
  await press(page, 'Replace');
  await page.getByText('5 B').waitFor();
  await page.getByRole('link', { name: 'notes.txt' }).click();
  await press(page, 'Edit');
  await page.getByLabel('Content', { exact: true }).fill(MARKUP);
  await page.reload();
  await press(page, 'Save');
  await page.locator('pre', { hasText: MARKUP }).waitFor();

  await owner.post(`/orgs/${(await owner.get('/me')).org.id}/members`, {
    username: 'vera',
    password: PASSWORD,
    role: 'viewer',
  });
  const view = await browser.open(`/engagements/${id}/files`, { as: await signIn(server, 'vera') });
  await view.getByRole('button', { name: 'Download notes.txt' }).waitFor();
  expect(await view.getByRole('button', { name: /Delete|New folder|Open on/ }).count()).toBe(0);
});

test('a sentence decides nothing, and the list is refused until each value has a choice', async () => {
  const { page, path } = await paste(
    'Please find the scope and exclusions below.\n127.41.0.0/29\n127.41.0.3 and 127.41.0.4 are out of scope.',
  );
  await page.getByText('0 in, 0 out, 0 left, 3 undecided').waitFor();
  expect(await page.locator('.scope-lines .prewrap').allTextContents()).toEqual([
    'Please find the scope and exclusions below.',
    '127.41.0.0/29',
    '127.41.0.3 and 127.41.0.4 are out of scope.',
  ]);
  await choose(page, '127.41.0.0/29', 'In');
  await choose(page, '127.41.0.4', 'Out');
  await press(page, 'Confirm scope');
  await page.getByRole('alert').getByText('1 more value, the first on line 3').waitFor();
  expect((await owner.get(`${path}/ip-ranges`)).total).toBe(0);

  await press(page, 'First undecided');
  await page.keyboard.press('o');
  await press(page, 'In: below line 1');
  await page.reload();
  await page.getByText('1 in, 2 out, 0 left, 0 undecided').waitFor();
  await expectAccessible(page);
  await confirm(page);
  expect((await owner.get(`${path}/scope/targets`)).targets).toEqual([
    '127.41.0.0/31',
    '127.41.0.2',
    '127.41.0.5',
    '127.41.0.6/31',
  ]);
});

test('columns are chosen, a problem is corrected or left, and what was passed over stays on screen', async () => {
  const { page, path } = await paste(
    `Test;Avoid;Owner\n192.0.2.77/24;192.0.2.5:8443;${MARKUP}\n198.51.100.9;192.0.2.x\n10.0.1-2.1-9;`,
  );
  await owner.post(`${path}/assets/scope`, { value: '198.51.100.9', scope: 'out_of_scope' });
  await press(page, 'In: column 1');
  await press(page, 'Out: column 2');
  for (const text of [
    '3 in, 0 out, 0 left, 2 undecided',
    'names one port',
    'has host bits set',
    '10.0.2.1-10.0.2.9',
  ])
    await page.getByText(text).waitFor();
  await expectAccessible(page);
  await page.getByLabel('Correct 192.0.2.5:8443').fill('192.0.2.5');
  await choose(page, '192.0.2.5:8443', 'Out');
  await choose(page, '192.0.2.x', 'Leave');
  await confirm(page);
  await page.reload();
  await page.getByRole('list', { name: 'Passed over' }).getByText('198.51.100.9').waitFor();
  await page.getByRole('list', { name: 'Warnings' }).getByText('all of 192.0.2.0/24').waitFor();
  await expectAccessible(page);
  expect((await owner.get(`${path}/scope/targets`)).exclusions).toEqual(['192.0.2.5', '198.51.100.9']);
  expect((await owner.get(`${path}/ip-ranges?scope=in_scope`)).total).toBe(3);
});

test('a file of 10,000 values is decided by search, and one in another encoding is refused', async () => {
  const { id, path } = await newPentest(owner);
  const page = await browser.open(`/engagements/${id}/scope?tab=paste`, { as: owner });
  const drop = (buffer) =>
    page.getByLabel('Or drop a text').setInputFiles({ name: 'hosts.csv', mimeType: 'text/csv', buffer });
  await drop(Buffer.from('Büro;192.0.2.1', 'latin1'));
  await page.getByText('hosts.csv is not valid UTF-8').waitFor();
  const rows = Array.from(
    { length: 10_000 },
    (_, at) => `10.0.${at >> 8}.${at & 255};${at % 1000 === 999 ? 'no' : 'yes'}`,
  );
  await drop(Buffer.from(`\ufeff${rows.join('\r\n')}`, 'utf16le'));
  await page.getByRole('alert').waitFor({ state: 'detached' });
  await expect.poll(() => page.getByLabel("The client's list").inputValue()).not.toBe('');
  await press(page, 'Read the list');
  await page.getByRole('radiogroup', { name: '10.0.0.99', exact: true }).getByLabel('In').press('l');
  await page.getByText('Page 2 of 100').waitFor();
  await page.keyboard.press('o');
  await page.getByLabel('Find lines').fill(';no');
  await press(page, 'Out: the lines found');
  await page.getByLabel('Find lines').fill('');
  await press(page, 'In: all undecided');
  await page.getByText('9,988 in, 11 out, 1 left, 0 undecided').waitFor();
  await press(page, 'Confirm scope');
  await page.getByRole('table', { name: 'Marked names and hosts' }).waitFor();
  expect((await owner.get(`${path}/assets?scope=out_of_scope`)).total).toBe(11);
});

test('a draft with choices of another shape keeps its text and chooses nothing', async () => {
  const { id } = await newPentest(owner);
  const page = await browser.open(`/engagements/${id}/scope?tab=paste`, { as: owner });
  const { user, org } = await owner.get('/me');
  const draft = { text: '192.0.2.1', corrections: { 0: { side: 'in_scope', isTicked: true } } };
  await page.evaluate(
    ([key, value]) => sessionStorage.setItem(key, value),
    [`draft:${user.id}:${org.id}:scope:${id}`, JSON.stringify(draft)],
  );
  await page.reload();
  await press(page, 'Read the list');
  await page.getByText('0 in, 0 out, 0 left, 1 undecided').waitFor();
});

test('the range form takes netmasks and octet ranges, lifts nothing, and shows what is overruled', async () => {
  const { id, path } = await newPentest(owner);
  for (const cidr of ['192.0.0.0/16', '10.0.1.1-9'])
    await owner.post(`${path}/ip-ranges`, { cidr, scope: 'out_of_scope' });
  const page = await browser.open(`/engagements/${id}/scope`, { as: owner });
  async function save(opener, range) {
    await press(page, opener);
    const dialog = page.getByRole('dialog');
    await dialog.getByLabel('Range', { exact: true }).fill(range);
    await dialog.getByLabel('Scope').selectOption('in_scope');
    await dialog.getByLabel('Label').fill('Office');
    await press(page, 'Save');
    await dialog.waitFor({ state: 'detached' });
  }
  await save('New range', '192.0.2.77 255.255.255.0');
  await page.getByRole('list', { name: 'Warnings' }).getByText('has host bits set').waitFor();
  await save('Edit 192.0.2.0/24', '192.0.2.0/25');
  await page.getByRole('row', { name: /192.0.2.0\/25.*Overruled/ }).waitFor();
  await save('New range', '10.0.1-2.1-9');
  await page.getByRole('list', { name: 'Passed over' }).getByText('10.0.1.1-10.0.1.9').waitFor();
  expect((await owner.get(`${path}/ip-ranges?q=10.0.`)).items).toMatchObject([
    { scope: 'out_of_scope', label: null },
    { scope: 'in_scope', label: 'Office' },
  ]);
  await page.getByRole('link', { name: 'Map', exact: true }).click();
  await page.getByRole('button', { name: '192.0.0.0/16' }).click();
  await page.getByRole('button', { name: /192.0.2.0\/25.*Overruled/ }).waitFor();
});

test('a file in a new folder is downloaded and deleted', async () => {
  const { id } = await newPentest(owner);
  const page = await browser.open(`/engagements/${id}/files`, { as: owner });
  await press(page, 'New folder');
  await page.getByRole('dialog').getByLabel('Name').fill('Büro #1');
  await press(page, 'Create');
  await page.getByRole('link', { name: 'Büro #1' }).click();
  await page.getByText('This folder is empty').waitFor();
  await page
    .getByLabel('Drop files here')
    .setInputFiles({ name: 'ü.txt', mimeType: 'text/plain', buffer: Buffer.from('text') });
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Download ü.txt')]);
  expect(await readFile(await download.path(), 'utf8')).toBe('text');
  await press(page, 'Delete ü.txt');
  await press(page.getByRole('dialog'), 'Delete');
  await page.getByText('This folder is empty').waitFor();
});

test('a choice for a column or heading takes no value that only seems to stand there', async () => {
  const { page, path } = await paste(
    'In scope        Out of scope\n192.0.2.0/29    a.invalid\n                192.0.2.4\nNot 192.0.2.5\n192.0.2.6',
  );
  await press(page, 'In: column 1');
  await press(page, 'Out: column 2');
  await page.getByText('1 in, 2 out, 0 left, 2 undecided').waitFor();
  await press(page, 'Out: all undecided');
  await confirm(page);
  expect((await owner.get(`${path}/scope/targets`)).exclusions).toEqual(['192.0.2.4/31', '192.0.2.6']);
});

test('first and last addresses become a range when the person says so', async () => {
  const { page, path } = await paste('Name\tStart IP\tEnd IP\nPlant\t192.0.2.20\t192.0.2.30');
  await page.getByText('it is 192.0.2.20-192.0.2.30').first().waitFor();
  await page.getByLabel('the ends of a range').check();
  await press(page, 'Out: all undecided');
  await confirm(page);
  expect((await owner.get(`${path}/ip-ranges`)).items).toMatchObject([
    { cidr: '192.0.2.20-192.0.2.30', label: 'Plant' },
  ]);
});
