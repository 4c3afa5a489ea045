import { expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { PASSWORD, setUpOwner } from '../../support/tracker.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';

const server = useServer();
const browser = useBrowser(server);

test('an owner makes a link, and a newcomer joins with it, then joins a second organization', async () => {
  browser.forgive(/40[49]/);
  const owner = await setUpOwner(server);
  const page = await browser.open('/settings/members', { as: owner });
  await press(page, 'Invite');
  await page.getByLabel('Note').fill('Tom');
  await press(page, 'Create link');
  const link = await page.getByRole('dialog').locator('pre').textContent();
  await press(page, 'Done');
  await page.getByRole('button', { name: 'Revoke the invitation for Tom' }).waitFor();

  const guest = await browser.open(new URL(link).hash.slice(1));
  await guest.getByRole('heading', { name: 'Join Red Team' }).waitFor();
  await expectAccessible(guest);
  await guest.getByLabel('Username').fill('olive');
  for (const label of ['Password', 'Password again'])
    await guest.getByLabel(label, { exact: true }).fill(PASSWORD);
  await press(guest, 'Create account and join');
  await guest.getByText('"olive" is taken').waitFor();
  await guest.getByLabel('Username').fill('tom');
  await press(guest, 'Create account and join');
  await guest.getByRole('heading', { name: 'Engagements', level: 1 }).waitFor();
  await guest.goto(link);
  await guest.getByText('it has been used').waitFor();

  const second = await owner.post('/orgs', { name: 'Second' });
  await guest.goto((await owner.post(`/orgs/${second.id}/invitations`, {})).url);
  await press(guest, 'Join as tom');
  await guest.getByRole('heading', { name: 'Engagements', level: 1 }).waitFor();
  expect((await owner.get(`/orgs/${second.id}/members?q=tom`)).total).toBe(1);
});
