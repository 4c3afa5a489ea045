import { beforeAll, expect, test } from 'vitest';
import { newPentest, PASSWORD, setUpOwner, uploadForm } from '../../support/tracker.ts';
import { useExchange } from '../../taxii/client.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';
import { field } from './finding-screens.ts';

const { server, create } = useExchange();
const browser = useBrowser(server);
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

/** Types a value and submits it. The refusal must appear right after that field. */
async function expectRefused(page, label, value, problem) {
  const control = field(page, label).last();
  await control.fill(value);
  await control.press('Enter');
  await expect
    .poll(() => control.locator('..').getByRole('alert').allTextContents())
    .toEqual([expect.stringContaining(problem)]);
  expect(await page.getByRole('alert').count()).toBe(1);
}

async function discard(page) {
  await page.keyboard.press('Escape');
  await press(page, 'Discard');
}

async function visit(page, view) {
  await page.goto('about:blank');
  await page.goto(`${server.url}/#${view}`);
}

test("the tracker's refusals appear beside their fields, under their labels", async () => {
  browser.forgive(/40[049]/);
  await owner.post('/orgs', { name: 'Blue Team' });
  const { id } = await newPentest(owner, { code: 'ACME' });
  const page = await browser.open('/', { as: owner });
  await press(page, 'New engagement');
  await field(page, 'Name').fill('Second');
  await expectRefused(page, 'Code', 'ACME', 'Code "ACME" is taken by another engagement');

  await visit(page, '/settings/organization');
  await press(page, 'Rename');
  await expectRefused(page, 'Slug', 'blue-team', 'Slug "blue-team" is taken');

  await visit(page, '/settings/members');
  await press(page, 'Create user');
  await field(page, 'First password').fill(PASSWORD);
  await expectRefused(page, 'Username', 'olive', 'Username "olive" is already a member');

  await visit(page, `/engagements/${id}/scope`);
  await page.getByRole('link', { name: 'Test windows' }).click();
  await press(page, 'Edit');
  await page.getByText('The client will read the windows').waitFor();
  await expectRefused(page, 'Excluded ports', '80, x', 'Excluded ports: "x" is not a port');
  await expectRefused(page, 'Excluded ports', '1-65535', 'Excluded ports must have at most 10000');
  await field(page, 'Excluded ports').fill('');
  await press(page, 'Add a window');
  await press(page, 'Add a window');
  const second = page.getByRole('group', { name: 'Window 2' });
  await field(second, 'To').fill('09:00');
  await press(page, 'Save');
  await second.getByText('Window 2 must not start at 24:00 or end when it starts').waitFor();
  await expectAccessible(page);

  await press(page, 'Red Team: switch organization');
  await field(page, 'New organization').fill('blue team');
  await press(page, 'Create and switch');
  await page.getByText('New organization "blue team" is too like another').waitFor();
});

test("the exchange's refusals and audit trail are in plain words", async () => {
  browser.forgive(/40[09]|422/);
  const root = await create('api-roots', { title: 'Allies' });
  await create(`api-roots/${root.id}/collections`, { title: 'Feed', alias: 'feed' });
  await create('accounts', { username: 'deputy', password: PASSWORD, is_admin: true });
  const page = await browser.open('/intelligence?tab=audit', { viewport: { width: 360, height: 740 } });
  await field(page, 'TAXII username').fill('admin');
  await field(page, 'TAXII password').fill('admin-pass');
  await press(page, 'Sign in');
  await page.getByRole('row', { name: /deputy.*administrator: yes/ }).waitFor();
  const tabs = page.getByRole('navigation', { name: 'Sections' }).getByRole('link');
  const ends = await tabs.evaluateAll((links) => links.map((link) => link.getBoundingClientRect().right));
  expect(ends.length).toBeGreaterThan(4);
  expect(Math.max(...ends)).toBeLessThanOrEqual(360);

  await tabs.getByText('Collections').click();
  await press(page, 'New collection');
  await field(page.getByRole('dialog'), 'API root').selectOption({ label: 'Allies' });
  await field(page, 'Title').fill('Second');
  await expectRefused(page, 'Alias', 'a/b', 'Alias must fit in a URL path');
  await expectRefused(page, 'Alias', 'feed', 'Alias "feed" is taken by another collection');
  await discard(page);

  await page.getByRole('link', { name: 'Feed', exact: true }).click();
  const buffer = Buffer.from('{"objects": [{"type": "tool"}]}');
  await page.getByLabel('Upload STIX bundles').setInputFiles({ name: 'bad.json', mimeType: '', buffer });
  await page.getByRole('cell', { name: /^Object 1: / }).waitFor();
});

test('a finding takes only CWE numbers, keeps other stored text, and gives a pasted picture no caption', async () => {
  const { id, path } = await newPentest(owner);
  const created = await owner.post(`${path}/findings`, { title: 'Odd', cwe: 'see notes' });
  const finding = `/findings/${created.id}`;
  const page = await browser.open(`/engagements/${id}/findings/triage`, { as: owner });
  const current = page.getByRole('navigation', { name: 'Main' }).locator('[aria-current=page]');
  await expect.poll(() => current.allTextContents()).toEqual([expect.stringContaining('Triage')]);

  const picture = await owner.post(
    `${finding}/attachments`,
    uploadForm(await page.screenshot(), 'image.png'),
  );
  await owner.patch(finding, { description: `![image](attachment:${picture.id})` });
  await visit(page, `/engagements/${id}${finding}`);
  await page.getByRole('img', { name: 'Screenshot' }).waitFor();
  expect(await page.locator('.finding-figure').textContent()).toBe('');

  await press(page, 'Edit');
  await field(page, 'Title').fill('Still odd');
  await press(page, 'Save');
  await press(page, 'Edit');
  expect(await owner.get(finding)).toMatchObject({ title: 'Still odd', cwe: 'see notes' });
  await expectRefused(page, 'CWE', 'abc', 'CWE must be a number such as 79');
  await field(page, 'CWE').fill('79, 80');
  await press(page, 'Save');
  await page.getByText('CWE-79, CWE-80').waitFor();
});
