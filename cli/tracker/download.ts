import { writeFile } from 'node:fs/promises';
import process from 'node:process';
import { Readable } from 'node:stream';
import { quote } from '../../lib/core/refusal.ts';
import { decodeTextLeniently } from '../../lib/formats/text/encoding.ts';
import type { Input, Options } from '../terminal/command.ts';
import { endingOf } from '../terminal/endings.ts';
import { explainFile, UsageError } from '../terminal/failure.ts';
import type { Output } from '../terminal/output.ts';
import { counted } from '../terminal/text.ts';
import { requireFittingEnding } from './file-kinds.ts';

export interface DownloadTarget {
  /** Comes from the command line, and never from the server. */
  file: string;
  force: boolean;
}

export function downloadOptions(standard: string): Options {
  return {
    '-o, --output <file>': `Where to write it; - is standard output (default: ${standard})`,
    '--force': 'Replace that file if it exists',
  };
}

export function destinationOf(input: Input, standard: string): DownloadTarget {
  return { file: input.text('output') ?? standard, force: input.flag('force') };
}

export function spreadsheetOptions(name: string): Options {
  return {
    '--format <format>': "xlsx or csv (default: the output's ending, or xlsx)",
    ...downloadOptions(`${name}.xlsx or ${name}.csv`),
  };
}

export function spreadsheetTarget(
  input: Input,
  name: string,
): { format: 'xlsx' | 'csv'; destination: DownloadTarget } {
  const format =
    input.text('format')?.toLowerCase() ?? (endingOf(input.text('output') ?? '') === 'csv' ? 'csv' : 'xlsx');
  if (format !== 'xlsx' && format !== 'csv')
    throw new UsageError(`--format is xlsx or csv, not ${quote(format)}`);
  return { format, destination: destinationOf(input, `${name}.${format}`) };
}

/** A pipe gets the exact bytes, and a terminal only escaped text. */
async function print(bytes: Uint8Array, output: Output): Promise<void> {
  if (!process.stdout.isTTY) return output.document(Readable.from([bytes]));
  const text = decodeTextLeniently(bytes);
  if (text.includes('\0')) throw new Error('This is not text; write it to a file with --output, or pipe it');
  output.lines(text.replace(/\r?\n$/, '').split(/\r?\n/));
}

export async function saveDownload(
  response: Response,
  { file, force }: DownloadTarget,
  output: Output,
): Promise<void> {
  // All of it arrives first, so that a broken transfer leaves no half of a file.
  const bytes = new Uint8Array(await response.arrayBuffer().catch(explainFile('read', 'the download')));
  if (file === '-') return print(bytes, output);
  requireFittingEnding(file, bytes, response.headers);
  await writeFile(file, bytes, { flag: force ? 'w' : 'wx' }).catch((error) => {
    if (error.code === 'EEXIST') throw new Error(`${file} exists; add --force to replace it`);
    explainFile('write', file)(error);
  });
  output.result({ file, size: bytes.length }, `Wrote ${counted(bytes.length, 'byte')} to ${file}`);
}
