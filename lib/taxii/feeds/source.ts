import type { z } from 'zod';
import { Refusal } from '../../core/refusal.ts';
import { line, text } from '../../formats/input/fields.ts';
import { toUrl } from '../../formats/text/url.ts';
import { whyRefused } from '../../upstream/guard.ts';
import type { Source } from '../../upstream/source.ts';
import { FEED_CREDENTIALS, type FeedChanges } from './replies.ts';
import { unmask } from './urls.ts';

const MAX_URL_LENGTH = 4096;
const MAX_SECRET_LENGTH = 8192;
const MAX_PEM_LENGTH = 256 * 1024;

function pem(label: string): z.ZodString {
  const block = new RegExp(`-----BEGIN (\\w+ )?${label}-----`);
  return text(MAX_PEM_LENGTH).refine(
    (value) => value === '' || block.test(value),
    `must be PEM text, with a line such as -----BEGIN ${label}-----`,
  );
}

export const sourceFields = {
  url: line(MAX_URL_LENGTH),
  username: text(MAX_SECRET_LENGTH).nullish(),
  password: text(MAX_SECRET_LENGTH).nullish(),
  token: text(MAX_SECRET_LENGTH)
    .trim()
    .regex(/^[!-~]*$/, 'must be ASCII text without blanks')
    .nullish(),
  ca_certificate: pem('CERTIFICATE').nullish(),
  client_certificate: pem('CERTIFICATE').nullish(),
  client_key: pem('PRIVATE KEY')
    .refine((value) => !/BEGIN ENCRYPTED|Proc-Type: 4,ENCRYPTED/.test(value), 'must not have a passphrase')
    .nullish(),
};

function decoded(part: string): string {
  // Unlike `decodeURIComponent`, this leaves a stray % as it is.
  return new URLSearchParams(`part=${part.replace(/[+&]/g, encodeURIComponent)}`).get('part') ?? '';
}

/** The URL as it is stored, and the credentials that it held. */
function readUrl(given: string, old: URL | undefined): Source {
  const url = toUrl(given);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Refusal('invalid', 'url must be a whole URL that begins with https:// or http://');
  const { username, password } = url;
  Object.assign(url, { username: '', password: '', hash: '' });
  const reason = whyRefused(url);
  if (reason) throw new Refusal('invalid', `url is refused: ${reason}`);
  unmask(url, old);
  return {
    url: url.href,
    ...(username && { username: decoded(username) }),
    ...(password && { password: decoded(password) }),
  };
}

function whyUnusable({
  username,
  password,
  token,
  client_certificate,
  client_key,
}: Source): string | undefined {
  if (token && (username || password))
    return 'token cannot be used with a username or password; give one kind, and remove the other';
  if (password && !username) return 'username is required with a password';
  if (username?.includes(':'))
    return 'username must not contain a colon, which Basic authentication cannot carry';
  if (client_certificate && !client_key) return 'client_key is required with a client_certificate';
  if (client_key && !client_certificate) return 'client_certificate is required with a client_key';
  return undefined;
}

/** Credentials stay with their origin: a new one gets only those that are sent with it. */
export function changedSource(old: Source | undefined, changes: FeedChanges): Source {
  const oldUrl = old && new URL(old.url);
  const inUrl = changes.url === undefined && old ? { url: old.url } : readUrl(changes.url ?? '', oldUrl);
  const kept: Source = new URL(inUrl.url).origin === oldUrl?.origin ? { ...old, ...inUrl } : inUrl;
  const source: Source = { url: kept.url };
  for (const name of FEED_CREDENTIALS) {
    const value = changes[name] === undefined ? kept[name] : changes[name] || (inUrl as Source)[name];
    if (value) source[name] = value;
  }
  const problem = whyUnusable(source);
  if (problem) throw new Refusal('invalid', problem);
  return source;
}

/** Another account may be shown objects that lie behind the checkpoint. A new token or certificate may be another's. */
export function isOtherAccount(old: Source, now: Source): boolean {
  return (
    old.username !== now.username ||
    old.token !== now.token ||
    old.client_certificate !== now.client_certificate
  );
}
