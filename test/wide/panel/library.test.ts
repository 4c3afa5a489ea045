import { expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { newPentest, setUpOwner } from '../../support/tracker.ts';
import { expectAccessible, useBrowser } from './browser.ts';

const server = useServer();
const browser = useBrowser(server);

test('a finding is previewed, saved to the library and used in another engagement', async () => {
  const owner = await setUpOwner(server);
  const first = await newPentest(owner, { client: 'Globex' });
  const { id } = await owner.post(`${first.path}/findings`, { title: 'XSS at Globex', severity: 'high' });
  const page = await browser.open(`/engagements/${first.id}/findings/${id}`, { as: owner });
  await page.getByRole('button', { name: 'Save to library' }).click();
  expect(await page.getByLabel('Title', { exact: true }).inputValue()).toBe('XSS at [client]');
  await expectAccessible(page);
  await page.getByLabel('Title', { exact: true }).fill('Stored XSS');
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await page.getByRole('heading', { name: 'Stored XSS' }).waitFor();

  const second = await newPentest(owner);
  const next = await browser.open(`/engagements/${second.id}/findings/new?asset=a.example`, { as: owner });
  await next.getByRole('link', { name: 'From library' }).click();
  await next.getByRole('link', { name: 'Stored XSS' }).click();
  await next.getByRole('button', { name: /^(Create|Save)/ }).click();
  await next.getByRole('heading', { name: 'Stored XSS' }).waitFor();
  expect((await owner.get(`${second.path}/findings`)).items).toMatchObject([
    { severity: 'high', affected_asset: 'a.example' },
  ]);
});
