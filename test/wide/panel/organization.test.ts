import { beforeAll, expect, test } from 'vitest';
import { joinOrg, newPentest, PASSWORD, setUpOwner, signIn } from '../../support/tracker.ts';
import { useExchange } from '../../taxii/client.ts';
import { press, useBrowser } from './browser.ts';

const { server, admin, create } = useExchange();
const browser = useBrowser(server);
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

test('a removed user is taken to their other organization, and the log names them', async () => {
  browser.forgive(/40[19]/);
  const [first, second] = [(await owner.get('/me')).org, await owner.post('/orgs', { name: 'Second' })];
  const tom = await owner.post(`/orgs/${first.id}/members`, { username: 'tom', password: PASSWORD });
  await joinOrg(owner, second.id, 'tom');
  const page = await browser.open('/settings/members', { as: await signIn(server, 'tom') });
  await page.getByRole('row', { name: /^olive/ }).waitFor();
  await owner.delete(`/orgs/${first.id}/members/${tom.id}`);
  // Not by its link, which the dialog covers if a background read is refused first.
  await page.goto(`${server.url}/#/settings/keys`);
  await page.getByRole('dialog').getByLabel('Password').fill(PASSWORD);
  await press(page, 'Sign in');
  await page.getByRole('dialog', { name: `You are no longer a member of ${first.name}` }).waitFor();
  await press(page, 'Open Second');
  await page.getByRole('heading', { name: 'Engagements', level: 1 }).waitFor();
  expect(await page.getByRole('dialog').count()).toBe(0);

  const log = await browser.open('/settings/audit?q=tom', { as: owner });
  await log.getByRole('row', { name: /olive removed the member tom/ }).waitFor();
});

test("editing an engagement keeps a colleague's changes, or shows both versions", async () => {
  browser.forgive(/412/);
  const { id, path } = await newPentest(owner, { description: 'First' });
  const page = await browser.open(`/engagements/${id}/settings`, { as: owner });
  await press(page, 'Edit details');
  await page.getByLabel('Description').fill('Mine');
  await owner.patch(path, { description: 'Theirs', client: 'Their client' });
  await press(page, 'Save');
  await press(page, 'Keep both');
  await press(page, 'Save');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await owner.get(path)).toMatchObject({ description: 'Mine\n\nTheirs', client: 'Their client' });
});

test('the kinds of recent activity stay on one line on a phone', async () => {
  const { id, path } = await newPentest(owner);
  const asset = await owner.post(`${path}/assets`, { kind: 'domain', value: 'acme.test' });
  await owner.post(`${path}/observations`, { asset_id: asset.id, kind: 'note', value: 'long '.repeat(40) });
  const page = await browser.open(`/engagements/${id}`, { as: owner, viewport: { width: 360, height: 740 } });
  const height = async (text) =>
    (await page.locator('.overview-type', { hasText: text }).boundingBox()).height;
  expect(await height('Observation')).toBe(await height('Asset'));
});

test('a collection is created once, though the first reply is lost', async () => {
  browser.forgive(/ERR_FAILED|409/);
  await create('api-roots', { title: 'Root' });
  const page = await browser.open('/intelligence?tab=collections');
  await page.getByLabel('TAXII username').fill('admin');
  await page.getByLabel('TAXII password').fill('admin-pass');
  await press(page, 'Sign in');
  await press(page, 'New collection');
  await page.getByRole('dialog').getByLabel('Title').fill('Once');
  await page.getByRole('dialog').getByLabel('API root').waitFor();
  await page.route('**/api-roots/*/collections', (route) => route.fetch().then(() => route.abort()), {
    times: 1,
  });
  await press(page, 'Create');
  await page.getByText('could not be reached').waitFor();
  await press(page, 'Create');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  const { text } = await admin.send('GET', '/management/collections');
  expect(text.match(/"Once"/g)).toHaveLength(1);
});
