// Checks of Word and Excel files. They need installed programs, so only the wide tests may use them.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { unzipSync } from 'fflate';
import { expect } from 'vitest';
import { scratchFolder } from './paths.ts';

const INVALID = 1;

/** What Microsoft's Open XML SDK finds wrong with a file's schemas, references and parts. */
export async function officeErrors(bytes: Uint8Array): Promise<string[]> {
  const file = join(scratchFolder(), 'xl/workbook.xml' in unzipSync(bytes) ? 'file.xlsx' : 'file.docx');
  writeFileSync(file, bytes);
  const { stdout } = await promisify(execFile)('ooxml-validator', [file], { maxBuffer: 2 ** 26 }).catch(
    (failure) => (failure.code === INVALID ? failure : Promise.reject(failure)),
  );
  return JSON.parse(stdout).errors.map(({ path, xPath, description }) => `${path} ${xPath}: ${description}`);
}

export async function expectValidOffice(bytes: Uint8Array, name = 'The file'): Promise<void> {
  expect(await officeErrors(bytes), `${name} is not valid Office Open XML`).toEqual([]);
}
