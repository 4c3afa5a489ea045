import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { newPentest, setUpOwner } from '../../support/tracker.ts';
import { expectAccessible, useBrowser } from './browser.ts';

const server = useServer();
const browser = useBrowser(server);

test('a check leads to its finding, is mended or waived, and the report is issued with its PDF', async () => {
  const owner = await setUpOwner(server);
  const details = { code: 'ACME', client: 'Acme', description: 'A test', executive_summary: 'It is TBD.' };
  const pentest = await newPentest(owner, details);
  const { id } = await owner.post(`${pentest.path}/findings`, {
    title: 'Weak',
    description: 'The password is Winter2024!',
  });
  const page = await browser.open(`/engagements/${pentest.id}/report`, { as: owner });
  const button = (name) => page.getByRole('button', { name, exact: true });
  await page.getByText('The password is ••••••••').waitFor();
  expect(await button('Issue a version').isDisabled()).toBe(true);
  await expectAccessible(page);

  await page.getByRole('link', { name: 'ACME-001, description' }).click();
  await page.waitForURL(`**/findings/${id}`);
  await owner.patch(`/findings/${id}`, { description: 'The password is weak.' });
  await page.goBack();
  await button('Waive: Executive summary').click();
  await page.getByLabel('Reason').fill('The client knows');
  await button('Waive').click();
  await page.getByText(/^Passed, with 1 waived/).waitFor();

  await button('Issue a version').click();
  await page.getByLabel('Version', { exact: true }).fill('1.0');
  await button('Issue').click();
  await button('PDF of version 1.0').waitFor({ timeout: 120_000 });
  const [download] = await Promise.all([page.waitForEvent('download'), button('PDF of version 1.0').click()]);
  expect(download.suggestedFilename()).toBe('ACME-report-1.0.pdf');
  const bytes = await readFile(await download.path());
  expect(bytes.subarray(0, 5).toString()).toBe('%PDF-');
  await page.getByText('SHA-256 and 1 waiver').click();
  await page.getByText(createHash('sha256').update(bytes).digest('hex')).waitFor();
  await expectAccessible(page);

  await button('Withdraw: Executive summary').click();
  await page.getByText('1 stands').waitFor();
});
