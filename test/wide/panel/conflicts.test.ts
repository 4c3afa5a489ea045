import { beforeAll, beforeEach, expect, test } from 'vitest';
import { newPentest, setUpOwner } from '../../support/tracker.ts';
import { useExchange } from '../../taxii/client.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';

const { server, admin, create } = useExchange();
const browser = useBrowser(server);
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});
beforeEach(() => void browser.forgive(/412/));

const versionsOf = (page, label) => page.getByRole('region', { name: `Two versions of ${label}` });
const box = (page, name) => page.getByRole('textbox', { name, exact: true });

async function save(page, words = 'Save') {
  await press(page, words);
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

test("a range, an asset, its notes and an endpoint keep a colleague's changes, or show both versions", async () => {
  const { id, path } = await newPentest(owner);
  const fields = { cidr: '192.0.2.0/24', scope: 'in_scope', notes: 'One\r\nTwo' };
  const range = `${path}/ip-ranges/${(await owner.post(`${path}/ip-ranges`, fields)).id}`;
  const page = await browser.open(`/engagements/${id}/scope`, { as: owner });
  await press(page, 'Edit 192.0.2.0/24');
  await box(page, 'Label').fill('Office');
  await owner.patch(range, { scope: 'out_of_scope', notes: 'Theirs' });
  await save(page);
  expect(await owner.get(range)).toMatchObject({ label: 'Office', scope: 'out_of_scope', notes: 'Theirs' });

  await owner.patch(range, { scope: 'in_scope' });
  await page.reload();
  await press(page, 'Edit 192.0.2.0/24');
  await box(page, 'Range').fill('192.0.2.0/25');
  await owner.patch(range, { scope: 'out_of_scope' });
  await press(page, 'Save');
  await versionsOf(page, 'Scope').getByText('Out of scope').waitFor();
  await expectAccessible(page);
  expect((await owner.get(range)).cidr).toBe('192.0.2.0/24');
  await press(page, 'Take theirs');
  await save(page);
  expect(await owner.get(range)).toMatchObject({ cidr: '192.0.2.0/25', scope: 'out_of_scope' });

  const created = await owner.post(`${path}/assets`, { kind: 'api', value: 'https://api.invalid' });
  const asset = `/assets/${created.id}`;
  const endpoint = `/api-endpoints/${(await owner.post(`${asset}/api-endpoints`, { path: '/users' })).id}`;
  await page.goto(`${server.url}/#/engagements/${id}${asset}?tab=endpoints`);
  await press(page.locator('.page-head'), 'Edit');
  await box(page, 'Value').fill('https://mine.invalid');
  await owner.patch(asset, { value: 'https://theirs.invalid' });
  await press(page, 'Save');
  await versionsOf(page, 'Value').getByText('theirs.invalid').waitFor();
  await save(page, 'Replace their version');
  expect((await owner.get(asset)).value).toContain('mine.invalid');

  await page.reload();
  await press(page, 'Add notes');
  await box(page, 'Your notes').fill('Mine');
  await owner.patch(asset, { notes: 'Theirs' });
  await press(page, 'Save notes');
  await press(page, 'Keep both');
  await press(page, 'Save notes');
  await page.getByRole('button', { name: 'Edit notes' }).waitFor();
  expect((await owner.get(asset)).notes).toBe('Mine\n\nTheirs');

  async function editEndpoint() {
    await page.reload();
    await page.getByRole('button', { name: /^Edit .*\/users/ }).click();
  }
  await editEndpoint();
  await box(page, 'Notes').fill('Mine');
  await box(page, 'Headers').fill('X-Mine: 1');
  await owner.patch(endpoint, { notes: 'Theirs', headers: { 'X-Theirs': '2' }, summary: 'Lists users' });
  // The draft remembers what it began from, although the page now loads their version.
  await editEndpoint();
  await press(page, 'Save');
  await page.getByText('Choose a version, then save again.').waitFor();
  await box(page, 'Notes').fill('Mine, continued');
  await press(versionsOf(page, 'Notes'), 'Keep both');
  await press(versionsOf(page, 'Headers'), 'Take theirs');
  await save(page);
  const { notes, headers, summary } = await owner.get(endpoint);
  expect([notes, headers, summary]).toEqual([
    'Mine, continued\n\nTheirs',
    { 'X-Theirs': '2' },
    'Lists users',
  ]);
});

test("an API root, a collection and an account keep a colleague's changes, or show both versions", async () => {
  const root = await create('api-roots', { title: 'Shared' });
  const { id } = await create(`api-roots/${root.id}/collections`, { title: 'Feed' });
  await create('accounts', { username: 'member', password: 'secret' });
  const edit = async (path, fields) => (await admin.send('PATCH', `/management/${path}`, fields)).body;
  const page = await browser.open('/intelligence?tab=roots', { as: owner });
  await page.getByLabel('TAXII username').fill('admin');
  await page.getByLabel('TAXII password').fill('admin-pass');
  await press(page, 'Sign in');

  await press(page, 'Edit the API root Shared');
  await box(page, 'Description').fill('Mine');
  await edit(`api-roots/${root.id}`, { title: 'Renamed', description: 'Theirs' });
  await press(page, 'Save');
  await press(page, 'Keep yours');
  await save(page);
  expect(await edit(`api-roots/${root.id}`, {})).toMatchObject({
    title: 'Renamed',
    description: 'Mine',
    former_slugs: ['shared'],
  });

  await page.goto(`${server.url}/#/intelligence?tab=accounts`);
  await press(page, 'Edit member');
  await page.getByLabel('May write Feed').check();
  await page.getByLabel('Reads up to').selectOption('amber');
  await edit('accounts/member/permissions', { permissions: { [id]: ['read'] } });
  await edit('accounts/member', { max_tlp: 'green', suspended: true });
  await press(page, 'Save');
  await press(versionsOf(page, 'Rights on Feed'), 'Take theirs');
  await press(page, 'Save');
  await press(versionsOf(page, 'Reads up to'), 'Keep yours');
  await save(page);
  const { accounts } = (await admin.get('/management/accounts')).body;
  expect(accounts.at(-1)).toMatchObject({
    permissions: { [id]: ['read'] },
    max_tlp: 'amber',
    suspended: true,
  });

  await page.goto(`${server.url}/#/intelligence`);
  await page.getByRole('button', { name: /^Edit .*Feed/ }).click();
  await page.getByLabel('Highest TLP level').selectOption('amber');
  await edit(`collections/${id}`, { max_tlp: 'green', hidden: true });
  await press(page, 'Save');
  await press(versionsOf(page, 'Highest TLP level'), 'Take theirs');
  await box(page, 'Alias').fill('feed');
  await save(page);
  expect(await edit(`collections/${id}`, {})).toMatchObject({
    alias: 'feed',
    max_tlp: 'green',
    hidden: true,
  });
});
