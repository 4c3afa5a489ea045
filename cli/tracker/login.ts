import process from 'node:process';
import { HttpClient } from '../../lib/client/http.ts';
import { TrackerClient } from '../../lib/client/tracker.ts';
import type { Command, Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { askHidden, readPipedSecret } from '../terminal/password.ts';
import { keyByPassword, readPassword } from './password-login.ts';
import { loginFile, removeLogin, saveLogin } from './saved-login.ts';
import { optionOrVariable, type Workspace } from './workspace.ts';

/** SVC_API_KEY is ignored here, so that it cannot take the place of a key that is piped in. */
async function readKey(url: string): Promise<string> {
  const [key] = process.stdin.isTTY
    ? await askHidden(`API key for ${url}: `)
    : [await readPipedSecret('The key')];
  if (!key?.trim()) throw new UsageError('Give the API key at the prompt or on standard input');
  return key;
}

async function obtainKey(url: string, input: Input, globals: Input): Promise<string> {
  const [key, username] = [globals.text('api-key'), globals.text('username')];
  const [code, org] = [input.text('code'), input.text('org')];
  if (username === undefined) {
    if (code !== undefined || org !== undefined) throw new UsageError('--code and --org need --username');
    return (key ?? (await readKey(url))).trim();
  }
  if (key !== undefined) throw new UsageError('Give --api-key or --username, not both');
  const password = globals.text('password') ?? (await readPassword(username));
  return keyByPassword(url, { username, password, code, org });
}

export const loginCommands: Command<Workspace>[] = [
  {
    name: 'login',
    summary: 'Save an API key with the address of its server, or sign in with --username to get one',
    options: {
      '--code <code>': "With --username: the second factor's code (default: a prompt)",
      '--org <slug>': 'With --username: the organization (default: the one you joined first)',
    },
    examples: [
      '--url https://parapet.example.org',
      '--url https://parapet.example.org < key.txt',
      '--url https://parapet.example.org --username olive',
    ],
    async run(input, output, connect) {
      const workspace = await connect();
      const { url } = workspace.tracker.http;
      const token = await obtainKey(url, input, workspace.globals);
      const tracker = new TrackerClient(new HttpClient({ url, credentials: { token } }));
      const me = await tracker.call('GET /me');
      const idOrCode =
        optionOrVariable(workspace.globals, 'pentest', 'SVC_PENTEST') ?? me.pentest_id?.toString();
      const pentest = idOrCode === undefined ? undefined : await tracker.findPentest(idOrCode);
      await saveLogin({ url, api_key: token, pentest_id: pentest?.id });
      output.result(
        { url, ...me },
        `Logged in to ${url} as ${me.user.username} (${me.role} of ${me.org.name})`,
        ...(pentest ? [`Working on ${pentest.code}`] : []),
      );
      output.note(`The key is saved in ${loginFile()}`);
      if (process.env.SVC_API_KEY) output.note('SVC_API_KEY is set, and is used before the saved key');
    },
  },
  {
    name: 'logout',
    summary: 'Forget the saved address, key and engagement',
    examples: [''],
    async run(_input, output) {
      const removed = await removeLogin();
      output.result({ removed }, removed ? 'Logged out. The key works until it is revoked' : 'Not logged in');
    },
  },
];
