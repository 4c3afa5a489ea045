import { expect, test } from 'vitest';
import { basic, stix, useExchange } from '../../taxii/client.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';

const { server, admin, create, newCollection } = useExchange();
const browser = useBrowser(server);

const indicator = (name, pattern) => stix('indicator', { name, pattern, pattern_type: 'stix' });

test("a member looks up a list, opens a hit, and searches a collection's values", async () => {
  const { id, path } = await newCollection();
  await admin.add(path, [
    indicator('IPv4 Indicator', "[ipv4-addr:value='198.51.100.7']"),
    indicator('IPv4 Indicator', "[ipv4-addr:value='203.0.113.0/24']"),
    indicator('https://evil.example/a', "[url:value='https://evil.example/a']"),
  ]);
  await create('accounts', { username: 'member', password: 'secret', permissions: { [id]: ['read'] } });
  const page = await browser.open('/');
  await page.getByRole('heading', { name: 'Set up Parapet' }).waitFor();
  await page.getByRole('link', { name: 'Open the intelligence exchange' }).click();
  await page.getByLabel('TAXII username').fill('member');
  await page.getByLabel('TAXII password').fill('secret');
  browser.forgive(/403/);
  await press(page, 'Sign in');
  await page.getByText('Look up', { exact: true }).click();

  const list = '<b>Seen</b>\ngood.example\n203.0.113[.]9\nhxxps://evil[.]example/a';
  await page.getByLabel('Values').fill(list);
  await press(page, 'Look up');
  await page.getByRole('heading', { name: 'Found 2 of 3 values in 1 collection' }).waitFor();
  await page.getByText('Skipped in line 1: <b>Seen</b>').waitFor();
  await page.getByRole('row', { name: 'good.example Domain name Not found' }).waitFor();
  expect(await page.getByRole('link', { name: /evil/ }).count()).toBe(0);
  await expectAccessible(page);

  await page.getByRole('link', { name: 'IPv4 Indicator' }).click();
  await page.getByRole('dialog').getByRole('row', { name: '203.0.113.0/24 Address' }).waitFor();
  await page.goBack();
  expect(await page.getByRole('textbox', { name: 'Values' }).inputValue()).toBe(list);
  await page.getByRole('link', { name: 'IPv4 Indicator' }).click();
  await press(page, 'Close');

  const shown = () => page.locator('.exchange-value').allTextContents();
  const search = page.getByLabel('Address, domain, URL or hash');
  await search.fill('198.51.100[.]7');
  await expect.poll(shown).toEqual(['198.51.100.7']);
  await search.fill('198.51');
  await page.getByRole('link', { name: 'Show everything' }).click();
  await expect.poll(shown).toEqual(['198.51.100.7', '203.0.113.0/24', 'https://evil.example/a']);
  expect(await page.getByRole('link', { name: /evil/ }).count()).toBe(0);

  await page.getByText('Blocklists for firewalls').click();
  const address = await page.getByText(/blocklist\.txt\?kind=ip$/).innerText();
  const blocklist = await fetch(address, { headers: { Authorization: basic('member', 'secret') } });
  expect(await blocklist.text()).toBe('198.51.100.7\n203.0.113.0/24\n');
  await expectAccessible(page);
});
