import { decodeText } from '../../lib/formats/text/encoding.ts';
import type { Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { nameOfInput, readWhole } from '../terminal/files.ts';

const MAX_TEXT_FILE_BYTES = 1024 * 1024;

/** From `--name`, or from the file that `--name-file` gives. */
export async function longText(input: Input, name: string): Promise<string | undefined> {
  const file = input.text(`${name}-file`);
  if (file === undefined) return input.text(name);
  if (input.flag(name)) throw new UsageError(`Give --${name} or --${name}-file, not both`);
  return readLongText(file, `--${name} ""`);
}

/** `clearing` is what to type in order to empty the field. */
export async function readLongText(file: string, clearing: string): Promise<string> {
  const text = decodeText(await readWhole(file, MAX_TEXT_FILE_BYTES), nameOfInput(file)).trimEnd();
  // A failed command before a pipe must not erase the field.
  if (!text) throw new Error(`Nothing in ${nameOfInput(file)}; to clear the field, write ${clearing}`);
  return text.replace(/\r\n?/g, '\n');
}
