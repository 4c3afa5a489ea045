import { createHash } from 'node:crypto';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import process from 'node:process';
import { pathToFileURL } from 'node:url';
import type { PdfConverter } from '../../lib/platform/pdf-converter.ts';
import { inPrivateFolder } from './private-folder.ts';
import { findProgram, runIn } from './run-program.ts';

const MAX_PRINTED_BYTES = 1024 * 1024;
const GRACE_MS = 1000;
const UNREADABLE = 'source file could not be loaded';

/** LibreOffice's settings, by path and name. With these it runs no macro and follows no link. */
const LOCKED_DOWN = [
  ['Office.Common/Security/Scripting', 'DisableMacrosExecution', true],
  ['Office.Common/Security/Scripting', 'DisableActiveContent', true],
  ['Office.Common/Security/Scripting', 'BlockUntrustedRefererLinks', true],
  // Each has its own number for "never".
  ['Office.Writer/Content/Update', 'Link', 2],
  ['Office.Calc/Content/Update', 'Link', 1],
] as const;

const PROFILE = `<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">${LOCKED_DOWN.map(
  ([path, name, value]) =>
    `<item oor:path="/org.openoffice.${path}"><prop oor:name="${name}" oor:op="fuse"><value>${value}</value></prop></item>`,
).join('')}</oor:items>`;

/** LibreOffice names a socket after its profile, puts it in /tmp whatever TMPDIR is, and leaves it if stopped. */
async function removeSocket(profile: string): Promise<void> {
  const hash = [...createHash('md5').update(profile, 'utf16le').digest()].map((byte) => byte.toString(16));
  await rm(`/tmp/OSL_PIPE_${process.getuid?.()}_SingleOfficeIPC_${hash.join('')}`, { force: true });
}

export const libreOffice: PdfConverter = {
  isInstalled: async (program) => (await findProgram(program)) !== undefined,
  async convert({ program, docx, signal }) {
    const path = await findProgram(program);
    if (!path) return { failure: `${program} was not found` };
    const files = { 'report.docx': docx, 'profile/user/registrymodifications.xcu': PROFILE };
    return inPrivateFolder('pdf', files, async (folder) => {
      const profile = pathToFileURL(join(folder, 'profile')).href;
      const args = [
        `-env:UserInstallation=${profile}`,
        '--headless',
        '--norestore',
        '--infilter=MS Word 2007 XML',
        '--convert-to',
        'pdf:writer_pdf_Export',
        'report.docx',
      ];
      const run = { args, signal, maxOutputBytes: MAX_PRINTED_BYTES, graceMs: GRACE_MS };
      // In the plain C locale it cannot use a folder whose path is not ASCII.
      const { exitCode, errors } = await runIn(folder, path, run, { TMPDIR: folder, LC_ALL: 'C.UTF-8' });
      await removeSocket(profile).catch(() => {});
      // It also exits with 0 when it could not read the document.
      const pdf = exitCode === 0 && (await readFile(join(folder, 'report.pdf')).catch(() => undefined));
      if (pdf && !signal.aborted) return { pdf };
      if (errors.includes(UNREADABLE))
        return {
          failure: `${UNREADABLE}. Check that Writer is installed (libreoffice-writer), and that the template opens in it`,
        };
      const said = errors.split('\n').findLast((line) => line.trim() && !line.includes('javaldx'));
      return { failure: `it wrote no PDF (exit code ${exitCode})${said ? `: ${said.slice(0, 300)}` : ''}` };
    });
  },
};
