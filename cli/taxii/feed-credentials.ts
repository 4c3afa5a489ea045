import process from 'node:process';
import { quote } from '../../lib/core/refusal.ts';
import { decodeText } from '../../lib/formats/text/encoding.ts';
import type { FeedCredential } from '../../lib/taxii/feeds/replies.ts';
import type { Input, Options } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { nameOfInput, readWhole } from '../terminal/files.ts';
import { askHidden } from '../terminal/password.ts';
import { clearableText } from './edits.ts';

type Credentials = Partial<Record<FeedCredential, string | null>>;

const MAX_FILE_BYTES = 1024 * 1024;
const PEM_OPTIONS = ['ca-certificate', 'client-certificate', 'client-key'];

// The plain names, such as --password, sign in to our own server.
export const CREDENTIAL_OPTIONS: Options = {
  '--feed-username <name>': 'The account at the source. Its password is asked for, unless it is given',
  '--feed-password <password>': 'Its password',
  '--feed-password-file <file>': 'The same from a file; - is standard input, or a prompt',
  '--feed-password-env <name>': 'The same from this environment variable',
  '--feed-token <token>': 'A bearer token for the source',
  '--feed-token-file <file>': 'The same from a file; - is standard input, or a prompt',
  '--feed-token-env <name>': 'The same from this environment variable',
  '--ca-certificate <file>': "The private CA that signed the source's certificate, in PEM",
  '--client-certificate <file>': 'A certificate to show to the source, in PEM',
  '--client-key <file>': 'Its private key, in PEM',
};

async function textOf(file: string): Promise<string> {
  const text = decodeText(await readWhole(file, MAX_FILE_BYTES), nameOfInput(file));
  if (!text.trim()) throw new Error(`Nothing was found in ${nameOfInput(file)}`);
  return text;
}

async function secretIn(file: string, kind: string): Promise<string> {
  const isPrompt = file === '-' && process.stdin.isTTY;
  const [secret] = isPrompt ? await askHidden(`The source's ${kind}: `) : (await textOf(file)).split(/\r?\n/);
  if (!secret) throw new Error(`The ${kind} must be on the first line of ${nameOfInput(file)}`);
  return secret;
}

/** No variable is read unless it is named: one left over from another feed would be sent to this one's host. */
async function secretOf(input: Input, kind: 'password' | 'token'): Promise<string | null | undefined> {
  const option = `feed-${kind}`;
  const [one, other] = [option, `${option}-file`, `${option}-env`].filter((name) => input.flag(name));
  if (other) throw new UsageError(`Give --${one} or --${other}, not both`);
  if (input.flag(`${option}-file`)) return secretIn(input.required(`${option}-file`), kind);
  if (!input.flag(`${option}-env`)) return clearableText(input, option);
  const secret = process.env[input.required(`${option}-env`)];
  // The name is not shown: `--feed-token-env $TOKEN` puts the secret in its place.
  if (!secret) throw new UsageError(`--${option}-env must be the name of a variable that is set, without $`);
  return secret;
}

async function pemOf(input: Input, option: string): Promise<string | null | undefined> {
  const file = clearableText(input, option);
  return file ? textOf(file) : file;
}

/** The credentials that the options set. An empty option gives null, which removes one. */
export async function readCredentials(input: Input): Promise<Credentials> {
  const [piped, alsoPiped] = ['feed-password-file', 'feed-token-file', ...PEM_OPTIONS].filter(
    (option) => input.text(option) === '-',
  );
  if (alsoPiped) throw new UsageError(`Only one of --${piped} and --${alsoPiped} can be standard input`);
  const credentials: Credentials = {
    username: clearableText(input, 'feed-username'),
    ca_certificate: await pemOf(input, 'ca-certificate'),
    client_certificate: await pemOf(input, 'client-certificate'),
    client_key: await pemOf(input, 'client-key'),
    token: await secretOf(input, 'token'),
    password: await secretOf(input, 'password'),
  };
  const { username, password } = credentials;
  if (password !== undefined || username === undefined) return credentials;
  if (username === null) return { ...credentials, password: null };
  if (!process.stdin.isTTY)
    throw new UsageError(
      `Give the password of ${quote(username)}: --feed-password-file, --feed-password-env or --feed-password`,
    );
  const [typed] = await askHidden(`Password for ${username} at the source: `);
  return { ...credentials, password: typed || null };
}
