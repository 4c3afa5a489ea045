import { expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { newPentest, PASSWORD, setUpOwner, signIn } from '../../support/tracker.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';

const server = useServer({ ownProcess: true });
const browser = useBrowser(server);

test('an owner limits a viewer to one engagement, where they get the buttons of a member', async () => {
  const owner = await setUpOwner(server);
  const original = await newPentest(owner);
  const { id } = await owner.post(`${original.path}/retest`, {});
  const { org } = await owner.get('/me');
  await owner.post(`/orgs/${org.id}/members`, { username: 'cora', password: PASSWORD, role: 'viewer' });

  const page = await browser.open('/settings/members', { as: owner });
  await press(page, 'Change role of cora');
  await page.getByRole('dialog').getByLabel('Access').selectOption('assigned');
  await press(page, 'Save');
  await page.getByRole('cell', { name: 'Assigned only' }).waitFor();
  const hers = await browser.open('/', { as: await signIn(server, 'cora') });
  await hers.getByText('Nothing is assigned to you yet').waitFor();

  await page.goto(`${server.url}/#/engagements/${id}/settings`);
  await press(page, 'Assign a member');
  await page.getByLabel('Person').selectOption({ label: 'cora (Viewer)' });
  await page.getByRole('dialog').getByLabel('Role here').selectOption('member');
  await press(page, 'Assign');
  await page.getByRole('row', { name: /cora Member/ }).waitFor();
  await press(page, 'Restrict');
  await page.getByRole('dialog').getByRole('button', { name: 'Restrict', exact: true }).click();
  await page.getByRole('row', { name: /olive Owner/ }).waitFor();
  await expectAccessible(page);

  await hers.goto(`${server.url}/#/engagements/${id}/settings`);
  await hers.reload();
  await hers.getByRole('button', { name: 'Edit details' }).waitFor();
  expect(await hers.getByRole('button', { name: 'Assign a member' }).count()).toBe(0);
  await hers.getByRole('link', { name: 'Changes', exact: true }).click();
  await hers.getByText('You have no access to the earlier test').waitFor();
});
