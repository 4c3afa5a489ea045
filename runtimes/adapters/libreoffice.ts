import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { PdfConverter } from '../../lib/platform/pdf-converter.ts';
import { findProgram, inPrivateFolder, runIn } from './run-program.ts';

const MAX_PRINTED_BYTES = 1024 * 1024;
const GRACE_MS = 1000;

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

export const libreOffice: PdfConverter = {
  isInstalled: async (program) => (await findProgram(program)) !== undefined,
  async convert({ program, docx, signal }) {
    const path = await findProgram(program);
    if (!path) return { failure: `${program} was not found` };
    const files = { 'report.docx': docx, 'profile/user/registrymodifications.xcu': PROFILE };
    return inPrivateFolder('parapet-pdf-', files, async (folder) => {
      const args = [
        `-env:UserInstallation=${pathToFileURL(join(folder, 'profile'))}`,
        '--headless',
        '--norestore',
        '--infilter=MS Word 2007 XML',
        '--convert-to',
        'pdf:writer_pdf_Export',
        'report.docx',
      ];
      const run = { args, signal, maxOutputBytes: MAX_PRINTED_BYTES, graceMs: GRACE_MS };
      const { exitCode, errors } = await runIn(folder, path, run, { TMPDIR: folder });
      // It also exits with 0 when it could not read the document.
      const pdf = exitCode === 0 && (await readFile(join(folder, 'report.pdf')).catch(() => undefined));
      if (pdf && !signal.aborted) return { pdf };
      return { failure: errors.trim().split('\n').at(-1) || `it wrote no PDF (exit code ${exitCode})` };
    });
  },
};
