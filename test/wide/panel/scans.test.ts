import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PASSWORD, signIn } from '../../support/tracker.ts';
import { eventually, FOUND, FOUND_SO_FAR, useScanServer } from '../../tracker/scans/scan-server.ts';
import { expectAccessible, useBrowser } from './browser.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const fixture = useScanServer();
const browser = useBrowser(fixture.server);
const button = (within, name) => within.getByRole('button', { name, exact: true });
const file = (name, content) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(content) });

test('each of several reports shows its counts or its refusal, and the original comes back', async () => {
  const { id } = await fixture.engagement();
  const page = await browser.open(`/engagements/${id}/imports`, { as: fixture.owner });
  browser.forgive(/400/);
  await page
    .getByLabel('Drop reports here')
    .setInputFiles([file(`${MARKUP}.xml`, FOUND), file('hosts.txt', '192.0.2.9:443\n')]);
  await page.getByRole('list', { name: 'Uploads' }).getByText('Added 1 asset, 1 port').waitFor();
  await page.getByText('format is not recognised').waitFor();
  await expectAccessible(page);
  await button(page, 'Read as host:port lines').click();
  await page.getByText('Imported as naabu').waitFor();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    button(page, `Download ${MARKUP}.xml`).click(),
  ]);
  expect(readFileSync(await download.path(), 'utf8')).toBe(FOUND);
  expect(await page.locator('img').count()).toBe(0);
});

test('a scan is refused in words, then launched, skipped in part, cancelled, read and deleted', async () => {
  const { id } = await fixture.engagement();
  fixture.tool.behave({ output: FOUND_SO_FAR, hang: true });
  const page = await browser.open(`/engagements/${id}/scans`, { as: fixture.owner });
  browser.forgive(/400/);
  await button(page, 'New scan').click();
  const problem = (label) => page.locator('.field', { has: page.getByLabel(label) }).getByRole('alert');
  await button(page, 'Launch').click();
  await problem('Targets').getByText('Targets: enter at least one, choose a declared range').waitFor();
  await page.getByLabel('Targets').fill('198.51.100.1');
  await page.getByLabel('Ports').fill('ssh');
  await button(page, 'Launch').click();
  await problem('Ports').getByText('"ssh" is not a port').waitFor();
  await page.getByLabel('Ports').fill('22');
  await button(page, 'Launch').click();
  await problem('Targets').getByText('198.51.100.1').waitFor();
  await expectAccessible(page);
  await page.getByLabel('Targets').fill('192.0.2.1\n192.0.2.2');
  await button(page, 'Launch').click();
  await fixture.started(2);
  await button(page, 'Skip 192.0.2.2').click();
  await page.getByRole('cell', { name: 'Skipped', exact: true }).waitFor();
  await expectAccessible(page);
  await button(page, 'Cancel scan').click();
  await button(page, 'Stop').click();
  await page.getByRole('cell', { name: 'Cancelled', exact: true }).waitFor();
  await button(page, 'Output for 192.0.2.1').click();
  await page.getByText('<nmaprun').waitFor();
  await expect.poll(() => page.getByRole('dialog').textContent()).toContain('-p 22 ');
  await page.keyboard.press('Escape');
  await button(page, 'Delete').click();
  await button(page.getByRole('dialog'), 'Delete').click();
  await page.getByText('No scans yet').waitFor();
});

test("a scan's output is listed among the imports, and undone from its task", async () => {
  const engagement = await fixture.engagement();
  fixture.tool.behave({ output: FOUND });
  await fixture.owner.post(`${engagement.path}/ingest?format=naabu`, '192.0.2.9:443\n');
  const scan = await engagement.launch({ targets: ['192.0.2.1'] });
  await eventually(async () => expect((await fixture.owner.get(`${engagement.path}/imports`)).total).toBe(2));
  const page = await browser.open(`/engagements/${engagement.id}/imports`, { as: fixture.owner });
  await page.getByText('1–2 of 2').waitFor();
  await page.getByLabel('Origin', { exact: true }).selectOption('scan');
  await page.getByText('1–1 of 1').waitFor();
  await page.getByRole('cell', { name: /scan of 192.0.2.1 Added 1 asset, 1 port/ }).waitFor();

  await page.goto(`${fixture.server.url}/#/engagements/${engagement.id}/scans/${scan.id}`);
  await button(page, 'Undo the import for 192.0.2.1').click();
  await button(page, 'Undo import').click();
  await page.getByText('Removed 1 asset, 1 port').waitFor();
  await button(page, 'Undo the import for 192.0.2.1').waitFor({ state: 'detached' });
  await button(page, 'Done').click();
  expect((await fixture.owner.get(`${engagement.path}/assets`)).items).toMatchObject([
    { value: '192.0.2.9' },
  ]);
});

