import process from 'node:process';
import { checkOperands, readCommandLine, wordsAfter } from './arguments.ts';
import type { Input, Options } from './command.ts';
import { EXIT, exitCodeOf, ListedFailure, UsageError } from './failure.ts';
import { helpFor, type Manual } from './help.ts';
import { Output } from './output.ts';

export interface Connection<Client> {
  client: Client;
  close?(): Promise<void>;
}

export interface Program<Client> extends Manual<Client> {
  version: string;
  connect(globals: Input, input: Input): Promise<Connection<Client>>;
}

const COMMON_OPTIONS: Options = {
  '--json': 'Print the result as JSON',
  '-h, --help': 'Show help, for a command too',
  '-V, --version': 'Show the version',
};

const EXIT_CODES =
  'Exit codes: 0 done, 1 failed, 2 wrong usage, 3 some items refused, 4 not allowed, 5 no server.';

async function dispatch<Client>(program: Program<Client>, output: Output): Promise<void> {
  const options = { ...program.options, ...COMMON_OPTIONS };
  const manual = { ...program, options, notes: [...program.notes, EXIT_CODES] };
  const { words, command, input, globals } = readCommandLine(
    process.argv.slice(2),
    program.commands,
    options,
  );
  if (globals.flag('version')) return output.lines([`${program.name} ${program.version}`]);
  if (globals.flag('help')) return output.lines(helpFor(manual, words));
  if (!command) throw new UsageError(`Name a command: ${wordsAfter(words, program.commands).join(', ')}`);
  checkOperands(command, input.operands);
  output.json = globals.flag('json');

  let connection: Connection<Client> | undefined;
  try {
    await command.run(input, output, async () => {
      connection ??= await program.connect(globals, input);
      return connection.client;
    });
  } finally {
    await connection?.close?.();
  }
}

/** Runs the command that the arguments name, and exits. A failure goes to standard error. */
export async function runCli<Client>(program: Program<Client>): Promise<never> {
  const output = new Output();
  try {
    await dispatch(program, output);
    await output.flush();
  } catch (error) {
    const message = (error instanceof Error ? error.message : String(error)).replace(/\s*\n\s*/g, ' ');
    output.note(`${program.name}: ${message}${error instanceof UsageError ? ' (see --help)' : ''}`);
    if (error instanceof ListedFailure) for (const fault of error.faults) output.note(`  ${fault}`);
    await output.flush().catch(() => {});
    process.exit(exitCodeOf(error));
  }
  process.exit(EXIT.ok);
}
