import { ApiError } from '../../lib/client/http.ts';
import { quote } from '../../lib/http/errors.ts';
import { decodeText } from '../../lib/text/encoding.ts';
import type { Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { nameOfInput, readWhole } from '../terminal/files.ts';

const MAX_LIST_BYTES = 1024 * 1024;
const ONE_WORD = /^[\p{L}\p{M}\p{N}_-]+\.?$/u;

export interface ScopeValue {
  text: string;
  /** Where it stands, to start a message with. Empty for an argument. */
  place: string;
}

/** One value a line. Lines are never split: a second column must not end up in scope. */
async function readList(file: string): Promise<ScopeValue[]> {
  const name = nameOfInput(file);
  const lines = decodeText(await readWhole(file, MAX_LIST_BYTES), name).split(/\r\n?|\n/);
  const values = lines.flatMap((line, at) => {
    const text = line
      .replace(/(^|\s)#.*/s, '')
      .trim()
      .replace(/[,;]$/, '')
      .replace(/^"([^"]*)"$/, '$1')
      .trim();
    return text ? [{ text, place: `${name}, line ${at + 1}: ` }] : [];
  });
  if (values.length === 0) throw new Error(`${name} holds no values`);
  return values;
}

/** The values of the arguments, of each `--file`, and of standard input for `-`. */
export async function readScopeValues(input: Input): Promise<ScopeValue[]> {
  const files = new Set([...input.all('file'), ...input.operands.filter((text) => text === '-')]);
  const typed = input.operands.filter((text) => text !== '-').map((text) => ({ text, place: '' }));
  // Such a name would pass for a host's.
  const list = typed.find(({ text }) => /\.(txt|csv|lst|list)$/i.test(text) && !text.includes('://'));
  if (list) throw new UsageError(`${quote(list.text)} looks like a file; read it with --file`);
  const values = [typed, ...(await Promise.all([...files].map(readList)))].flat();
  if (values.length === 0) throw new UsageError('Give values, --file, or - for standard input');
  return values;
}

/** A heading such as `Hosts` is also a valid name. Skipping it could drop a real host's exclusion. */
export function refuseHeadings(values: ScopeValue[]): void {
  const heading = values.find(({ text, place }) => place && ONE_WORD.test(text));
  if (heading)
    throw new Error(
      `${heading.place}${quote(heading.text)} looks like a heading. Put # before it or, if it is a host's name, give it as an argument`,
    );
}

/** For `catch`: the server counts the values that it was sent, and people count lines. */
export function explainPlace(values: ScopeValue[]): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof ApiError)) throw error;
    const message = error.message.replace(/^values\[(\d+)\] /, (whole, at) => values[at]?.place ?? whole);
    throw new ApiError(error.status, message);
  };
}
