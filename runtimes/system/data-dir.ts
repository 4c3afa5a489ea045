import { chmod, link, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, explain, unlessMissing } from '../../lib/core/errors.ts';
import { randomSecret } from '../../lib/core/secrets.ts';
import { makePrivateFolder, syncFolder, withSyncedDraft } from './durable.ts';

const SECRET_LENGTH = 64;

async function claim(dataDir: string): Promise<void> {
  await makePrivateFolder(dataDir);
  // A folder that holds other things, or belongs to someone else, keeps its mode. What we put in it is private.
  if ((await readdir(dataDir)).length === 0) await chmod(dataDir, 0o700).catch(() => {});
}

export function prepareDataDir(dataDir: string): Promise<void> {
  return claim(dataDir).catch(explain(`cannot use the data directory ${dataDir}`));
}

async function readOrCreateSecret(dataDir: string, path: string): Promise<string> {
  const stored = await readFile(path, 'utf8').catch(unlessMissing);
  if (stored?.trim()) return stored.trim();
  if (stored !== undefined) throw new Error('the file is empty; delete it to have a new one made');

  const secret = new TextEncoder().encode(`${randomSecret(SECRET_LENGTH)}\n`);
  // Unlike a rename, a link never replaces: of two servers that start together, both keep the first secret.
  await withSyncedDraft(dataDir, [secret], (draft) => link(draft, path)).catch((error) => {
    if (codeOf(error) !== 'EEXIST') throw error;
  });
  await syncFolder(dataDir);
  return readOrCreateSecret(dataDir, path);
}

/** The signing secret kept in the data directory, made on first use. */
export async function storedSecret(dataDir: string): Promise<string> {
  await prepareDataDir(dataDir);
  const path = join(dataDir, 'secret');
  return readOrCreateSecret(dataDir, path).catch(explain(`cannot keep a signing secret in ${path}`));
}
