import { readFile } from 'node:fs/promises';
import { stringify } from 'smol-toml';
import { fromText, settingKeys } from '../../lib/config/keys.ts';
import { layerSettings } from '../../lib/config/layers.ts';
import { explain } from '../../lib/core/errors.ts';
import { randomSecret } from '../../lib/core/secrets.ts';
import { readYaml } from '../../lib/formats/yaml/read.ts';

/** OpenTAXII's settings by dotted key, as text. */
export type OpenTaxiiSettings = ReadonlyMap<string, string>;

export const AUTH_DATABASE = 'auth_api.parameters.db_connection';
const DATA_DATABASES = [1, 2].map((version) => `taxii${version}.persistence_api.parameters.db_connection`);
const SAMPLE_SECRET = 'SECRET-STRING-NEEDS-TO-BE-CHANGED';
const SAMPLE_DOMAIN = 'localhost:9000';
const SECRET_LENGTH = 64;
const MAX_FILE_BYTES = 1024 * 1024;

/** Early releases kept these at the top, and later ones still read them there. */
const TOP_LEVEL_TAXII1 =
  /^(persistence_api|hooks|save_raw_inbox_messages|xml_parser_supports_huge_tree|count_blocks_in_poll_responses|unauthorized_status)\b/;
const RENAMED: Record<string, string> = {
  'auth_api.parameters.secret': 'auth.secret',
  'auth_api.parameters.token_ttl_secs': 'auth.token_ttl_secs',
};
/** Where OpenTAXII's default is not ours, its own is written down, so that clients see no change. */
const ITS_DEFAULTS = { 'taxii2.title': 'TAXII2 Server', 'taxii2.max_content_length': 209715200 };

function flatten(value: unknown, key: string): [string, string][] {
  if (value === null || value === undefined || value === '') return [];
  if (typeof value !== 'object' || Array.isArray(value)) return [[key, String(value)]];
  return Object.entries(value).flatMap(([name, inner]) => flatten(inner, key ? `${key}.${name}` : name));
}

export async function readOpenTaxiiSettings(path: string): Promise<OpenTaxiiSettings> {
  const bytes = await readFile(path).catch(explain(`cannot read ${path}`));
  const entries = flatten(readYaml(bytes, path, MAX_FILE_BYTES).value, '');
  if (!entries.some(([key]) => /^(auth_api|persistence_api|taxii[12])\./.test(key))) {
    throw new Error(`${path} is not OpenTAXII's settings file: it has no auth_api, taxii1 or taxii2 section`);
  }
  return new Map(entries.map(([key, text]) => [key.replace(TOP_LEVEL_TAXII1, 'taxii1.$1'), text]));
}

function isPostgres(url: string): boolean {
  return /^postgres(ql)?(\+\w+)?:\/\//i.test(url.trim());
}

/** Turns an SQLAlchemy URL into the driver's. `what` names the database in errors, which never show the URL. */
export function toPostgresUrl(url: string, what: string): string {
  if (isPostgres(url)) return url.trim().replace(/^[^:]+/, 'postgres');
  const [, kind] = /^\s*(\w+)(\+\w+)?:\/\//.exec(url) ?? [];
  if (!kind) throw new Error(`${what} needs a URL such as postgresql://user:password@host/database`);
  throw new Error(
    `${what} is in ${kind}, and only PostgreSQL can be read. Copy it to PostgreSQL first, for example with pgloader`,
  );
}

/** The PostgreSQL databases that hold content. OpenTAXII allows one for each protocol. */
export function dataDatabases(settings: OpenTaxiiSettings): string[] {
  const urls = DATA_DATABASES.map((key) => settings.get(key) ?? '').filter(isPostgres);
  return [...new Set(urls.map((url) => toPostgresUrl(url, 'the data database')))];
}

function noteOn(key: string, text: string): string | undefined {
  if (key === AUTH_DATABASE || key.endsWith('.create_tables')) return undefined;
  if (DATA_DATABASES.includes(key)) {
    return isPostgres(text) ? undefined : `${key} is not PostgreSQL, so its content is not taken over`;
  }
  if (key.endsWith('_api.class')) {
    return /^opentaxii\.\w+\.sqldb\./.test(text)
      ? undefined
      : `${key} has no equivalent: plugins are not supported`;
  }
  if (key.startsWith('logging.')) return `${key} has no equivalent: set the log level with SVC_LOG`;
  return `${key} has no equivalent`;
}

function toToml(values: Record<string, unknown>): string {
  const file: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(values)) {
    const [section = '', name] = key.split('.');
    file[section] = name ? { ...(file[section] as object), [name]: value } : value;
  }
  return stringify(file);
}

/** The same settings as the text of a taxii.toml, with a note on each that did not carry over as it was. */
export function convertSettings(
  settings: OpenTaxiiSettings,
  source: string,
): { toml: string; notes: string[] } {
  const values: Record<string, unknown> = { ...ITS_DEFAULTS };
  const notes: (string | undefined)[] = [];
  for (const [name, text] of settings) {
    const key = RENAMED[name] ?? name;
    if (settingKeys.has(key)) values[key] = fromText(key, text);
    else notes.push(noteOn(name, text));
  }

  const databases = dataDatabases(settings);
  if (databases.length === 1) values['database.url'] = databases[0];
  else
    notes.push(
      `set database.url yourself: ${source} names ${databases.length} PostgreSQL databases for content, and one is used`,
    );

  // OpenTAXII's TAXII 2 links are relative, so the sample did no harm there.
  if (values.domain === SAMPLE_DOMAIN) {
    delete values.domain;
    notes.push(
      `domain is left out, because the sample ${SAMPLE_DOMAIN} would send clients to their own machines. Links follow the address that a client uses`,
    );
  }
  if ((values['auth.secret'] ?? SAMPLE_SECRET) === SAMPLE_SECRET) {
    values['auth.secret'] = randomSecret(SECRET_LENGTH);
    notes.push(
      "auth.secret is new, because anyone can sign tokens with OpenTAXII's default. Clients must sign in again",
    );
  }
  if ('auth.token_ttl_secs' in values) {
    notes.push('auth.token_ttl_secs counts seconds; OpenTAXII took the same number as minutes');
  }

  layerSettings(Object.entries(values).map(([key, value]) => ({ key, value, source })));
  return { toml: toToml(values), notes: notes.filter((note) => note !== undefined) };
}
