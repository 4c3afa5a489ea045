import { beforeAll, expect, test } from 'vitest';
import { nmapHost, nmapPort, nmapReport } from '../../support/nmap.ts';
import { useServer } from '../../support/server.ts';
import { newPentest, setUpOwner } from '../../support/tracker.ts';
import { workIn } from '../../support/triage.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';

const server = useServer();
const browser = useBrowser(server);
let owner: Awaited<ReturnType<typeof setUpOwner>>;
beforeAll(async () => {
  owner = await setUpOwner(server);
});

async function withHosts(...addresses) {
  const work = workIn(owner, await newPentest(owner));
  const ports = [nmapPort(22), nmapPort(80)];
  await work.ingest(nmapReport(...addresses.map((address) => nmapHost({ address, ports }))));
  return { ...work, assets: await work.list('assets') };
}

async function openChecks(query = '') {
  const { id, path, list, assets } = await withHosts('192.0.2.1');
  const checks = () => list(`checks?asset_id=${assets[0].id}`);
  const [first] = await checks();
  const page = await browser.open(`/engagements/${id}/assets/${assets[0].id}?tab=checks${query}`, {
    as: owner,
  });
  await page.getByRole('button', { name: /^IP-01/ }).focus();
  const worked = async () =>
    (await checks()).filter(({ status }) => status !== 'todo').map(({ ref, status }) => `${ref} ${status}`);
  return { page, checks, worked, firstPath: `${path}/checks/${first.id}` };
}

test("a check's notes take the keys, and do not overwrite a colleague's", async () => {
  browser.forgive(/412/);
  const { page, checks, worked, firstPath } = await openChecks();
  await page.keyboard.press('Enter');
  await page.locator('.assets-check').getByRole('button', { name: 'Add notes' }).click();
  await page.keyboard.type('just fine, no ftp');
  const title = page.getByRole('button', { name: /^IP-01/ });
  await title.press('Enter');
  await page.locator('.assets-check').getByText('Unsaved note').waitFor();
  await title.press('Enter');
  await owner.patch(firstPath, { notes: 'Theirs' });
  await press(page, 'Save notes');
  await press(page, 'Keep both');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Edit notes' }).waitFor();
  expect([(await checks())[0].notes, await worked()]).toEqual(['just fine, no ftp\n\nTheirs', []]);
  await page.keyboard.type('jp');
  await expect.poll(worked).toEqual(['IP-02 passed']);
});

test('with "To do" on, the keys keep their place, ignore repeat and can be undone', async () => {
  const { page, worked } = await openChecks('&status=todo');
  await page.keyboard.type('jjp');
  await expect.poll(worked).toEqual(['IP-03 passed']);
  await page.waitForLoadState('networkidle');
  await page.keyboard.type('jnf');
  await expect.poll(worked).toEqual(['IP-03 passed', 'IP-04 failed']);
  await expectAccessible(page);
  for (const _ of [1, 2, 3]) await page.keyboard.down('u');
  await page.keyboard.up('u');
  await expect.poll(worked).toEqual(['IP-03 passed', 'IP-04 not_applicable']);
  await press(page, 'Undo');
  await expect.poll(worked).toEqual(['IP-03 passed']);

  browser.forgive(/ERR_FAILED/);
  await page.route('**/checks/bulk', (route) => route.abort(), { times: 1 });
  await page.keyboard.type('pjp');
  await expect.poll(worked).toEqual(['IP-03 passed', 'IP-05 passed']);
  await page.getByRole('alert').getByText('IP-04: Passed').waitFor();
  await expect.poll(() => page.getByLabel('Status of IP-04').inputValue()).toBe('todo');
});

test('Enter opens the exact match of what was typed last, in the palette and the graph', async () => {
  const { id, assets } = await withHosts(
    ...Array.from({ length: 60 }, (_, at) => `10.8.0.${160 - at}`),
    '10.8.0.1',
  );
  const page = await browser.open(`/engagements/${id}/graph`, { as: owner });
  await press(page, 'Find a node');
  await page.keyboard.type('10.8.0.15');
  await page.getByRole('option').first().waitFor();
  await page.keyboard.press('Backspace');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: '10.8.0.1', exact: true }).waitFor();

  await page.keyboard.press('Control+k');
  await page.keyboard.type('https://10.8.0.1/login\n');
  await page.waitForURL(new RegExp(`assets/${assets[0].id}$`));
});

test('the graph is drawn without its deleted nodes', async () => {
  const { id, assets } = await withHosts('192.0.2.1', '192.0.2.2');
  const [kept, gone] = assets.map((asset) => `asset:${asset.id}`);
  await owner.delete(`/assets/${assets[1].id}`);
  browser.forgive(/404/);
  const page = await browser.open(`/engagements/${id}/graph?node=${kept}&expanded=${gone}&to=${gone}`, {
    as: owner,
  });
  await page.getByText('3 nodes').waitFor();
  await page.goto(`${server.url}/#/engagements/${id}/graph?node=${gone}`);
  await page.getByText('started from has been deleted').waitFor();
  await page.getByText('Choose where to start').waitFor();
});

test('selected assets are deleted, but no exclusion, and ports are filtered by a range', async () => {
  const { id, list, assets } = await withHosts('192.0.2.1', '192.0.2.2', '192.0.2.3', '192.0.2.4');
  await owner.patch(`/assets/${assets[2].id}`, { scope: 'out_of_scope' });
  const page = await browser.open(`/engagements/${id}/assets`, { as: owner });
  await page.getByLabel('Select all on this page').check();
  await press(page, 'Delete');
  await owner.delete(`/assets/${assets[3].id}`);
  browser.forgive(/404/);
  await press(page.getByRole('dialog'), 'Delete');
  await page.getByText('already been deleted').waitFor();
  await page.getByText('3 selected').waitFor();
  await press(page, 'Cancel');
  await press(page, 'Delete');
  const dialog = page.getByRole('dialog', { name: 'Delete 2 assets?' });
  await dialog.getByText('1 asset is out of scope and will stay').waitFor();
  await expectAccessible(page);
  await press(dialog, 'Delete');
  await page.getByText('1–1 of 1').waitFor();
  expect(await list('assets')).toMatchObject([{ value: '192.0.2.3' }]);

  await page.getByRole('link', { name: 'Ports', exact: true }).click();
  await page.getByLabel('Port, or').fill('80-443');
  await page.getByText('1–1 of 1').waitFor();
  await page.getByRole('cell', { name: '80/tcp' }).waitFor();
});

test("the scan rules do not overwrite a colleague's excluded ports unseen", async () => {
  browser.forgive(/412/);
  const { id, path } = await newPentest(owner);
  const page = await browser.open(`/engagements/${id}/scope?tab=windows`, { as: owner });
  await press(page, 'Edit');
  await page.getByLabel('Excluded ports').fill('515');
  await owner.patch(path, { excluded_ports: [9100] });
  await press(page, 'Save');
  await page.getByRole('region', { name: 'Two versions of Excluded ports' }).getByText('9100').waitFor();
  await page.getByRole('textbox', { name: 'Excluded ports' }).fill('515, 9100');
  await page.keyboard.press('Enter');
  await expect.poll(async () => (await owner.get(path)).excluded_ports).toEqual([515, 9100]);
});
