import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { newPentest, PASSWORD, setUpOwner, signIn, uploadForm } from '../../support/tracker.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';
import { nucleiResult } from './nuclei.ts';

const server = useServer();
const browser = useBrowser(server);
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const REPORT = `${nucleiResult('git', 'www.example.com', '192.0.2.1')}${nucleiResult('env', 'shop.example.com', '192.0.2.2')}{"broken\n`;

const drop = (page) =>
  page
    .getByLabel('Drop reports here')
    .setInputFiles({ name: 'web.jsonl', mimeType: 'text/plain', buffer: Buffer.from(REPORT) });

test('a report is previewed, imported, and undone from its result', async () => {
  const { id, path } = await newPentest(owner);
  const counts = async () => (await owner.get(`${path}/summary`)).counts;
  const page = await browser.open(`/engagements/${id}/imports`, { as: owner });
  await page.getByLabel('Preview before importing').check();
  await drop(page);
  await page.getByText(/Would add 2 assets.* 2 findings, 2 places/).waitFor();
  expect(await counts()).toMatchObject({ imports: 0, findings: 0 });
  await expectAccessible(page);

  await press(page, 'Import web.jsonl');
  const waiting = page.getByRole('link', { name: '2 places wait for triage' });
  expect(await waiting.getAttribute('href')).toContain(`/engagements/${id}/triage`);
  const listed = page.getByRole('table', { name: 'Imported reports' });
  await listed.getByText(/Added 2 assets.* 2 places/).waitFor();
  await listed.getByText('1 warning').click();
  await listed.getByText(/line 3/i).waitFor();
  await expectAccessible(page);

  await press(page, 'Undo the upload of web.jsonl');
  await page.getByText(/Removes 2 assets.* 2 findings, 2 places/).waitFor();
  await page.keyboard.press('Escape');
  expect(await counts()).toMatchObject({ imports: 1, findings: 2 });
  await page.keyboard.press('Enter');
  await press(page, 'Undo import');
  await page.getByText(/Removed 2 assets/).waitFor();
  await page.getByText('Nothing has been imported').waitFor();
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await page.getByText('Undone', { exact: true }).waitFor();
  await page.locator('main:focus').waitFor();
  await expect.poll(() => waiting.count()).toBe(0);
  expect(await counts()).toMatchObject({ imports: 0, findings: 0, assets: 0 });
});

test('an undo names what stays and why, and leads there', async () => {
  const { id, path } = await newPentest(owner);
  await owner.post(`${path}/ingest`, uploadForm(REPORT, 'web.jsonl'));
  const [finding] = (await owner.get(`${path}/findings?q=git`)).items;
  await owner.patch(`/findings/${finding.id}`, { status: 'open' });
  const [place] = (await owner.get(`/findings/${finding.id}/occurrences`)).items;
  await owner.patch(`/findings/${finding.id}/occurrences/${place.id}`, { note: 'Checked by hand' });
  const asset = await owner.post(`${path}/assets/scope`, { value: '192.0.2.1', scope: 'in_scope' });

  const page = await browser.open(`/engagements/${id}/imports`, { as: owner });
  await press(page, 'Undo web.jsonl');
  const kept = page.getByRole('list', { name: 'What stays' });
  const hrefOf = (name) => kept.getByRole('link', { name }).getAttribute('href');
  await kept.getByText('Its scope was marked').waitFor();
  expect(await hrefOf(/^192\.0\.2\.1$/)).toBe(`#/engagements/${id}/assets/${asset.id}`);
  expect(await hrefOf('at https://www.example.com/git')).toBe(`#/engagements/${id}/findings/${finding.id}`);
  expect(await hrefOf('Exposed git')).toBe(`#/engagements/${id}/findings/${finding.id}`);
  await expectAccessible(page);
  await press(page, 'Undo import');
  await page.getByRole('heading', { name: 'Undid web.jsonl' }).waitFor();
  await kept.getByText('Its scope was marked').waitFor();
  await expectAccessible(page);
  expect((await owner.get(`${path}/findings`)).items).toMatchObject([{ id: finding.id }]);
});

test('an import from before counts were kept says so', async () => {
  const { id, path } = await newPentest(owner);
  await owner.post(`${path}/ingest`, REPORT);
  const list = await owner.get(`${path}/imports`);
  Object.assign(list.items[0], {
    hosts: null,
    created: null,
    updated: null,
    occurrences: null,
    warnings: null,
  });
  const page = await browser.open('/', { as: owner });
  await page.route(`**/api/v1${path}/imports*`, (route) => route.fulfill({ json: list }));
  await page.goto(`${server.url}/#/engagements/${id}/imports`);
  await page.getByText('No counts were kept').waitFor();
});

test('a viewer, and anyone in an archived engagement, reads the counts and has no controls', async () => {
  const { id, path } = await newPentest(owner);
  await owner.post(`${path}/ingest`, uploadForm(REPORT, 'web.jsonl'));
  const { org } = await owner.get('/me');
  await owner.post(`/orgs/${org.id}/members`, { username: 'vera', role: 'viewer', password: PASSWORD });
  async function expectNoControls(as) {
    const page = await browser.open(`/engagements/${id}/imports`, { as });
    await page.getByText('Added 2 assets').waitFor();
    expect(await page.getByLabel(/^(Undo|Drop|Preview)/).count()).toBe(0);
    await page.goto(`${server.url}/#/engagements/${id}/settings`);
    await page.getByText('Review is optional').waitFor();
    expect(await page.getByRole('button', { name: 'Require review' }).count()).toBe(0);
  }
  await expectNoControls(await signIn(server, 'vera'));
  await owner.patch(path, { status: 'archived' });
  await expectNoControls(owner);
});

test("a scanner's finding on a name shows on the pages of the name and of its address", async () => {
  const { id, path } = await newPentest(owner);
  await owner.post(`${path}/ingest`, REPORT);
  const [address] = (await owner.get(`${path}/assets?value=192.0.2.1`)).items;
  const page = await browser.open(`/engagements/${id}/assets/${address.id}`, { as: owner });
  const finding = page.getByRole('listitem').filter({ hasText: 'Exposed' });
  expect(await finding.textContent()).toMatch(/Exposed git.*Draft.*High/);

  const name = await owner.post(`${path}/assets`, { kind: 'domain', value: 'www.example.com' });
  await owner.post(`${path}/findings`, { title: 'Weak SSH keys', affected_asset: '192.0.2.1' });
  await page.goto(`${server.url}/#/engagements/${id}/assets/${name.id}`);
  await page.getByRole('heading', { name: 'www.example.com' }).waitFor();
  await page.getByRole('link', { name: 'Weak SSH keys' }).waitFor();
  await expect.poll(() => finding.textContent()).toContain('Exposed git');
});
