// What every screen inherits from the shared parts.
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { newPentest, setUpOwner, signIn } from '../../support/tracker.ts';
import { expectAccessible, press, pressDuring, useBrowser } from './browser.ts';

const server = useServer();
const browser = useBrowser(server);
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

const named = async (name, client = owner) => (await client.get(`/pentests?q=${name}`)).total;
const question = (page) => page.getByRole('dialog', { name: 'Discard your unsaved changes?' });

async function beginEngagement(name, as = owner) {
  const page = await browser.open('/library', { as });
  await page.getByRole('link', { name: 'Engagements', exact: true }).click();
  await press(page, 'New engagement');
  await page.keyboard.type(name);
  return page;
}

test.each([100, 300])('two clicks %i ms apart on False positive decide one draft', async (apart) => {
  const { id, path } = await newPentest(owner);
  for (const title of ['One', 'Two', 'Three'])
    await owner.post(`${path}/findings`, { title, status: 'draft' });
  const page = await browser.open(`/engagements/${id}/triage`, { as: owner });
  const button = page.getByRole('button', { name: 'False positive F' });
  const dismissed = async () => (await owner.get(`${path}/findings?status=false_positive`)).total;
  await button.hover();
  // The clicks carry their own times, so that a busy machine cannot stretch the gap.
  const { x, y } = await button.boundingBox();
  const input = await page.context().newCDPSession(page);
  const start = Date.now();
  for (const delay of [0, apart]) {
    await sleep(delay);
    const click = { x: x + 9, y: y + 9, button: 'left', clickCount: 1, timestamp: (start + delay) / 1000 };
    for (const type of ['mousePressed', 'mouseReleased'])
      await input.send('Input.dispatchMouseEvent', { type, ...click });
  }
  await expect.poll(dismissed).toBeGreaterThan(0);
  await page.waitForLoadState('networkidle');
  await sleep(600);
  expect(await dismissed()).toBe(1);
  await button.click();
  await expect.poll(dismissed).toBe(2);
});

test('Escape, however often, the X, Cancel and Back ask before typed text is lost', async () => {
  const page = await beginEngagement('Typed');
  for (const _ of [1, 2, 3]) {
    await page.keyboard.press('Escape');
    await question(page).waitFor();
    await page.keyboard.press('Escape');
    await question(page).waitFor({ state: 'detached' });
  }
  await press(page, 'Close');
  await expectAccessible(page);
  await press(page, 'Keep editing');
  await press(page, 'Cancel');
  await press(page, 'Keep editing');
  await page.evaluate('history.back()');
  await press(page, 'Keep editing');
  expect(await page.getByLabel('Name').inputValue()).toBe('Typed');
  expect(new URL(page.url()).hash).toBe('#/');

  await page.evaluate('history.back()');
  await press(page, 'Discard');
  await page.getByRole('heading', { name: 'Library' }).waitFor();
});

test("a library dialog's Escape and the summary's Discard ask first", async () => {
  const page = await browser.open('/library', { as: owner });
  await press(page, 'New write-up');
  await page.keyboard.type('Weak ciphers');
  await page.keyboard.press('Escape');
  await press(page, 'Keep editing');
  expect(await page.getByLabel('Title').inputValue()).toBe('Weak ciphers');

  const { id } = await newPentest(owner);
  await page.goto(`${server.url}/#/engagements/${id}/report`);
  await press(page, 'Write summary');
  await page.keyboard.type('It went well.');
  await press(page, 'Discard changes');
  await press(page, 'Keep editing');
  expect(await page.getByLabel('Summary', { exact: true }).inputValue()).toBe('It went well.');
  await press(page, 'Discard changes');
  await press(page, 'Discard');
  await page.getByRole('button', { name: 'Write summary' }).waitFor();
});

