import type { Settings } from '../../config/settings.ts';
import { toUrl } from '../../formats/text/url.ts';
import type { Peer } from '../../http/peer.ts';

/** Only the caller knows of a path that a proxy put in front, and only `domain` knows the public name. */
function baseOf({ domain }: Settings, peer: Peer, callersUrl: string | null | undefined): string {
  const given = toUrl(callersUrl ?? '');
  if (!given || (domain && given.host !== toUrl(peer.baseUrl)?.host)) return peer.baseUrl;
  return given.origin + given.pathname.replace(/\/$/, '');
}

/** The token is in the fragment, which a browser sends to no server, proxy or other site. */
export function linkTo(
  token: string,
  settings: Settings,
  peer: Peer,
  callersUrl: string | null | undefined,
): string {
  return `${baseOf(settings, peer, callersUrl)}/#/invitation?token=${token}`;
}
