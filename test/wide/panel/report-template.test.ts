import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { newPentest, setUpOwner, uploadForm } from '../../support/tracker.ts';
import { expectAccessible, useBrowser } from './browser.ts';

const server = useServer({ settings: { pdf: { soffice: 'no-such-program' } } });
const browser = useBrowser(server);

test('an admin uploads the starter template, is told of a faulty file, picks another, and deletes the template', async () => {
  const owner = await setUpOwner(server);
  const page = await browser.open('/settings/report-template', { as: owner });
  const upload = (name, buffer) =>
    page.getByLabel('Upload a template').setInputFiles({ name, mimeType: '', buffer });

  const download = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Starter template' }).click();
  await upload('<b>house.docx', readFileSync(await (await download).path()));
  await page.getByRole('heading', { name: '<b>house.docx' }).waitFor();
  await page.setViewportSize({ width: 390, height: 800 });
  expect((await page.getByRole('heading', { name: '<b>house.docx' }).boundingBox()).height).toBeLessThan(30);
  browser.forgive(/400/);
  await upload('notes.docx', Buffer.from('plain text'));
  expect(await page.getByRole('alert').innerText()).toContain('not a .docx');
  await expectAccessible(page);

  const starter = await owner.send('GET', '/org/report-template/starter');
  await owner.post('/org/report-templates', uploadForm(starter.bytes, 'German'));
  const { id, path, code } = await newPentest(owner);
  const report = await browser.open(`/engagements/${id}/report`, { as: owner });
  await report.getByText('PDF reports need LibreOffice').waitFor();
  await report.getByLabel('Template', { exact: true }).selectOption('German');
  await expect.poll(async () => (await owner.get(`${path}/report/template`)).name).toBe('German');
  await expectAccessible(report);

  await page.reload();
  await page.getByRole('button', { name: 'Delete the template German' }).click();
  await page.getByText(`The reports of ${code} go back to the default template.`).waitFor();
  await page.getByRole('dialog').getByRole('button', { name: 'Delete', exact: true }).click();
  await page.getByRole('heading', { name: 'German', exact: true }).waitFor({ state: 'detached' });
  await page.getByRole('button', { name: /^Delete/ }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Delete', exact: true }).click();
  await page.getByText('Word reports use the standard template').waitFor();
  expect((await owner.get('/org/report-template')).template).toBeNull();
});
