import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { setUpOwner } from '../../support/tracker.ts';
import { expectAccessible, useBrowser } from './browser.ts';

const server = useServer();
const browser = useBrowser(server);

test('an admin uploads the starter template, is told of a faulty file, and deletes the template', async () => {
  const owner = await setUpOwner(server);
  const page = await browser.open('/settings/report-template', { as: owner });
  const upload = (name, buffer) =>
    page.getByLabel('Upload a template').setInputFiles({ name, mimeType: '', buffer });

  const download = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Starter template' }).click();
  await upload('<b>house.docx', readFileSync(await (await download).path()));
  await page.getByText('<b>house.docx').waitFor();
  browser.forgive(/400/);
  await upload('notes.docx', Buffer.from('plain text'));
  expect(await page.getByRole('alert').innerText()).toContain('not a .docx');
  await expectAccessible(page);

  await page.getByRole('button', { name: /^Delete/ }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Delete', exact: true }).click();
  await page.getByText('Word reports use the standard template').waitFor();
  expect((await owner.get('/org/report-template')).template).toBeNull();
});
