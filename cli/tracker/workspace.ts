import process from 'node:process';
import { ApiError, type CallOptions, HttpClient } from '../../lib/client/http.ts';
import { TrackerClient } from '../../lib/client/tracker.ts';
import type { Input } from '../terminal/command.ts';
import { UsageError } from '../terminal/failure.ts';
import { type Login, readLogin } from './saved-login.ts';

const DEFAULT_URL = 'http://127.0.0.1:9000';

/** What a tracker command works on. */
export interface Workspace {
  tracker: TrackerClient;
  /** The engagement of `--pentest`, SVC_PENTEST or `pentest use`. Without one, a usage error. */
  pentestId(): Promise<number>;
  hasPentest: boolean;
  globals: Input;
}

/** A server may be open to local callers, so a missing key is only explained once it is refused. */
class KeylessClient extends HttpClient {
  override send(method: string, target: string, options?: CallOptions): Promise<Response> {
    return super.send(method, target, options).catch((error) => {
      if (!(error instanceof ApiError) || error.status !== 401) throw error;
      throw new ApiError(401, `No API key for ${this.url}; run "login", or set SVC_API_KEY`);
    });
  }
}

/** An empty option is refused: a script's unset variable must not select the saved value. */
export function optionOrVariable(globals: Input, option: string, variable: string): string | undefined {
  const typed = globals.text(option);
  if (typed === '') throw new UsageError(`--${option} is empty`);
  return typed ?? (process.env[variable] || undefined);
}

/** The server to call, and the saved login if it is for that very address. */
async function findServer(globals: Input): Promise<{ url: string; login?: Login }> {
  const saved = await readLogin();
  const { url } = new HttpClient({
    url: optionOrVariable(globals, 'url', 'SVC_URL') ?? saved?.url ?? DEFAULT_URL,
  });
  return { url, login: saved?.url === url ? saved : undefined };
}

export async function openWorkspace(globals: Input): Promise<Workspace> {
  const { url, login } = await findServer(globals);
  const token = optionOrVariable(globals, 'api-key', 'SVC_API_KEY') ?? login?.api_key;
  const tracker = new TrackerClient(
    token ? new HttpClient({ url, credentials: { token } }) : new KeylessClient({ url }),
  );
  const idOrCode = optionOrVariable(globals, 'pentest', 'SVC_PENTEST');
  let id = idOrCode === undefined ? login?.pentest_id : undefined;
  return {
    tracker,
    globals,
    hasPentest: (idOrCode ?? id) !== undefined,
    async pentestId() {
      if (idOrCode !== undefined) id ??= (await tracker.findPentest(idOrCode)).id;
      if (id !== undefined) return id;
      throw new UsageError('Name the engagement with --pentest or SVC_PENTEST, or run "pentest use"');
    },
  };
}