test('the palette keeps the keys typed before it has loaded', async () => {
  const { id, path } = await fixture.engagement();
  const finding = await fixture.owner.post(`${path}/findings`, {
    title: `Zebra ${MARKUP}`,
    severity: 'high',
  });
  const page = await browser.open(`/engagements/${id}/imports`, { as: fixture.owner });
  await page.getByText('Nothing has been imported').waitFor();
  let release: (value?: unknown) => void;
  const typed = new Promise((resolve) => {
    release = resolve;
  });
  await page.route('**/*.js', (route) => typed.then(() => route.continue()));
  await page.keyboard.press('Control+k');
  await page.keyboard.type('scans\n');
  release();
  await page.getByText('No scans yet').waitFor();
  await page.keyboard.press('Control+k');
  await page.keyboard.type('zebra');
  await page.getByRole('option', { name: MARKUP }).waitFor();
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await page.waitForURL(new RegExp(`findings/${finding.id}$`));
});

test('the graph is explored by keyboard, and an added edge makes a path', async () => {
  const { id, path } = await fixture.engagement();
  await fixture.owner.post(`${path}/assets`, { kind: 'ip', value: '192.0.2.7' });
  await fixture.owner.post(`${path}/findings`, { title: `Okapi ${MARKUP}`, severity: 'low' });
  const page = await browser.open(`/engagements/${id}/graph`, { as: fixture.owner });
  async function pick(picker, text) {
    await button(page, picker).click();
    await page.keyboard.type(`${text}\n`);
  }
  await pick('Find a node', '192.0.2.0/24');
  await button(page, 'Asset 192.0.2.7').press('Enter');
  await pick('Add an edge to…', 'okapi');
  await page.getByLabel('Kind').fill('leads to');
  await button(page, 'Add edge').click();
  await page.getByRole('button', { name: 'Finding Okapi <img' }).waitFor();
  await pick('Find paths to…', 'okapi');
  await page.getByRole('heading', { name: '1 path' }).waitFor();
  await expectAccessible(page);
  await button(page, 'Delete the edge “leads to”').click();
  await button(page, 'Delete').click();
  await page.getByText('No path of up to 6 steps').waitFor();
  expect(await page.locator('img').count()).toBe(0);
});

test('a viewer sees why a scan waits, and no control that would be refused', async () => {
  const engagement = await fixture.engagement({ scans_paused: true });
  const scan = await engagement.launch();
  const { org } = await fixture.owner.get('/me');
  await fixture.owner.post(`/orgs/${org.id}/members`, {
    username: 'reader',
    password: PASSWORD,
    role: 'viewer',
  });
  const page = await browser.open('/', { as: await signIn(fixture.server, 'reader') });
  for (const [view, text] of [
    [`scans/${scan.id}`, /paused/],
    ['scans?tab=coverage', '192.0.2.0/24'],
    ['scans', 'nmap services'],
    ['imports', 'Nothing has been imported'],
    [`graph?node=ip_range:${engagement.range.id}`, 'Open page'],
  ]) {
    await page.goto(`${fixture.server.url}/#/engagements/${engagement.id}/${view}`);
    await page.getByText(text).waitFor();
    expect(
      await page.getByRole('button', { name: /^(New|Scan \d|Skip|Cancel|Delete|Add|Drop)/ }).count(),
      view,
    ).toBe(0);
  }
});

test('deleting the finished scans leaves one that waits', async () => {
  const engagement = await fixture.engagement({ scans_paused: true });
  const [cancelled, waiting] = [await engagement.launch(), await engagement.launch()];
  const page = await browser.open(`/engagements/${engagement.id}/scans/${cancelled.id}`, {
    as: fixture.owner,
  });
  await button(page, 'Cancel scan').click();
  await button(page, 'Stop').click();
  await page.getByRole('cell', { name: 'Cancelled', exact: true }).first().waitFor();
  await page.goto(`${fixture.server.url}/#/engagements/${engagement.id}/scans`);
  await page.getByLabel(`Progress of scan ${cancelled.id}`).waitFor();
  await button(page, 'Delete finished').click();
  await button(page.getByRole('dialog'), 'Delete').click();
  await page.getByLabel(`Progress of scan ${cancelled.id}`).waitFor({ state: 'detached' });
  expect((await fixture.owner.get(`${engagement.path}/scans`)).items).toMatchObject([{ id: waiting.id }]);
});
