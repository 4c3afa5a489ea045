import { beforeAll, expect, test } from 'vitest';
import { namedReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import { newPentest, setUpOwner } from '../../support/tracker.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';

const server = useServer();
const browser = useBrowser(server);
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

/** 192.0.2.7 is in a range that is in scope, and is an address of an excluded name. */
async function withExcludedName() {
  const { id, path } = await newPentest(owner);
  await owner.post(`${path}/ip-ranges`, { cidr: '192.0.2.0/24', scope: 'in_scope' });
  const name = await owner.post(`${path}/assets/scope`, { value: 'pay.invalid', scope: 'out_of_scope' });
  await owner.post(`${path}/ingest`, namedReport('192.0.2.7', 'pay.invalid'));
  const [address] = (await owner.get(`${path}/assets?value=192.0.2.7`)).items;
  return {
    path,
    name,
    address,
    open: (view) => browser.open(`/engagements/${id}${view}`, { as: owner }),
    isAllowed: async (value) => (await owner.get(`${path}/scope/check?value=${value}`)).allowed,
  };
}

test('select-all passes exclusions over, also the only one of its kind, and one asset asks first', async () => {
  const { open, isAllowed, name } = await withExcludedName();
  const page = await open('/assets');
  await page.getByRole('link', { name: '192.0.2.7' }).waitFor();
  await page.getByLabel('Select all on this page').check();
  await press(page, 'Mark in scope');
  await page.getByText('2 values were passed over').waitFor();
  await page.getByText('192.0.2.7 is an address of pay.invalid').waitFor();
  await expectAccessible(page);
  expect(await isAllowed('192.0.2.7')).toBe(false);

  await page.getByLabel('Select pay.invalid').check();
  await press(page, 'Mark undecided');
  await page.getByRole('dialog').waitFor();
  expect((await owner.get(`/assets/${name.id}`)).scope).toBe('out_of_scope');
  await press(page, 'Lift the exclusion');
  await page.getByRole('row', { name: /pay.invalid.*Undecided/ }).waitFor();
});

test('adding assets in scope takes ranges, and lets no kept-out address in', async () => {
  const { open, isAllowed, address } = await withExcludedName();
  await owner.delete(`/assets/${address.id}`);
  const page = await open('/assets');
  await press(page, 'Add assets');
  await page.getByLabel('Values').fill('192.0.2.7\n198.51.100.1\n10.0.0.9/255.255.255.0');
  await page.getByRole('dialog').getByLabel('Scope').selectOption('in_scope');
  await page.reload();
  await press(page, 'Add assets');
  expect(await page.getByRole('dialog').getByLabel('Scope').inputValue()).toBe('in_scope');
  // The server creates the asset, and its reply is lost.
  browser.forgive(/ERR_FAILED/);
  let isCut = false;
  await page.route('**/assets', async (route) => {
    if (isCut || !route.request().postData()?.includes('198.51.100.1')) return route.continue();
    isCut = true;
    await route.fetch();
    await route.abort();
  });
  await press(page, 'Add');
  await page.getByText('The rest are still above').waitFor();
  await page.getByText('1 value was passed over').waitFor();
  await page.getByText('has host bits set').waitFor();
  await press(page, 'Add');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await Promise.all(['192.0.2.7', '198.51.100.1', '10.0.0.200'].map(isAllowed))).toEqual([
    false,
    true,
    true,
  ]);
});

test("an excluded asset's page refuses to delete or rename it, and asks before lifting", async () => {
  browser.forgive(/409/);
  const { open, name } = await withExcludedName();
  const page = await open(`/assets/${name.id}`);
  const dialog = page.getByRole('dialog');
  await press(page, 'Delete');
  await press(dialog, 'Delete');
  await dialog.getByText('Deleting it would lift that exclusion').waitFor();
  await press(dialog, 'Cancel');
  await press(page.locator('.page-head'), 'Edit');
  await dialog.getByLabel('Value').fill('other.invalid');
  await press(dialog, 'Save');
  await dialog.getByText('Changing its value would lift that exclusion').waitFor();
  await press(dialog, 'Cancel');
  await press(page, 'Discard');
  await page.getByLabel('Scope marking').selectOption('in_scope');
  await press(dialog, 'Cancel');
  await expect.poll(() => page.getByLabel('Scope marking').inputValue()).toBe('out_of_scope');
  expect(await owner.get(`/assets/${name.id}`)).toMatchObject({
    value: 'pay.invalid',
    scope: 'out_of_scope',
  });
});

test('a kept-out address says so on the Scope page and on its own, where it can be let in', async () => {
  const { open, isAllowed, address } = await withExcludedName();
  const scope = await open('/scope?tab=check');
  await scope.getByRole('list', { name: 'Kept out' }).getByText('192.0.2.7 is an address of').waitFor();
  await scope.getByLabel('Value').fill('192.0.2.7');
  await press(scope, 'Check');
  await scope.getByRole('alert').getByText('is an address of pay.invalid').waitFor();
  await expectAccessible(scope);
  await scope.getByLabel('Value').fill('192.0.2.8');
  await press(scope, 'Check');
  await scope.getByText('192.0.2.8 may be tested').waitFor();

  const page = await open(`/assets/${address.id}`);
  const head = page.locator('.page-head');
  await head.getByText('Kept out').waitFor();
  await expectAccessible(page);
  await press(page, 'Let this address in');
  expect(await isAllowed('192.0.2.7')).toBe(false);
  await press(page, 'Let it in');
  await head.getByText('In scope').waitFor();
  expect(await isAllowed('192.0.2.7')).toBe(true);
});
