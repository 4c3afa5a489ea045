import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { environmentAssignments, unknownVariables } from '../../lib/config/environment.ts';
import { settingKeys } from '../../lib/config/keys.ts';
import { layerSettings } from '../../lib/config/layers.ts';
import { fileAssignments } from '../../lib/config/toml.ts';

function settingsOf(file: string | Buffer, environment = {}) {
  return layerSettings([
    ...fileAssignments(Buffer.from(file), 'parapet.toml'),
    ...environmentAssignments(environment),
  ]);
}

test('the environment beats the file, which beats the defaults; an empty variable is unset', () => {
  const file = 'port = 1\ndomain = "file.example"\n[taxii2]\ntitle = "File"\ncontact = "File"';
  expect(
    settingsOf(file, { SVC_TAXII_PORT: '2', SVC_TAXII_TITLE: 'Variable', SVC_TAXII_DOMAIN: '' }),
  ).toMatchObject({
    port: 2,
    domain: 'file.example',
    bind_address: '127.0.0.1',
    taxii2: { title: 'Variable', contact: 'File', max_pagination_limit: 1000 },
  });
});

test('variables are read as the type of their key', () => {
  const variables = {
    DB_CONNECTION: 'postgres://db/taxii',
    AUTH_SECRET: '007',
    BIND_ADDRESS: '::',
    TOKEN_TTL_SECS: ' 60 ',
    SUPPORT_BASIC_AUTH: 'False',
    RETURN_SERVER_ERROR_DETAILS: '1',
    DESCRIPTION: 'true',
    CONTACT: 'soc',
    MAX_CONTENT_LENGTH: '5',
    TAXII2_PUBLIC_DISCOVERY: 'off',
    DATABASE_MAX_CONNECTIONS: '3',
    TRUSTED_PROXIES: '10.0.0.0/8, ::1',
  };
  const environment = Object.fromEntries(
    Object.entries(variables).map(([name, text]) => [`SVC_TAXII_${name}`, text]),
  );
  expect(settingsOf('', environment)).toMatchObject({
    database: { url: 'postgres://db/taxii', max_connections: 3 },
    auth: { secret: '007', token_ttl_secs: 60 },
    bind_address: '::',
    support_basic_auth: false,
    return_server_error_details: true,
    trusted_proxies: ['10.0.0.0/8', '::1'],
    taxii2: { description: 'true', contact: 'soc', max_content_length: 5, public_discovery: false },
  });
  expect(unknownVariables({ ...environment, SVC_TAXII_CONFIG: 'x', SVC_TAXII_PROT: '1', HOME: '/' })).toEqual(
    [{ name: 'SVC_TAXII_PROT', nearest: 'SVC_TAXII_PORT' }],
  );
});

test.each([
  ['[auth]\nsecrte = "x"', {}, 'parapet.toml: unknown setting "auth.secrte"; did you mean "auth.secret"?'],
  ['[auth]\n[taxi2]', {}, 'parapet.toml: unknown setting "taxi2"'],
  ['[database]\nport = 1', {}, 'parapet.toml: unknown setting "database.port"; did you mean "port"?'],
  ['title = "x"', {}, 'did you mean "taxii2.title"?'],
  ['PORT = 1', {}, 'did you mean "port"?'],
  ['database = "x"', {}, 'unknown setting "database"; did you mean "database.url"?'],
  [
    'trusted_proxies = ["nowhere"]',
    {},
    'parapet.toml: trusted_proxies[0] must be an address or a CIDR range',
  ],
  ['[port]\na = 1', {}, 'parapet.toml: port must be a number'],
  ['', { SVC_TAXII_LOCAL_OPEN: 'maybe' }, 'SVC_TAXII_LOCAL_OPEN: local_open must be true or false'],
  ['', { SVC_TAXII_TOKEN_TTL_SECS: '0' }, 'SVC_TAXII_TOKEN_TTL_SECS: auth.token_ttl_secs must be at least 1'],
])('%j %j is refused', (file, environment, message) => {
  expect(() => settingsOf(file, environment)).toThrow(message);
});

test.each([
  'secret = hunter2',
  'secret = "hunter2',
  'secret = "hunter2" x',
  'secret = "hunter2"\nsecret = 1',
  'secret = "\\hunter2"',
])('the error for %j gives the line and not the secret', (line) => {
  expect(() => settingsOf(`[auth]\n${line}\n`)).toThrow(
    /^(?!.*unter2)parapet.toml is not valid TOML at line [23], column \d+: .+$/,
  );
});

test('a file reads the same however it was saved', () => {
  const clean = '# Ours\nport = 1\n\n[taxii2]\ntitle = "Zürich"\ndescription = """\na\nb"""\n';
  const windows = `\ufeff${clean.replaceAll('\n', '\r\n')}`;
  const saved = [
    windows,
    clean.replaceAll('\n', '\r'),
    Buffer.from(windows, 'utf16le'),
    Buffer.from(windows, 'utf16le').swap16(),
  ];
  for (const file of saved) expect(settingsOf(file)).toEqual(settingsOf(clean));
  expect(() => settingsOf(Buffer.from(clean, 'utf16le'))).toThrow('UTF-16 without a byte order mark');
  expect(() => settingsOf(Buffer.from(clean, 'latin1'))).toThrow('parapet.toml is not valid UTF-8');
});

test('the manual lists every setting', () => {
  const manual = readFileSync(new URL('../../docs/reference/settings.md', import.meta.url), 'utf8');
  expect([...settingKeys.keys()].filter((key) => !manual.includes(`| \`${key}\` `))).toEqual([]);
});
