import { readFile } from 'node:fs/promises';
import { strFromU8, unzipSync } from 'fflate';
import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { newPentest, PASSWORD, setUpOwner, signIn, uploadForm } from '../../support/tracker.ts';
import { expectAccessible, pressDuring, useBrowser } from './browser.ts';

const server = useServer();
const browser = useBrowser(server);
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const button = (page, name) => page.getByRole('button', { name, exact: true });
const field = (page, name) => page.getByLabel(name, { exact: true });

async function openFinding(fields, as = owner) {
  const pentest = await newPentest(owner);
  const { id } = await owner.post(`${pentest.path}/findings`, { title: 'Weak cipher', ...fields });
  const page = await browser.open(`/engagements/${pentest.id}/findings/${id}`, { as });
  return { page, path: `/findings/${id}` };
}

function pasteImage(target) {
  return target.evaluate(async (element) => {
    const canvas = new OffscreenCanvas(40, 30);
    canvas.getContext('2d').fillRect(0, 0, 20, 20);
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await canvas.convertToBlob()], 'shot.png', { type: 'image/png' }));
    element.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
  });
}

test('a new finding keeps its text and pasted screenshot through a reload, and is saved with both', async () => {
  const pentest = await newPentest(owner);
  const page = await browser.open(
    `/engagements/${pentest.id}/findings/new?asset=a.example.com&check=W-1&title=XSS`,
    { as: owner },
  );
  await field(page, 'CVSS vector').fill('CVSS:3.1/AV:Q');
  await page.getByText('AV must be one of').waitFor();
  await field(page, 'CVSS vector').fill('cvss:3.1/av:n/ac:l/pr:n/ui:n/s:u/c:h/i:h/a:h');
  await page.getByRole('radio', { name: 'Required' }).check();
  await field(page, 'Impact').fill('bad');
  await page.keyboard.press('Control+a');
  await page.keyboard.press('Control+b');
  await field(page, 'Description').focus();
  await pasteImage(field(page, 'Description'));
  await expect.poll(() => field(page, 'Description').inputValue()).toContain('attachment:');
  await page.getByText('Save before you reload').waitFor({ state: 'hidden' });
  await page.reload();
  await button(page, 'Preview').first().click();
  await page.locator('.markdown img[src^="blob:"]').waitFor();
  await expectAccessible(page);
  await button(page, 'Create finding').click();
  await button(page, 'Caption shot.png').waitFor();
  await button(page, 'Edit').waitFor();
  await button(page, 'Caption shot.png').click();
  await field(page, 'Caption').fill('The alert');
  await button(page, 'Save caption').click();
  await button(page, 'The alert').nth(1).waitFor();
  await expectAccessible(page);

  const { items } = await owner.get(`${pentest.path}/findings`);
  const [shot] = (await owner.get(`/findings/${items[0].id}/attachments`)).items;
  expect(shot.caption).toBe('The alert');
  expect(items).toMatchObject([
    {
      title: 'XSS',
      affected_asset: 'a.example.com',
      tags: expect.stringContaining('check:W-1'),
      cvss_score: 8.8,
      severity: 'high',
      impact: '**bad**',
      description: `![shot](attachment:${shot.id})\n`,
    },
  ]);
});

test('the calculator scores in the chosen version, and remembers the one before', async () => {
  const cvss_vector = 'CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:L/I:N/A:N';
  const { page, path } = await openFinding({ cvss_vector });
  const vector = () => field(page, 'CVSS vector').inputValue();
  await button(page, 'Edit').click();
  await field(page, 'CVSS version').selectOption('3.0');
  await expect.poll(vector).toBe(cvss_vector.replace('3.1', '3.0'));
  await field(page, 'CVSS version').selectOption('4.0');
  await page
    .getByRole('group', { name: 'Confidentiality of the vulnerable system' })
    .getByLabel('High')
    .check();
  await expectAccessible(page);
  await field(page, 'CVSS version').selectOption('3.1');
  await expect.poll(vector).toBe(cvss_vector);
  await field(page, 'CVSS version').selectOption('4.0');
  await expect.poll(vector).toContain('VC:H');
  await button(page, 'Save').click();
  await expect
    .poll(() => owner.get(path))
    .toMatchObject({ cvss_version: '4.0', cvss_score: 8.7, severity: 'high' });
});

