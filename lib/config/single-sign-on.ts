import type { z } from 'zod';
import { toUrl } from '../formats/text/url.ts';

const LOOPBACK = /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost)$/;

interface SignOnSettings {
  domain?: string | undefined;
  password_sign_in: boolean;
  oidc: { issuer?: string | undefined; client_id?: string | undefined; client_secret?: string | undefined };
}

/** Whether codes and tokens may travel to this address: by https, or without leaving the machine. */
export function isPrivateChannel(address: string): boolean {
  const url = toUrl(address);
  return url?.protocol === 'https:' || (url?.protocol === 'http:' && LOOPBACK.test(url.hostname));
}

/** The panel's address, to which the provider sends people back. A bare host means https. */
export function redirectUrlOf(domain: string): string {
  const base = domain.includes('://') ? domain : `https://${domain}`;
  return toUrl(base.replace(/\/*$/, '/'))?.href ?? base;
}

/** The rules that tie these settings to each other. */
export function checkSignOn(
  { domain, password_sign_in, oidc }: SignOnSettings,
  context: z.RefinementCtx,
): void {
  const refuse = (key: string, message: string): void =>
    context.addIssue({ code: 'custom', path: key.split('.'), message });
  if (!oidc.issuer) {
    if (oidc.client_id || oidc.client_secret)
      refuse('oidc.issuer', 'must be set with the other oidc settings');
    else if (!password_sign_in)
      refuse('password_sign_in', 'can be false only with oidc.issuer, or nobody could sign in');
    return;
  }
  if (!oidc.client_id) refuse('oidc.client_id', 'must be set with oidc.issuer');
  if (!domain) refuse('domain', 'must be set with oidc.issuer, since the provider sends people back to it');
  else if (!isPrivateChannel(redirectUrlOf(domain)))
    refuse('domain', 'must use https with oidc.issuer, unless it is a loopback address');
}
