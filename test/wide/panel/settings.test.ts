import { expect, test } from 'vitest';
import { apiClient, PASSWORD, setUpOwner, signIn } from '../../support/tracker.ts';
import { stix, tools, useExchange } from '../../taxii/client.ts';
import { expectAccessible, useBrowser } from './browser.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const { server, newCollection } = useExchange();
const browser = useBrowser(server);
const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
const see = (page, text) => page.getByText(text).first().waitFor();

test('an owner adds a viewer, issues a key, edits instructions and reads the log and the reference', async () => {
  const owner = await setUpOwner(server);
  const page = await browser.open('/settings/members', { as: owner });
  const go = (name) => page.getByRole('link', { name, exact: true }).click();
  await press(page, 'Add member');
  await page.getByLabel('Username').fill(MARKUP);
  await page.getByLabel('First password').fill(PASSWORD);
  await page.getByRole('dialog').getByLabel('Role').selectOption('viewer');
  await press(page, 'Add');
  await see(page, MARKUP);

  await go('API keys');
  await press(page, 'New key');
  await page.getByLabel('Name', { exact: true }).fill('agent');
  await press(page, 'Create key');
  const { env } = JSON.parse(await page.locator('pre', { hasText: 'mcpServers' }).textContent()).mcpServers
    .parapet;
  const agent = apiClient({ url: env.SVC_URL }, { Authorization: `Bearer ${env.SVC_API_KEY}` });
  expect((await agent.get('/me')).role).toBe('member');
  await expectAccessible(page);
  await press(page, 'Done');
  await press(page, 'Revoke the key agent');
  await press(page, 'Revoke');
  await see(page, 'No API keys yet');

  await go('Instructions');
  await press(page, 'Edit instructions');
  await page.locator('textarea').fill('Mine');
  await owner.put('/org/rt-instructions', { content: 'Theirs' });
  await press(page, 'Save');
  await see(page, 'Someone changed the instructions');
  expect((await owner.get('/org/rt-instructions')).content).toBe('Theirs');
  await press(page, 'Replace their version');
  await page.getByRole('button', { name: 'Edit instructions' }).waitFor();
  expect((await owner.get('/org/rt-instructions')).content).toBe('Mine');

  await go('Audit log');
  await see(page, 'Revoke an API key');
  await go('API reference');
  await page.getByLabel('Search operations').fill('post api-keys');
  await go('Issue an API key, which is shown only once');
  await see(page, `-d '{"name":"..."}'`);

  browser.forgive(/403/);
  const viewer = await browser.open('/settings/members', { as: await signIn(server, MARKUP) });
  await see(viewer, 'olive');
  expect(await viewer.getByRole('button', { name: /Add member|Remove|Change role/ }).count()).toBe(0);
  await viewer.getByRole('link', { name: 'Password' }).click();
  for (const label of ['Current password', 'New password', 'New password again'])
    await viewer.getByLabel(label, { exact: true }).fill('not the password');
  await press(viewer, 'Change password');
  expect(await viewer.getByRole('alert').textContent()).toMatch(/password/i);
  expect(await viewer.getByRole('dialog').count()).toBe(0);
});

test('a TAXII account uploads and browses objects, and signs in again when its token fails', async () => {
  browser.forgive(/401/);
  await newCollection();
  const page = await browser.open('/intelligence');
  const enter = async () => {
    await page.getByLabel('TAXII username').fill('admin');
    await page.getByLabel('TAXII password').fill('admin-pass');
    await press(page, 'Sign in');
  };
  await enter();
  await page.getByRole('link', { name: 'Feed' }).click();
  const objects = [...tools(50), stix('tool', { name: MARKUP, x_size: 'BIG' }), { type: 'tool' }];
  const text = JSON.stringify({ objects }).replace('"BIG"', '9007199254740993');
  const file = {
    name: 'feed.json',
    mimeType: 'application/json',
    buffer: Buffer.from(`\ufeff${text}`, 'utf16le'),
  };
  await page.getByLabel('Upload STIX bundles').setInputFiles(file);
  await see(page, 'Stored 51 of 52 objects. The server refused 1.');
  await page.getByRole('link', { name: 'Next page' }).click();
  await page.getByRole('link', { name: MARKUP }).click();
  await see(page, '"x_size": 9007199254740993');
  await expectAccessible(page);

  await page.goto(`${server.url}/#/intelligence?tab=accounts`);
  await press(page, 'New account');
  await page.getByLabel('Username').fill('reader');
  await page.getByLabel('Password').fill(PASSWORD);
  await page.getByLabel('May read Feed').check();
  await page.evaluate(
    `sessionStorage['taxii-session'] = sessionStorage['taxii-session'].replace('"token":"', '"token":"x')`,
  );
  await press(page, 'Create');
  await enter();
  await page.getByLabel('TAXII password').waitFor({ state: 'detached' });
  await press(page, 'Create');
  await page.getByRole('row', { name: /reader 1 collection 0 collections/ }).waitFor();
});