test("a colleague's edit is merged, and a field that both changed waits for a choice", async () => {
  browser.forgive(/412/);
  const { page, path } = await openFinding({ description: 'first' });
  await button(page, 'Edit').click();
  await field(page, 'Description').fill('mine');
  await field(page, 'Impact').fill('my impact');
  await field(page, 'Title').fill('My title');
  await owner.patch(path, { description: 'theirs', title: 'Their title', remediation: 'their fix' });
  await button(page, 'Save').click();
  const versionsOf = (name) => page.getByRole('region', { name: `Two versions of ${name}` });
  await versionsOf('Description').waitFor();
  await page.reload();
  await versionsOf('Description').waitFor();
  expect(await versionsOf('Description').locator('pre').allTextContents()).toEqual(['mine', 'theirs']);
  expect(await owner.get(path)).toMatchObject({ description: 'theirs', impact: null });
  await button(versionsOf('Description'), 'Keep yours').click();
  await button(versionsOf('Title'), 'Take theirs').click();
  await owner.patch(path, { assignee: 'olive' });
  await button(page, 'Save').click();
  await button(page, 'Edit').waitFor();
  expect(await owner.get(path)).toMatchObject({
    title: 'Their title',
    description: 'mine',
    impact: 'my impact',
    remediation: 'their fix',
    assignee: 'olive',
  });
});

test('a draft outlives navigation and the end of the session', async () => {
  browser.forgive(/401/);
  const session = await signIn(server, 'olive');
  const { page, path } = await openFinding({}, session);
  await button(page, 'Edit').click();
  await field(page, 'Impact').fill('an hour of work');
  await page.locator('a.parent').click();
  await page.getByRole('link', { name: 'Weak cipher' }).click();
  await page.getByText('Add evidence').waitFor();
  expect(await pressDuring(page, 'Save', () => session.delete('/session'))).toBe(401);
  await field(page, 'Password').fill(PASSWORD);
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await button(page, 'Save').click();
  await button(page, 'Edit').waitFor();
  expect((await owner.get(path)).impact).toBe('an hour of work');
});

test('markup stays inert, and a viewer has no control that would be refused', async () => {
  const { org } = await owner.get('/me');
  await owner.post(`/orgs/${org.id}/members`, { username: 'vera', password: PASSWORD, role: 'viewer' });
  const description = '<img src=x> [a](javascript:alert(1)) ![far](https://example.com/a.png)';
  const { page, path } = await openFinding({ description }, await signIn(server, 'vera'));
  await owner.post(
    `${path}/attachments`,
    uploadForm('<svg xmlns="http://www.w3.org/2000/svg"/>', 'fake.png'),
  );
  const read = page.waitForResponse(/attachments\/\d+$/);
  await page.reload();
  await read;
  await expectAccessible(page);
  expect(await page.locator('.markdown').textContent()).toBe('<img src=x> [a](javascript:alert(1)) far');
  expect(await page.locator('main img').count()).toBe(0);
  expect(await page.locator('main button').evaluateAll((all) => all.map((each) => each.title))).toEqual([
    'Download fake.png',
  ]);
});

test('drafts are triaged by keyboard, and the export follows the filters', async () => {
  const pentest = await newPentest(owner);
  for (const [title, severity] of [
    ['Alpha', 'high'],
    ['Beta', 'medium'],
    ['Gamma', 'low'],
  ])
    await owner.post(`${pentest.path}/findings`, { title, severity, status: 'draft' });
  const page = await browser.open(`/engagements/${pentest.id}/findings/triage`, { as: owner });
  await page.getByText('Alpha').waitFor();
  await expectAccessible(page);
  const presses = [
    ['s', 'Beta'],
    ['f', 'Gamma'],
    ['u', 'Beta'],
    ['1', 'is now critical'],
    ['a', 'Gamma'],
    ['f', 'Only skipped'],
  ];
  for (const [key, outcome] of presses) {
    await page.keyboard.press(key);
    await page.getByText(outcome).waitFor();
    await page.locator('[aria-busy=true]').first().waitFor({ state: 'detached' });
  }
  expect((await owner.get(`${pentest.path}/findings?sort=title`)).items).toMatchObject([
    { status: 'draft' },
    { status: 'open', severity: 'critical' },
    { status: 'false_positive' },
  ]);

  await page.getByRole('link', { name: 'All findings' }).click();
  await field(page, 'Status').selectOption('open');
  await page.getByText('1–1 of 1').waitFor();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    button(page, 'Export to Excel').click(),
  ]);
  const workbook = Object.values(unzipSync(await readFile(await download.path())))
    .map((part) => strFromU8(part))
    .join();
  expect(workbook.match(/Alpha|Beta|Gamma/g)).toEqual(['Beta']);
});

test('a screenshot pasted into a saved finding is downloaded and deleted', async () => {
  const { page } = await openFinding({});
  await page.getByLabel('Add evidence').waitFor({ state: 'attached' });
  await expect.poll(() => page.locator('.loading').count()).toBe(0);
  await pasteImage(page.locator('main'));
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    button(page, 'Download shot.png').click(),
  ]);
  expect(download.suggestedFilename()).toBe('shot.png');
  await button(page, 'Delete shot.png').click();
  await button(page.getByRole('dialog'), 'Delete').click();
  await page.locator('.finding-tiles').waitFor({ state: 'detached' });
});
