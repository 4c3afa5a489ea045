import type { Refusal } from '../../core/refusal.ts';
import { compressible } from '../../http/compression.ts';
import { TAXII_MEDIA_TYPE } from './media-types.ts';

/** Sends JSON that is already text. */
export function taxiiText(
  json: string | Uint8Array<ArrayBuffer>,
  status = 200,
  headers: Record<string, string> = {},
): Response {
  return compressible(json, { status, headers: { 'Content-Type': TAXII_MEDIA_TYPE, ...headers } });
}

export function taxiiJson(resource: object): Response {
  return taxiiText(JSON.stringify(resource));
}

const titles: Partial<Record<Refusal['code'], string>> = {
  invalid: 'Bad request',
  unauthenticated: 'Authentication required',
  too_large: 'Request too large',
  unprocessable: 'Invalid STIX',
  throttled: 'Too many requests',
  internal: 'Server error',
};

export function taxiiError({ code, message, status, headers }: Refusal): Response {
  const title = titles[code] ?? code.replaceAll('_', ' ').replace(/^./, (letter) => letter.toUpperCase());
  return taxiiText(
    JSON.stringify({ title, description: message, http_status: String(status) }),
    status,
    headers,
  );
}

/** Joins the members of two JSON objects without parsing them. The first must have a member. */
export function joinObjects(first: string, second: string): string {
  const rest = second.slice(second.indexOf('{') + 1).trimStart();
  return rest.startsWith('}') ? first : `${first.slice(0, -1)},${rest}`;
}
