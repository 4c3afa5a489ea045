import { ApiError } from '../../lib/client/http.ts';
import { quote, Refusal } from '../../lib/core/refusal.ts';
import { decodeText } from '../../lib/formats/text/encoding.ts';
import { MAX_LIST_BYTES } from '../../lib/tracker/scope/reading/limits.ts';
import type { ListOptions } from '../../lib/tracker/scope/reading/list.ts';
import { type Choice, readOneSide, refuseSentence } from '../../lib/tracker/scope/reading/one-side.ts';
import type { Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { nameOfInput, readWhole } from '../terminal/files.ts';

export interface ScopeValue {
  text: string;
  /** Where it stands, to start a message with. Empty for an argument. */
  place: string;
}

export interface ScopeValues {
  values: ScopeValue[];
  /** The text of the lists that was not taken. */
  skipped: ScopeValue[];
}

async function readList(file: string, choice: Choice): Promise<ScopeValues> {
  const name = nameOfInput(file);
  const list = decodeText(await readWhole(file, MAX_LIST_BYTES), name);
  const placed = ({ line, text }: { line: number; text: string }): ScopeValue => ({
    text,
    place: `${name}, line ${line}: `,
  });
  try {
    const { values, skipped } = readOneSide(list, choice);
    return { values: values.map(placed), skipped: skipped.map(placed) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Error(`${name}${error.message.startsWith('line ') ? ',' : ':'} ${error.message}`);
  }
}

/** The values of the arguments, of each `--file`, and of standard input for `-`. */
export async function readScopeValues(input: Input, options: ListOptions): Promise<ScopeValues> {
  const files = new Set([...input.all('file'), ...input.operands.filter((text) => text === '-')]);
  const dash = input.operands.findIndex(
    (text, at, all) => text === '-' && /^[\d.]+$/.test(all[at + 1] ?? '') && at > 0,
  );
  if (dash > 0) throw new UsageError('Write a range without spaces; - alone means standard input');
  const typed = input.operands.filter((text) => text !== '-');
  // Such a name would pass for a host's.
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
    values: [...typed.map((text) => ({ text, place: '' })), ...lists.flatMap(({ values }) => values)],
    skipped: lists.flatMap(({ skipped }) => skipped),
  };
}

/** For `catch`: the server counts the values that it was sent, and people count lines. */
export function explainPlace(values: ScopeValue[]): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof ApiError)) throw error;
    const message = error.message.replace(/^values\[(\d+)\] /, (whole, at) => values[at]?.place ?? whole);
    throw new ApiError(error.status, message);
  };
}
