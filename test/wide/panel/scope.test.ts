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

test('a pasted list is read, corrected and confirmed', async () => {
  const { id, path } = await newPentest(owner);
  const page = await browser.open(`/engagements/${id}/scope?tab=paste`, { as: owner });
  await page.getByLabel("The client's list").fill('Office\t192.0.2.0/24\n!192.0.2.5\na.example (fragile)');
  await press(page, 'Read the list');
  await page.getByText('1 in scope, 1 out of scope, 1 left unticked').waitFor();
  await expectAccessible(page);
  await page.getByLabel('Decision for a.example').selectOption('out_of_scope');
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

test('values under an unknown heading are decided together, and a range is edited', async () => {
  const { id, path } = await newPentest(owner);
  const page = await browser.open(`/engagements/${id}/scope?tab=paste`, { as: owner });
  await page.getByLabel("The client's list").fill('Leeds:\n192.0.2.0/25\n192.0.2.128/25\n192.0.2.5 fragile');
  await press(page, 'Read the list');
  await press(page, 'All in scope');
  await page.getByText('2 in scope, 0 out of scope, 1 left unticked').waitFor();
  await press(page, 'Confirm scope');
  await press(page, 'Edit 192.0.2.0/25');
  await page.getByLabel('Range', { exact: true }).fill('192.0.2.0/26');
  await press(page, 'Save');
  await page.getByText('192.0.2.0/26').waitFor();
  expect((await owner.get(`${path}/ip-ranges?scope=in_scope`)).total).toBe(2);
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