test('a form that is sent again after its reply was lost creates one record', async () => {
  const page = await beginEngagement('Resent');
  browser.forgive(/ERR_FAILED/);
  await page.route('**/api/v1/pentests', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await press(page, 'Create');
  await page.getByText('could not be reached').waitFor();
  await press(page, 'Create');
  await page.waitForURL(/engagements\/\d+/);
  expect(await named('Resent')).toBe(1);
});

test("an error stands beside its field, in the form's own words", async () => {
  const page = await beginEngagement('Backwards');
  browser.forgive(/400/);
  await page.getByLabel('Starts').fill('2030-02-02');
  await page.getByLabel('Ends').fill('2030-01-01');
  await press(page, 'Create');
  const problem = page.locator('.field', { has: page.getByLabel('Ends') }).getByRole('alert');
  expect(await problem.textContent()).toBe('Ends (2030-01-01) must not be before Starts (2030-02-02)');
  expect(await page.getByRole('alert').count()).toBe(1);
  await expectAccessible(page);
});

test('a save that fails after the user has left is shown where they are', async () => {
  const page = await beginEngagement('Left');
  browser.forgive(/ERR_FAILED/);
  const held = new Promise((resolve) => page.route('**/api/v1/pentests', resolve, { times: 1 }));
  await press(page, 'Create');
  await page.getByRole('button', { name: 'Cancel', disabled: true }).waitFor();
  await page.getByLabel('Name').pressSequentially(' late');
  expect(await page.getByLabel('Name').inputValue()).toBe('Left');
  await press(page, 'Close');
  await press(page, 'Close anyway');
  await page.getByRole('link', { name: 'Library' }).click();
  await (await held).abort();
  await page.getByRole('alert').getByText('New engagement failed.').waitFor();
});

test('Escape during a save does not offer to discard it, and the question goes when the save ends', async () => {
  const page = await beginEngagement('Slow');
  const asked = page.getByRole('dialog', { name: 'Closing does not stop the save' });
  await pressDuring(page, 'Create', async () => {
    await page.getByRole('button', { name: 'Cancel', disabled: true }).waitFor();
    await page.keyboard.press('Escape');
    await asked.waitFor();
  });
  await asked.waitFor({ state: 'detached' });
  expect(await named('Slow')).toBe(1);
});

test('a window saves only in the organization that it shows', async () => {
  const session = await signIn(server, 'olive');
  const other = await session.post('/orgs', { name: 'Blue Team' });
  const page = await beginEngagement('Misplaced', session);
  browser.forgive(/409/);
  expect(await pressDuring(page, 'Create', () => session.post('/session/org', { org_id: other.id }))).toBe(
    409,
  );
  await page.getByRole('dialog', { name: 'Another window switched organization' }).waitFor();
  expect([await named('Misplaced'), await named('Misplaced', session)]).toEqual([0, 0]);

  await press(page, 'Switch back to Red Team');
  await press(page, 'Create');
  await page.waitForURL(/engagements\/\d+/);
  expect(await named('Misplaced')).toBe(1);
});

test('a late save leaves a newer draft, and signing out or closing the tab asks about it', async () => {
  const { id, path } = await newPentest(owner);
  const page = await browser.open(`/engagements/${id}/report`, { as: owner });
  const summary = page.getByLabel('Summary', { exact: true });
  async function visit(name) {
    await page.getByRole('link', { name, exact: true }).click();
    await page.getByRole('heading', { name, level: 1 }).waitFor();
  }
  await press(page, 'Write summary');
  await summary.fill('Half');
  await pressDuring(page, 'Save', async () => {
    await visit('Files');
    await visit('Report');
    await summary.fill('Half a thought');
  });
  await page.getByText('Someone changed the summary').waitFor();
  await page.reload();
  expect([await summary.inputValue(), (await owner.get(path)).executive_summary]).toEqual([
    'Half a thought',
    'Half',
  ]);

  await visit('Files');
  await press(page, 'Sign out');
  await press(page, 'Keep editing');
  const asked = page.waitForEvent('dialog');
  await Promise.all([page.waitForEvent('close'), page.close({ runBeforeUnload: true })]);
  expect((await asked).type()).toBe('beforeunload');
});
