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
const pressFirst = (page, name) => page.getByRole('button', { name, exact: true }).first().click();
const openTab = (page, name) =>
  page.getByRole('navigation', { name: 'Sections' }).getByRole('link', { name }).click();

test('an asset is added, marked, given endpoints, and checked by keyboard', async () => {
  const { id, path } = await newPentest(owner);
  const page = await browser.open(`/engagements/${id}/assets`, { as: owner });
  await pressFirst(page, 'Add assets');
  await page.getByLabel('Values').fill('https://App.example.com\n010.0.0.1');
  await pressFirst(page, 'Add');
  expect(await page.getByRole('alert').textContent()).toContain('010.0.0.1');
  await page.getByLabel('Values').fill('https://App.example.com');
  await pressFirst(page, 'Add');
  await page.getByRole('checkbox', { name: /app\.example\.com/ }).check();
  await pressFirst(page, 'Mark in scope');
  await page.getByRole('cell', { name: 'In scope' }).waitFor();
  await expectAccessible(page);

  await page.getByRole('link', { name: /app\.example\.com/ }).click();
  await openTab(page, 'Observations');
  await pressFirst(page, 'Add observation');
  const value = page.getByRole('dialog').getByLabel('Value');
  await value.fill('A mistake');
  await pressFirst(page, 'Cancel');
  await pressFirst(page, 'Discard');
  await pressFirst(page, 'Add observation');
  expect(await value.inputValue()).toBe('');
  await pressFirst(page, 'Cancel');

  await openTab(page, 'API endpoints');
  await pressFirst(page, 'Import');
  const document =
    'openapi: 3.0.0\r\ninfo: {title: A, version: "1"}\r\npaths:\r\n  /users: {get: {responses: {}}}\r\n';
  const buffer = Buffer.from(`\ufeff${document}`, 'utf16le');
  await page
    .getByLabel('Drop or choose files')
    .setInputFiles({ name: 'api.yaml', mimeType: 'text/yaml', buffer });
  await page.getByText('1 endpoint added').waitFor();
  await pressFirst(page, 'Close');

  await openTab(page, 'Checks');
  await pressFirst(page, 'Start the checklist');
  await page.getByText(/^0 of \d+ done/).waitFor();
  await page.keyboard.type('jxjx', { delay: 50 });
  await page.getByText('2 selected').waitFor();
  await page.keyboard.type('pjf', { delay: 50 });
  await page.getByText(/^3 of \d+ done/).waitFor();
  await expectAccessible(page);
  expect((await owner.get(`${path}/coverage`)).by_status).toMatchObject({ passed: 2, failed: 1 });
});

test("a viewer finds nothing to change on an asset's page", async () => {
  const { id, path } = await newPentest(owner);
  const asset = await owner.post(`${path}/assets`, { kind: 'url', value: 'https://app.example.com/' });
  await owner.post('/orgs/1/members', { username: 'vera', password: PASSWORD, role: 'viewer' });
  const page = await browser.open(`/engagements/${id}/assets/${asset.id}`, {
    as: await signIn(server, 'vera'),
  });
  for (const tab of ['Ports', 'Observations', 'Aliases', 'URLs', 'API endpoints', 'Checks', 'Files']) {
    await openTab(page, tab);
    await page.locator('[aria-current]', { hasText: tab }).last().waitFor();
    await page.locator('.empty, .table').first().waitFor();
    const controls = page
      .locator('main')
      .getByRole('button', { name: /add|new|edit|delete|import|start|demote/i });
    expect(await controls.allTextContents(), tab).toEqual([]);
  }
});
