import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { expectValidOffice } from '../../support/office.ts';
import { scratchFolder, useServer } from '../../support/server.ts';
import { setUpOwner, uploadForm } from '../../support/tracker.ts';
import { BODY, GERMAN, linesOf, templateOf } from '../../tracker/reports/template-parts.ts';
import { awkwardEngagement, partsOf } from '../../tracker/reports/word-files.ts';

const server = useServer();
const folder = scratchFolder();

function savedByLibreOffice(bytes: Uint8Array): Uint8Array {
  writeFileSync(join(folder, 'file.docx'), bytes);
  const profile = `-env:UserInstallation=${pathToFileURL(folder)}/profile`;
  execFileSync('soffice', [profile, '--headless', '--convert-to', 'docx', '--outdir', 'out', 'file.docx'], {
    cwd: folder,
    timeout: 90_000,
  });
  return readFileSync(join(folder, 'out', 'file.docx'));
}

test("the manual's template gives a valid report, and the same text once LibreOffice has saved it", async () => {
  const owner = await setUpOwner(server);
  await owner.post('/org/fields', { applies_to: 'finding', label: 'Likelihood', type: 'text' });
  await owner.post('/org/fields', { applies_to: 'engagement', label: 'Contact', type: 'text' });
  const { path } = await awkwardEngagement(owner);
  async function reportFrom(template) {
    await owner.put('/org/report-template', uploadForm(template, 'bericht.docx'));
    return (await owner.send('GET', `${path}/report.docx`)).bytes;
  }
  const textOf = (bytes) => linesOf(partsOf(bytes)[BODY]).filter(Boolean);

  const report = await reportFrom(templateOf(...GERMAN));
  await expectValidOffice(report);
  expect(textOf(report)).toEqual(expect.arrayContaining(['Hoch', 'Abbildung 2. b.png']));
  expect(textOf(await reportFrom(savedByLibreOffice(templateOf(...GERMAN))))).toEqual(textOf(report));
}, 180_000);
