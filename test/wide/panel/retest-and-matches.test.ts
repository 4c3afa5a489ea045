import { beforeAll, expect, test } from 'vitest';
import { addExampleStix } from '../../../runtimes/demo/exchange.ts';
import { addExampleEngagements } from '../../../runtimes/demo/tracker.ts';
import { useServer } from '../../support/server.ts';
import { PASSWORD, signIn } from '../../support/tracker.ts';
import { expectAccessible, press, useBrowser } from './browser.ts';

const server = useServer({ embedded: true });
const browser = useBrowser(server);
const taxiiPassword = () => /TAXII password: (\S+)/.exec(server.output())[1];
let owner: Awaited<ReturnType<typeof signIn>>;
let original: number;
beforeAll(async () => {
  await addExampleEngagements(server.url, PASSWORD);
  await addExampleStix(server.url, { username: 'admin', password: taxiiPassword() });
  owner = await signIn(server, 'demo');
  original = (await owner.get('/pentests?code=EXT-01')).items[0].id;
});

test('an admin picks and links a collection, after a wrong password, and sees the matches', async () => {
  browser.forgive(/status of 40[03]/);
  const page = await browser.open(`/engagements/${original}/intel`, { as: owner, colorScheme: 'dark' });
  await press(page, 'Link a collection');
  await page.getByLabel('Collection', { exact: true }).fill('intel');
  await page.getByLabel('TAXII username').fill('admin');
  await page.getByLabel('TAXII password').fill('not the password');
  await press(page, 'Link');
  expect(await page.getByRole('alert').textContent()).toMatch(/password/);
  await page.getByLabel('TAXII password').fill(taxiiPassword());
  await press(page, 'Choose from a list');
  await page.getByRole('combobox', { name: 'Collection' }).selectOption({ label: 'Intelligence' });
  await press(page, 'Link');
  const matches = page.getByRole('table', { name: 'Threat matches' });
  expect(await matches.textContent()).toContain('example.com');
  await expectAccessible(page);
});

test('a retest is started, and a finding in it is marked fixed', async () => {
  const page = await browser.open(`/engagements/${original}/changes`, { as: owner });
  await press(page, 'Start a retest');
  await press(page, 'Start');
  await page.waitForURL((url) => !url.hash.includes(`/${original}/`));
  const [retest] = (await owner.get('/pentests?code=EXT-01-RT')).items;
  expect(retest).toMatchObject({ retest_of: original, scans_paused: true });
  await page.goto(`${server.url}/#/engagements/${retest.id}/findings`);
  await page.getByLabel('Retest result of EXT-01-001').selectOption('fixed');
  const fixed = async () => (await owner.get(`/pentests/${retest.id}/findings?retest_result=fixed`)).items;
  await expect.poll(fixed).toMatchObject([{ ref: 'EXT-01-001' }]);
  await page.getByRole('link', { name: 'Changes' }).click();
  await page.getByRole('cell', { name: 'Gone' }).waitFor();
  await page.getByRole('link', { name: 'Hosts' }).click();
  await page.getByRole('cell', { name: 'Not scanned again' }).first().waitFor();
  await expectAccessible(page);
});
