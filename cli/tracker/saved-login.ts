import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import process from 'node:process';
import { decodeText } from '../../lib/text/encoding.ts';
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
