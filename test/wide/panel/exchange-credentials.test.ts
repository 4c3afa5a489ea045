import { expect, test } from 'vitest';
import { clientOf, useExchange } from '../../taxii/client.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';

const { server, create, newCollection } = useExchange();
const browser = useBrowser(server);

test('an administrator changes their password, makes and revokes a key, and limits a member', async () => {
  await newCollection();
  await create('accounts', { username: 'member', password: 'secret' });
  const page = await browser.open('/intelligence?tab=accounts');
  await page.getByLabel('TAXII username').fill('admin');
  await page.getByLabel('TAXII password').fill('admin-pass');
  await press(page, 'Sign in');

  await press(page, 'Change password');
  await page.getByLabel('Current password').fill('admin-pass');
  await page.getByLabel('New password', { exact: true }).fill('another');
  await page.getByLabel('New password again').fill('another');
  await press(page, 'Change');
  await page.getByRole('dialog').waitFor({ state: 'detached' });

  await press(page, 'Keys of member');
  await page.getByLabel('Key name').fill('siem');
  await press(page, 'Create key');
  const machine = clientOf(server, `Bearer ${await page.getByText(/^taxii_/).textContent()}`);
  expect((await machine.get('/taxii2/')).status).toBe(200);
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await press(page, 'Close anyway');
  await press(page, 'Revoke the key siem');
  await press(page, 'Revoke');
  await page.getByText('This account has no keys.').waitFor();
  expect((await machine.get('/taxii2/')).status).toBe(401);
  await press(page, 'Close');

  await press(page, 'Edit member');
  await page.getByLabel('Suspended').check();
  await page.getByLabel('Reads up to').selectOption('green');
  await page.getByLabel('May curate Feed').check();
  await press(page, 'Save');
  await page.getByRole('row', { name: /member Suspended Up to TLP:GREEN/ }).waitFor();
});
