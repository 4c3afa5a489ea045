import process from 'node:process';
import type { CAC } from 'cac';
import { parseAsTyped } from '../../lib/config/arguments.ts';
import { quote } from '../../lib/core/refusal.ts';
import { messageOf } from '../system/errors.ts';

async function runCommand(cli: CAC): Promise<void> {
  parseAsTyped(cli, process.argv.slice(2));
  if (cli.options.help || cli.options.version) return;
  if (!cli.matchedCommand) {
    const problem = cli.args[0] === undefined ? 'name a command' : `unknown command ${quote(cli.args[0])}`;
    throw new Error(`${problem}: ${cli.commands.map(({ name }) => name).join(', ')} (see --help)`);
  }
  await cli.runMatchedCommand();
}

/** Runs the command that the arguments name, and exits. Any failure is one line and a non-zero code. */
export async function runProgram(cli: CAC): Promise<never> {
  // A reader that has gone away, such as `head`, must not bring the server down.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    await runCommand(cli);
  } catch (error) {
    process.stderr.write(`${cli.name}: ${messageOf(error).replace(/\s*\n\s*/g, ' ')}\n`);
    process.exit(1);
  }
  process.exit(0);
}
