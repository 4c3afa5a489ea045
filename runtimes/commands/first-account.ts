import { readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import process from 'node:process';
import { promisify } from 'node:util';
import { explain, unlessMissing } from '../../lib/core/errors.ts';
import { randomSecret } from '../../lib/core/secrets.ts';
import type { HostOptions } from '../../lib/platform/host.ts';
import type { PresentedCredentials } from '../../lib/taxii/accounts/credentials.ts';
import { isUnused, seedTaxii } from '../../lib/taxii/index.ts';
import { syncFolder, withSyncedDraft } from '../system/durable.ts';

const PASSWORD_LENGTH = 24;

async function keepNewPassword(dataDir: string, path: string): Promise<string> {
  const password = randomSecret(PASSWORD_LENGTH);
  await withSyncedDraft(dataDir, [new TextEncoder().encode(password)], (draft) => rename(draft, path));
  await syncFolder(dataDir);
  return password;
}

/**
 * Makes the exchange's first account if it has none, and prints `bannerFor` it. The password stays in a file
 * until it has been printed, so that the next start prints it if this one is killed.
 */
export async function announceFirstAccount(
  host: HostOptions,
  dataDir: string,
  bannerFor: (account: PresentedCredentials | undefined) => string,
): Promise<void> {
  const path = join(dataDir, 'first-password');
  let password = await readFile(path, 'utf8').catch(unlessMissing);
  if (!password && (await isUnused(host.db)))
    password = await keepNewPassword(dataDir, path).catch(explain(`cannot write ${path}`));
  const account = password ? await seedTaxii(host, password) : undefined;
  await promisify(process.stdout.write.bind(process.stdout))(bannerFor(account));
  await rm(path, { force: true });
}
