import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectRoot } from '../../support/paths.ts';
import { basic, stix, tools, useExchange } from '../../taxii/client.ts';
import { publish } from '../../taxii/feeds/sources.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';

const { server, admin, newCollection } = useExchange();
const browser = useBrowser(server);

test('an administrator adds a feed, mends its password, watches it run, pauses it and deletes it', async () => {
  const { id: collection } = await newCollection();
  const broken = stix('tool', { modified: 'yesterday' });
  let release: (value?: unknown) => void;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const url = await publish({ objects: [...tools(3), broken], authorization: basic('hub', 'right'), held });
  const page = await browser.open('/intelligence?tab=feeds');
  await page.getByLabel('TAXII username').fill('admin');
  await page.getByLabel('TAXII password').fill('admin-pass');
  await press(page, 'Sign in');

  await press(page, 'New feed');
  await page.getByLabel('Source address').fill(url);
  await page.getByLabel('Collection', { exact: true }).selectOption(collection);
  await page.getByLabel('Sign in to the source').selectOption('password');
  await page.getByLabel('Username', { exact: true }).fill('hub');
  await page.getByLabel('Password', { exact: true }).fill('wrong');
  await expectAccessible(page);
  // The first reply is lost, and the retry must not add a second feed.
  browser.forgive(/ERR_FAILED/);
  const losesReply = async (route) => {
    if (route.request().method() !== 'POST') return route.fallback();
    await route.fetch();
    await route.abort();
  };
  await page.route('**/management/feeds', losesReply);
  await press(page, 'Add and fetch');
  await page.getByText('its answer was lost').waitFor();
  await press(page, 'Add and fetch');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await page.getByRole('row', { name: /401.* Failing Never 0 0/ }).waitFor();

  await press(page, 'Edit feed 1');
  await page.getByLabel('Password', { exact: true }).fill('right');
  await page.getByLabel('Fetch', { exact: true }).selectOption('Every day');
  await page.getByText('Private CA').click();
  await page
    .getByLabel('CA certificate')
    .setInputFiles(join(projectRoot, 'test/runtimes/fixtures/loopback.crt'));
  await press(page, 'Save');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await page.getByRole('row', { name: /Running/ }).waitFor();
  release();
  await page.getByRole('row', { name: /Up to date just now 3 1/ }).waitFor();
  expect((await admin.get('/management/feeds')).body.feeds).toMatchObject([
    { interval_secs: 86_400, credentials: ['username', 'password', 'ca_certificate'] },
  ]);

  await page.getByRole('link', { name: url }).click();
  await page.getByRole('row', { name: new RegExp(`${broken.id} .*modified`) }).waitFor();
  await expectAccessible(page);
  await press(page, 'Run now');
  await expect.poll(async () => (await admin.get('/management/feeds/1')).body.unchanged).toBe(3);
  await press(page, 'Pause');
  await page.getByText('Paused', { exact: true }).waitFor();
  await press(page, 'Edit');
  await page.getByLabel('Sign in to the source').selectOption('token');
  await page.getByLabel('Token', { exact: true }).fill('instead');
  await page.getByLabel('Remove the stored CA certificate').check();
  await press(page, 'Save');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect((await admin.get('/management/feeds/1')).body.credentials).toEqual(['token']);
  await press(page, 'Delete');
  await page.getByRole('dialog').getByRole('button', { name: 'Delete', exact: true }).click();
  await page.getByText('No feeds yet').waitFor();
});
