import { codeOf, messageOf } from '../core/errors.ts';

const MAX_RETRY_AFTER_SECS = 24 * 3600;

const CAUSES: [RegExp, string][] = [
  [/ENOTFOUND|EAI_AGAIN/, 'its name was not found'],
  [/ECONNREFUSED|ConnectionRefused/, 'the connection was refused'],
  [/ALTNAME|NotValidForName|not valid for name/, 'its certificate is for another name'],
  [/CERT_HAS_EXPIRED/, 'its certificate has expired'],
  [
    /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)|UnknownIssuer/,
    'its certificate is not trusted; give its CA certificate',
  ],
  [/CERTIFICATE_?REQUIRED/i, 'it requires a client certificate'],
  [/ALERT.*(UNKNOWN_?CA|BAD_?CERTIFICATE|CERTIFICATE_)/i, 'it refused the client certificate'],
  [/WRONG.VERSION.NUMBER/i, 'it does not speak HTTPS on that port'],
  [/ECONNRESET|EPIPE|UND_ERR_SOCKET|PREMATURE_CLOSE/, 'the connection was closed early'],
];

/** Why a connection failed. `fetch` keeps the reason in nested causes. */
export function causeOf(error: unknown): string {
  if (error instanceof AggregateError && error.errors.length > 0) return causeOf(error.errors[0]);
  if (error instanceof Error && error.cause) return causeOf(error.cause);
  const message = messageOf(error);
  return CAUSES.find(([sign]) => sign.test(`${codeOf(error)} ${message}`))?.[1] ?? message;
}

export function meaningOf(status: number, hasCredentials: boolean): string {
  if (status === 401) return hasCredentials ? 'refused the credentials' : 'asks for credentials';
  if (status === 403) return 'does not allow this';
  if (status === 404 || status === 410) return 'has nothing at that address, or does not show it';
  if (status === 406) return 'does not serve TAXII 2.1 there';
  if (status === 429) return 'asks for fewer requests';
  if (status > 501) return 'is unavailable';
  return status >= 500 ? 'failed' : 'refused the request';
}

/** A date is counted from the server's own clock. */
export function retryAfterOf(headers: Headers): number | undefined {
  const text = headers.get('Retry-After')?.trim() ?? '';
  const now = Date.parse(headers.get('Date') ?? '') || Date.now();
  const secs = /^\d+(\.\d+)?$/.test(text) ? Number(text) : (Date.parse(text) - now) / 1000;
  return Number.isNaN(secs) ? undefined : Math.min(MAX_RETRY_AFTER_SECS, Math.max(0, Math.ceil(secs)));
}
