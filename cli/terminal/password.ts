import process from 'node:process';
import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { decodeText } from '../../lib/formats/text/encoding.ts';
import { UsageError } from './failure.ts';
import { readWhole } from './files.ts';

const MAX_PIPED_BYTES = 16 * 1024;

/** Asks each question on the terminal, without showing the answers. */
export async function askHidden(...questions: string[]): Promise<string[]> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const reader = createInterface({ input: process.stdin, output: nowhere, terminal: true, historySize: 0 });
  const lines = reader.on('SIGINT', () => reader.close())[Symbol.asyncIterator]();
  const answers: string[] = [];
  try {
    for (const question of questions) {
      process.stderr.write(question);
      const { done, value } = await lines.next();
      process.stderr.write('\n');
      if (done) throw new Error('Cancelled');
      answers.push(value);
    }
    return answers;
  } finally {
    reader.close();
  }
}

export async function readPipedSecret(what: string): Promise<string> {
  return decodeText(await readWhole('-', MAX_PIPED_BYTES), what);
}

/** Typed twice on a terminal, or else the first line of standard input. */
export async function readNewPassword(): Promise<string> {
  if (process.stdin.isTTY) {
    const [password = '', again] = await askHidden('New password: ', 'New password again: ');
    if (password !== again) throw new Error('The two passwords differ');
    return password;
  }
  const [password] = (await readPipedSecret('The password')).split(/\r?\n/);
  if (!password) throw new UsageError('Give the new password with --password or on standard input');
  return password;
}
