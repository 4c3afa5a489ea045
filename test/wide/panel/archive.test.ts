import { expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { newPentest, setUpOwner } from '../../support/tracker.ts';
import { expectAccessible, useBrowser } from './browser.ts';

const server = useServer();
const browser = useBrowser(server);

test('an engagement is exported and imported again', async () => {
  const owner = await setUpOwner(server);
  const { id, path } = await newPentest(owner);
  await owner.post(`${path}/findings`, { title: 'Stored XSS' });
  const details = await browser.open(`/engagements/${id}/settings`, { as: owner });
  const [download] = await Promise.all([
    details.waitForEvent('download'),
    details.getByRole('link', { name: 'Export engagement' }).click(),
  ]);
  expect(download.suggestedFilename()).toBe('ACME.parapet.tar.gz');
  const archive = await download.path();

  const page = await browser.open('/', { as: owner });
  await page.getByRole('button', { name: 'Import engagement' }).click();
  await page.getByLabel('Archive', { exact: true }).setInputFiles(archive);
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Import', exact: true }).click();
  await page.getByText('The code ACME is taken, so this is ACME-2').waitFor();
  await page.getByRole('link', { name: 'Open the engagement' }).click();
  await page.waitForURL(/engagements\/\d+/);
  expect((await owner.get('/findings')).items.map(({ ref }) => ref)).toEqual(['ACME-001', 'ACME-001']);
});
