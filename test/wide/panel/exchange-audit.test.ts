import { expect, test } from 'vitest';
import { tools, useExchange } from '../../taxii/client.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';

const { server, admin, newCollection } = useExchange();
const browser = useBrowser(server);

test('an administrator pages and filters the audit trail, and sees who polled', async () => {
  const { path } = await newCollection({ title: '<b>Feed</b>' });
  for (const object of tools(52)) await admin.add(path, [object]);
  await admin.get(`${path}/objects/`);
  const page = await browser.open('/intelligence?tab=audit');
  await page.getByLabel('TAXII username').fill('admin');
  await page.getByLabel('TAXII password').fill('admin-pass');
  await press(page, 'Sign in');

  await page.getByRole('row', { name: /admin Signed in/ }).waitFor();
  await expectAccessible(page);
  await press(page, 'Older');
  await page.getByRole('row', { name: /Created an API root/ }).waitFor();
  await page.getByLabel('Action', { exact: true }).selectOption('collection.create');
  await expect.poll(() => page.getByRole('row').count()).toBe(2);
  await press(page, 'Details');
  await expect.poll(() => page.getByRole('dialog').textContent()).toContain('"title": "<b>Feed</b>"');
  await press(page, 'Close');

  await page.getByRole('link', { name: 'Polls' }).click();
  await page.getByRole('row', { name: 'admin <b>Feed</b> TAXII 2 just now 52 1 52' }).waitFor();
  await expectAccessible(page);
});
