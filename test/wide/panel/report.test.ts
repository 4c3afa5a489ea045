import { readFile } from 'node:fs/promises';
import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { newPentest, PASSWORD, setUpOwner, signIn } from '../../support/tracker.ts';
import { expectAccessible, useBrowser } from './browser.ts';

const server = useServer();
const browser = useBrowser(server);
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const button = (page, name) => page.getByRole('button', { name, exact: true });

test("a summary survives a reload, waits for a decision about a colleague's, and reaches the download", async () => {
  const pentest = await newPentest(owner, { code: 'ACME' });
  await owner.post(`${pentest.path}/findings`, { title: 'Unsure', status: 'draft' });
  const page = await browser.open(`/engagements/${pentest.id}/report`, { as: owner });
  await page.getByRole('link', { name: '1 draft' }).waitFor();
  await button(page, 'Write summary').click();
  await page.getByLabel('Summary', { exact: true }).fill('The risk is **low**.');
  await page.reload();
  await page.getByLabel('Summary', { exact: true }).waitFor();

  browser.forgive(/412/);
  await owner.patch(pentest.path, { executive_summary: 'Theirs' });
  await button(page, 'Save').click();
  await page.getByText('Someone changed the summary').waitFor();
  expect((await owner.get(pentest.path)).executive_summary).toBe('Theirs');
  await expectAccessible(page);
  await button(page, 'Replace their version').click();
  await button(page, 'Edit summary').waitFor();

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    button(page, 'Download HTML').click(),
  ]);
  expect(download.suggestedFilename()).toBe('ACME-report.html');
  expect(await readFile(await download.path(), 'utf8')).toContain('The risk is <strong>low</strong>.');
  const [word] = await Promise.all([page.waitForEvent('download'), button(page, 'Download Word').click()]);
  expect(word.suggestedFilename()).toBe('ACME-report.docx');
  for (const [label, name] of [
    ['Download Excel', 'ACME-remediation.xlsx'],
    ['Download CSV', 'ACME-remediation.csv'],
  ]) {
    const [list] = await Promise.all([page.waitForEvent('download'), button(page, label).click()]);
    expect(list.suggestedFilename()).toBe(name);
  }
});

test("a colleague's change to the engagement's other fields is no conflict, and both summaries can be kept", async () => {
  browser.forgive(/412/);
  const pentest = await newPentest(owner);
  const page = await browser.open(`/engagements/${pentest.id}/report`, { as: owner });
  const summary = page.getByLabel('Summary', { exact: true });
  await button(page, 'Write summary').click();
  await summary.fill('First');
  await owner.patch(pentest.path, { client: 'Globex' });
  await button(page, 'Save').click();
  await page.getByRole('paragraph').getByText('First').waitFor();
  expect(await owner.get(pentest.path)).toMatchObject({ client: 'Globex', executive_summary: 'First' });

  await button(page, 'Edit summary').click();
  await summary.fill('Mine');
  await owner.patch(pentest.path, { executive_summary: 'Theirs' });
  await button(page, 'Save').click();
  await button(page, 'Replace their version').waitFor();
  // Only the version that was on screen may be replaced.
  await owner.patch(pentest.path, { executive_summary: 'Later' });
  await button(page, 'Replace their version').click();
  await page.getByRole('region', { name: 'Two versions of Summary' }).getByText('Later').waitFor();
  await button(page, 'Keep both').click();
  await page.keyboard.press('Enter');
  await button(page, 'Edit summary').waitFor();
  expect((await owner.get(pentest.path)).executive_summary).toBe('Mine\n\nLater');
});

test('a viewer reads the summary as text, and cannot edit it', async () => {
  const pentest = await newPentest(owner, { executive_summary: '<img src=x> stays text' });
  const [org] = (await owner.get('/orgs')).items;
  await owner.post(`/orgs/${org.id}/members`, { username: 'vera', role: 'viewer', password: PASSWORD });
  const page = await browser.open(`/engagements/${pentest.id}/report`, { as: await signIn(server, 'vera') });
  await page.getByText('<img src=x> stays text').waitFor();
  expect(await button(page, 'Edit summary').count()).toBe(0);
});
