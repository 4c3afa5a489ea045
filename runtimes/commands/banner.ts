import { dirname, join, resolve } from 'node:path';
import process from 'node:process';
import { fileURLToPath } from 'node:url';
import type { Settings } from '../../lib/config/settings.ts';
import { redirectUrlOf } from '../../lib/config/single-sign-on.ts';

export interface Banner {
  settings: Settings;
  port: number;
  /** Where the database is. */
  location: string;
  /** Only on the start that made it. */
  taxiiAccount: { username: string; password: string } | undefined;
  hasPanel: boolean;
  /** Only while the tracker has no user. */
  setupToken: string | undefined;
}

const LOOPBACK_FOR_WILDCARD: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

function urlOf({ settings, port }: Banner, address: string): string {
  return `http${settings.tls.cert ? 's' : ''}://${address.includes(':') ? `[${address}]` : address}:${port}`;
}

function localUrl(banner: Banner): string {
  const { bind_address } = banner.settings;
  return urlOf(banner, LOOPBACK_FOR_WILDCARD[bind_address] ?? bind_address);
}

/** Single sign-on works only at the address that the provider sends people back to. */
function panelUrl(banner: Banner): string {
  const { oidc, domain } = banner.settings;
  return oidc.issuer && domain ? redirectUrlOf(domain) : `${localUrl(banner)}/`;
}

/** A curl command for this machine, where the certificate's name is unlikely to match the address. */
function curl(banner: Banner, path: string): string {
  return `curl ${banner.settings.tls.cert ? '--insecure ' : ''}'${localUrl(banner)}${path}'`;
}

/** By its full path, which works from a clone as well as installed. */
function taxiiCli(...args: string[]): string {
  const program = join(dirname(fileURLToPath(import.meta.url)), 'taxii-cli.js');
  const words = [process.execPath, ...('Deno' in globalThis ? ['run', '-A'] : []), program, ...args];
  return words
    .map((word) => (/^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`))
    .join(' ');
}

function taxiiLines(banner: Banner): string[] {
  if (!banner.taxiiAccount) return [];
  const { username, password } = banner.taxiiAccount;
  const credentials = JSON.stringify({ username, password });
  return [
    '',
    'The TAXII exchange has an account of its own. Keep its password, which is shown only this once:',
    `  TAXII username: ${username}`,
    `  TAXII password: ${password}`,
    'Try it:',
    banner.settings.support_basic_auth
      ? `  ${curl(banner, '/taxii2/default/collections/intel/')} -u ${username}:${password} -H 'Accept: application/taxii+json;version=2.1'`
      : `  ${curl(banner, '/management/auth')} -H 'Content-Type: application/json' -d '${credentials}'`,
    'To set another password:',
    `  ${taxiiCli('account', 'passwd', '--username', username, '--data-dir', resolve(banner.settings.data_dir))}`,
  ];
}

function trackerLines(banner: Banner): string[] {
  if (!banner.hasPanel) return [];
  if (!banner.setupToken) return [`Sign in to the panel at ${panelUrl(banner)}`];
  const body = JSON.stringify({
    org_name: 'My team',
    username: 'owner',
    password: 'CHOOSE',
    setup_token: banner.setupToken,
  });
  // The sample password is too short to be accepted, so that nobody ends up with it.
  return [
    '',
    `Next, open the panel at ${panelUrl(banner)} and create the first user.`,
    '',
    'Or do that from a terminal, with a password of 8 characters or more in place of CHOOSE:',
    `  ${curl(banner, '/api/v1/bootstrap')} -H 'Content-Type: application/json' -d '${body}'`,
    `  setup_token: ${banner.setupToken}`,
  ];
}

/** The text that the server prints when it starts. */
export function formatBanner(banner: Banner): string {
  return [
    `Parapet is listening on ${urlOf(banner, banner.settings.bind_address)}`,
    `It uses ${banner.location}`,
    ...trackerLines(banner),
    ...taxiiLines(banner),
    '',
  ].join('\n');
}
