import process from 'node:process';
import { messageOf } from '../../lib/core/errors.ts';
import { checkOperands, readCommandLine, wordsAfter } from './arguments.ts';
import type { Input } from './command.ts';
import { EXIT_CODES, exitCodeOf, ListedFailure, UsageError, withFlagNames } from './failure.ts';
import { helpFor, type Manual } from './help.ts';
import { Output } from './output.ts';

export interface OpenClient<Client> {
  client: Client;
  close?(): Promise<void>;
}

export interface Program<Client> extends Manual<Client> {
  /** What `--version` prints, in a program that has that option. */
  version?: string;
  /** Without this, every failure exits with 1. */
  exitCodeOf?(error: unknown): number;
  connect?(globals: Input, input: Input): Promise<OpenClient<Client>>;
}

async function dispatch<Client>(program: Program<Client>, output: Output): Promise<void> {
  const manual = { ...program, options: { ...program.options, '-h, --help': 'Show help' } };
  const { words, command, input, globals } = readCommandLine(process.argv.slice(2), manual);
  if (program.version && globals.flag('version')) return output.lines([program.version]);
  if (globals.flag('help')) return output.lines(helpFor(manual, words));
  if (!command) throw new UsageError(`Name a command: ${wordsAfter(words, program.commands).join(', ')}`);
  checkOperands(words, input.operands, command.operands);
  output.json = globals.flag('json');

  let connection: OpenClient<Client> | undefined;
  try {
    await command.run(input, output, async () => {
      connection ??= await program.connect?.(globals, input);
      return connection?.client as Client;
    });
  } catch (error) {
    throw withFlagNames(error, (flag) => input.flag(flag));
  } finally {
    await connection?.close?.();
  }
}

/** Runs the command that the arguments name, and exits. A failure goes to standard error. */
export async function runProgram<Client>(program: Program<Client>): Promise<never> {
  const output = new Output();
  try {
    await dispatch(program, output);
    await output.flush();
  } catch (error) {
    const message = messageOf(error).replace(/\s*\n\s*/g, ' ');
    output.note(`${program.name}: ${message}${error instanceof UsageError ? ' (see --help)' : ''}`);
    if (error instanceof ListedFailure) for (const fault of error.faults) output.note(`  ${fault}`);
    await output.flush().catch(() => {});
    process.exit(program.exitCodeOf?.(error) ?? 1);
  }
  process.exit(0);
}

/** Runs a program that scripts call: it has `--json`, and an exit code for each kind of failure. */
export function runCli<Client>(program: Program<Client>): Promise<never> {
  return runProgram({
    ...program,
    options: {
      ...program.options,
      '--json': 'Print the result as JSON',
      '-V, --version': 'Show the version',
    },
    notes: [...(program.notes ?? []), EXIT_CODES],
    exitCodeOf,
  });
}
