import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import process from 'node:process';
import { decodeText } from '../../lib/formats/text/encoding.ts';
import { explainFile } from '../terminal/failure.ts';

export interface Login {
  url: string;
  api_key?: string;
  pentest_id?: number;
}

export function loginFile(): string {
  const base = process.env.XDG_CONFIG_HOME;
  return join(base && isAbsolute(base) ? base : join(homedir(), '.config'), 'parapet', 'cli.json');
}

export async function readLogin(): Promise<Login | undefined> {
  const file = loginFile();
  const bytes = await readFile(file).catch((error) =>
    ['ENOENT', 'ENOTDIR'].includes(error.code) ? undefined : explainFile('read', file)(error),
  );
  if (!bytes) return undefined;
  try {
    const { url, api_key, pentest_id } = JSON.parse(decodeText(bytes, file));
    if (typeof url === 'string' && typeof (api_key ?? '') === 'string' && Number.isInteger(pentest_id ?? 0))
      return { url, api_key: api_key ?? undefined, pentest_id: pentest_id ?? undefined };
  } catch {
    // The parser's message could quote the key.
  }
  throw new Error(`${file} is damaged; run "logout", then "login"`);
}

/** The file is private from its first byte, and replaces the old one whole. */
export async function saveLogin(login: Login): Promise<void> {
  const file = loginFile();
  const draft = `${file}.${crypto.randomUUID()}`;
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(draft, `${JSON.stringify(login, null, 2)}\n`, { mode: 0o600, flag: 'wx' });
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    explainFile('write', file)(error as Error);
  }
}

/** Whether there was one. */
export function removeLogin(): Promise<boolean> {
  return rm(loginFile()).then(
    () => true,
    (error) => error.code !== 'ENOENT' && explainFile('write', loginFile())(error),
  );
}
