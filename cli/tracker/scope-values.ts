import { ApiError } from '../../lib/client/http.ts';
import { quote, Refusal } from '../../lib/core/refusal.ts';
import { decodeText } from '../../lib/formats/text/encoding.ts';
import { MAX_LIST_BYTES } from '../../lib/tracker/scope/reading/limits.ts';
import { readOneSide, refuseSentence, type SideChoice } from '../../lib/tracker/scope/reading/one-side.ts';
import type { Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { nameOfInput, readWhole } from '../terminal/files.ts';

export interface ScopeValue {
  text: string;
  /** Its file and line, as the start of a message. Empty for an argument. */
  origin: string;
}

export interface ScopeValues {
  values: ScopeValue[];
  /** The text of the lists that was not taken. */
  skipped: ScopeValue[];
}

async function readList(file: string, choice: SideChoice): Promise<ScopeValues> {
  const name = nameOfInput(file);
  const list = decodeText(await readWhole(file, MAX_LIST_BYTES), name);
  const withOrigin = ({ line, text }: { line: number; text: string }): ScopeValue => ({
    text,
    origin: `${name}, line ${line}: `,
  });
  try {
    const { values, skipped } = readOneSide(list, choice);
    return { values: values.map(withOrigin), skipped: skipped.map(withOrigin) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Error(`${name}${error.message.startsWith('line ') ? ',' : ':'} ${error.message}`);
  }
}

/** The values of the arguments, of each `--file`, and of standard input for `-`. */
export async function readScopeValues(
  input: Input,
  options: Omit<SideChoice, 'column' | 'columnOption'>,
): Promise<ScopeValues> {
  const files = new Set([...input.all('file'), ...input.operands.filter((text) => text === '-')]);
  const dash = input.operands.findIndex(
    (text, at, all) => text === '-' && /^[\d.]+$/.test(all[at + 1] ?? '') && at > 0,
  );
  if (dash > 0) throw new UsageError('Write a range without spaces; - alone means standard input');
  const typed = input.operands.filter((text) => text !== '-');
  // A file name such as hosts.txt is also a valid host name.
  const list = typed.find((text) => /\.(txt|csv|lst|list)$/i.test(text) && !text.includes('://'));
  if (list) throw new UsageError(`${quote(list)} looks like a file; read it with --file`);
  if (typed.length + files.size === 0) throw new UsageError('Give values, --file, or - for standard input');
  const column = input.text('column');
  if (column && files.size === 0) throw new UsageError('--column needs --file, or - for standard input');
  if (!options.kind && !options.wordsAreNames) refuseSentence(typed);
  const lists = await Promise.all(
    [...files].map((file) => readList(file, { ...options, column, columnOption: '--column' })),
  );
  return {
    values: [...typed.map((text) => ({ text, origin: '' })), ...lists.flatMap(({ values }) => values)],
    skipped: lists.flatMap(({ skipped }) => skipped),
  };
}

/** For `catch`: replaces the server's `values[3]` with that value's file and line. */
export function nameTheLine(values: ScopeValue[]): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof ApiError)) throw error;
    const message = error.message.replace(/^values\[(\d+)\] /, (whole, at) => values[at]?.origin ?? whole);
    throw new ApiError(error.status, message);
  };
}
