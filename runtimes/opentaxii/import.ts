import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { parseSettings } from '../../lib/config/settings.ts';
import { codeOf, explain } from '../../lib/core/errors.ts';
import { type Permissions, parsePermissions } from '../../lib/taxii/accounts/permissions.ts';
import { openPostgresql } from '../adapters/postgresql/open.ts';
import {
  AUTH_DATABASE,
  convertSettings,
  dataDatabases,
  readOpenTaxiiSettings,
  toPostgresUrl,
} from './settings.ts';

export interface OpenTaxiiImport {
  /** OpenTAXII's YAML settings. */
  configFile?: string | undefined;
  /** Overrides the one in `configFile`. */
  authDatabaseUrl?: string | undefined;
  /** The default is `taxii.toml`. */
  settingsOut?: string | undefined;
  dryRun: boolean;
}

export interface InheritedAccount {
  id: number;
  username: string;
  password_hash: string;
  is_admin: boolean;
  permissions: Permissions;
}

interface AccountCounts {
  imported: number;
  unchanged: number;
}

export interface ImportOutcome extends AccountCounts {
  /** The file that was written, or would be. */
  settingsFile?: string;
  notes: string[];
}

interface AccountRow {
  id: number;
  username: string | null;
  password_hash: string | null;
  is_admin?: boolean | null;
  _permissions?: string | null;
}

const UNDEFINED_TABLE = '42P01';

async function readAccounts(url: string): Promise<AccountRow[]> {
  const { db, location, close } = await openPostgresql(
    toPostgresUrl(url, "OpenTAXII's auth database"),
    parseSettings().database,
  );
  try {
    // The earliest releases lack the last two columns.
    return [...(await db<AccountRow[]>`select * from accounts order by id`)];
  } catch (error) {
    if (codeOf(error) !== UNDEFINED_TABLE) return explain(`cannot read the accounts in ${location}`)(error);
    throw new Error(`${location} has no accounts table, so it is not OpenTAXII's auth database`);
  } finally {
    await close();
  }
}

/** The database in which OpenTAXII's settings file says that the content is. */
export async function openTaxiiDatabaseUrl(configFile: string): Promise<string> {
  const [url, other] = dataDatabases(await readOpenTaxiiSettings(configFile));
  if (url && !other) return url;
  throw new Error(
    `${configFile} names ${url ? 'a different database for each protocol' : 'no PostgreSQL database for content'}. ` +
      'Everything has to be in one PostgreSQL database: name it with --database-url',
  );
}

/**
 * Copies OpenTAXII's accounts and converts its settings. A dry run writes no file, but still calls
 * `importAccounts` for its counts, so that function has to honour the dry run itself.
 */
export async function importOpenTaxii(
  { configFile, authDatabaseUrl, settingsOut = 'taxii.toml', dryRun }: OpenTaxiiImport,
  importAccounts: (accounts: InheritedAccount[]) => Promise<AccountCounts>,
): Promise<ImportOutcome> {
  const settings = configFile ? await readOpenTaxiiSettings(configFile) : undefined;
  const converted = settings && convertSettings(settings, configFile as string);
  const url = authDatabaseUrl ?? settings?.get(AUTH_DATABASE);
  if (!url) {
    throw new Error(
      configFile
        ? `${configFile} does not set ${AUTH_DATABASE}; OpenTAXII's default is SQLite, and only PostgreSQL can be read`
        : "name OpenTAXII's settings file or its auth database",
    );
  }
  if (converted && !existsSync(dirname(settingsOut))) {
    throw new Error(`cannot write ${settingsOut}: its folder does not exist`);
  }

  const notes = converted?.notes ?? [];
  const accounts: InheritedAccount[] = [];
  for (const { id, username, password_hash, is_admin, _permissions = null } of await readAccounts(url)) {
    if (username && password_hash) {
      accounts.push({
        id,
        username,
        password_hash,
        is_admin: is_admin === true,
        permissions: parsePermissions(_permissions),
      });
    } else notes.push(`account ${id} was left out: it has no ${username ? 'password' : 'username'}`);
  }
  const { imported, unchanged } = await importAccounts(accounts);
  const outcome = { imported, unchanged, notes };

  if (!converted) return outcome;
  if (existsSync(settingsOut)) {
    notes.push(`${settingsOut} already exists and was left as it is, so the settings were not converted`);
    return outcome;
  }
  if (!dryRun) {
    await writeFile(settingsOut, converted.toml, { flag: 'wx', mode: 0o600 }).catch(
      explain(`the accounts were imported, but ${settingsOut} cannot be written`),
    );
  }
  return { ...outcome, settingsFile: settingsOut };
}
