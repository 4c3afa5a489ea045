import { beforeAll, expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import { newPentest, PASSWORD, setUpOwner, signIn, uploadForm } from '../../support/tracker.ts';
import { expectAccessible, press, pressDuring, useBrowser } from './browser.ts';

const server = useServer({ ownProcess: true });
const browser = useBrowser(server);
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

test('markup in banners, titles and file names is shown as text in every view', async () => {
  const markup = '<img src=x onerror=alert(1)><b id=owned>';
  const inXml = markup.replaceAll('<', '&lt;');
  const { id, path } = await newPentest(owner, { name: markup, client: markup });
  const service = `<service name="http" product="${inXml}"/><script id="http-title" output="${inXml}"/>`;
  const report = nmapReport(nmapHost({ ports: [nmapPort(80, 'open', service)] }));
  await owner.post(`${path}/ingest`, uploadForm(report, `${markup}.xml`));
  const nuclei = {
    'template-id': 'reflected',
    info: { name: markup, severity: 'high', description: `${markup} [x](javascript:alert(1))` },
    host: 'https://app.example.com',
    'matched-at': 'https://app.example.com/',
  };
  await owner.post(`${path}/ingest`, uploadForm(JSON.stringify(nuclei), 'nuclei.jsonl'));
  await owner.post(`${path}/files/upload`, uploadForm('x', `${markup}.html`));
  const [asset] = (await owner.get(`${path}/assets?kind=ip`)).items;
  const [finding] = (await owner.get(`${path}/findings`)).items;

  const page = await browser.open('/', { as: owner });
  const views = [
    '',
    'ports',
    `assets/${asset.id}?tab=ports`,
    'findings',
    'findings/triage',
    `findings/${finding.id}`,
    'imports',
    'files',
  ];
  for (const view of views) {
    await page.goto('about:blank');
    await page.goto(`${server.url}/#/engagements/${id}/${view}`);
    await expect.poll(() => page.locator('main').innerText(), { message: view }).toContain(markup);
    expect(await page.locator('img, #owned, a[href^="javascript"]').count(), view).toBe(0);
  }
});

test('signing in returns to the address that was asked for, and a wrong password is named', async () => {
  browser.forgive(/401/);
  const { id } = await newPentest(owner, { name: 'Deep link' });
  const page = await browser.open(`/engagements/${id}`, { colorScheme: 'dark' });
  await page.getByLabel('Username').fill('olive');
  await page.getByLabel('Password').fill('not the password');
  await press(page, 'Sign in');
  expect(await page.getByRole('alert').textContent()).toMatch(/password .* is wrong/);
  await page.getByLabel('Password').fill(PASSWORD);
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'Deep link' }).waitFor();
  await expectAccessible(page);
});

test('a dialog keeps its text through an ended session and an unreachable server', async () => {
  browser.forgive(/401|ERR_/);
  const session = await signIn(server, 'olive');
  const page = await browser.open('/', { as: session });
  await press(page, 'New engagement');
  await page.getByLabel('Name', { exact: true }).fill('Kept');
  expect(await pressDuring(page, 'Create', () => session.delete('/session'))).toBe(401);
  await page.getByLabel('Password').fill(PASSWORD);
  await press(page, 'Sign in');
  await page.getByLabel('Password').waitFor({ state: 'detached' });

  await server.kill('SIGTERM');
  await press(page, 'Create');
  await page.getByRole('dialog').getByText('The server could not be reached').waitFor();
  await server.restart();
  await press(page, 'Create');
  await page.getByRole('heading', { name: 'Kept' }).waitFor();
});

test('a server without an endpoint is named as such', async () => {
  browser.forgive(/404/);
  const page = await browser.open('/');
  await page.route('**/bootstrap', (route) => route.continue({ url: `${server.url}/api/v1/removed` }));
  await page.reload();
  await page.getByText('lacks an endpoint').waitFor();
});

test('on a phone, a second organization is created, used and left', async () => {
  // A background read can be sent during a switch.
  browser.forgive(/409/);
  await newPentest(owner, { name: 'Only in the first' });
  const page = await browser.open('/', {
    as: await signIn(server, 'olive'),
    viewport: { width: 390, height: 800 },
  });
  await page.getByText('Only in the first').waitFor();
  await press(page, 'Open the menu');
  await press(page, 'Red Team: switch organization');
  await page.getByLabel('New organization').fill('Blue Team');
  await press(page, 'Create and switch');
  await page.getByText('No engagements yet').waitFor();
  await press(page, 'Open the menu');
  await press(page, 'Blue Team: switch organization');
  await expectAccessible(page);
  await press(page, 'Switch to Red Team');
  await page.getByText('Only in the first').waitFor();
});

test('a phase is moved on, and an archived engagement offers no change but to its status', async () => {
  const { id, path } = await newPentest(owner, { name: 'Short-lived' });
  const finding = await owner.post(`${path}/findings`, { title: 'Weak ciphers' });
  const entry = await owner.post(`/findings/${finding.id}/library`, {});
  const page = await browser.open(`/engagements/${id}`, { as: owner });
  await page.getByLabel('Status of Scoping').selectOption('done');
  await page.getByText(/^1 of \d finished/).waitFor();
  await page.getByRole('link', { name: 'Details' }).click();
  await page.getByLabel('Status', { exact: true }).selectOption('archived');
  await press(page, 'Change status');
  await page.getByText('This engagement is archived').waitFor();
  expect(await page.locator('main button').allTextContents()).toEqual([
    'Start a retest',
    'Destroy engagement',
    'Change status',
    'Restrict',
    'Assign a member',
  ]);
  await press(page, 'Destroy engagement');
  await page.getByLabel(/Also delete the library write-ups.*Weak ciphers/).check();
  await press(page, 'Destroy');
  await page.getByRole('cell', { name: 'Finished', exact: true }).waitFor();
  expect((await owner.send('GET', path)).status).toBe(404);
  expect((await owner.send('GET', `/library/${entry.id}`)).status).toBe(404);
  await press(page, 'Record');
  const saved = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Download to print' }).click();
  expect((await saved).suggestedFilename()).toBe('destruction-1.html');
});
