import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { useServer } from '../../support/server.ts';
import { setUpOwner, uploadForm } from '../../support/tracker.ts';
import { nucleiLine } from '../../tracker/imports/vulnerability-samples.ts';
import { awkwardEngagement } from '../../tracker/reports/word-files.ts';

const server = useServer();
const folder = mkdtempSync(join(tmpdir(), 'word-report-'));
afterAll(() => rmSync(folder, { recursive: true }));

function convert(bytes, format) {
  writeFileSync(join(folder, 'file.docx'), bytes);
  const profile = `-env:UserInstallation=file://${folder}/profile`;
  execFileSync('soffice', [profile, '--headless', '--convert-to', format, '--outdir', 'out', 'file.docx'], {
    cwd: folder,
    timeout: 90_000,
  });
  return readFileSync(join(folder, 'out', `file.${format}`));
}

test('LibreOffice opens an awkward report, also from a template that it saved', async () => {
  const owner = await setUpOwner(server);
  const { path } = await awkwardEngagement(owner);
  await owner.post(`${path}/ingest`, nucleiLine({ response: 'Seen \u0007 </w:t> {{title}} by the scanner' }));
  const [draft] = (await owner.get(`${path}/findings?status=draft`)).items;
  await owner.patch(`/findings/${draft.id}`, { status: 'open' });
  async function expectReadable() {
    const input = convert((await owner.send('GET', `${path}/report.docx`)).bytes, 'pdf');
    const text = execFileSync('pdftotext', ['-layout', '-', '-'], { input }).toString();
    for (const words of [/1\.\s+alpha/, /2\.\s+beta/, /1\.\s+gamma/, /Bare finding/, /broken\.png/, /Page 3/])
      expect(text).toMatch(words);
    expect(text).toContain('</w:t> {{title}} by the scanner');
    expect(text.match(/A{20,}/g).join('').length).toBeGreaterThan(19_900);
  }
  await expectReadable();

  const starter = await owner.send('GET', '/org/report-template/starter');
  await owner.put('/org/report-template', uploadForm(convert(starter.bytes, 'docx'), 'saved.docx'));
  await expectReadable();
}, 180_000);
