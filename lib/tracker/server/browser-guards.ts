import type { Settings } from '../../config/settings.ts';
import { quote, Refusal } from '../../core/refusal.ts';
import { toUrl } from '../../formats/text/url.ts';
import { isLoopback, type Peer } from '../../http/peer.ts';

function hostOf(url: string): string | undefined {
  return toUrl(url)?.host;
}

/** Prevents DNS rebinding: a page that points its own name at 127.0.0.1 would count as same-origin. */
export function requireKnownHost(request: Request, peer: Peer, settings: Settings): void {
  if (!isLoopback(settings.bind_address)) return;
  const { hostname } = new URL(request.url);
  if (isLoopback(hostname) || (settings.domain && hostname === new URL(peer.baseUrl).hostname)) return;
  throw new Refusal(
    'forbidden',
    `This server does not answer to the name ${quote(hostname)}; set "domain" to allow it`,
  );
}

/** Prevents cross-site request forgery. Clients other than browsers send neither header, and pass. */
export function requireSameOrigin(request: Request, peer: Peer): void {
  const site = request.headers.get('Sec-Fetch-Site');
  const origin = request.headers.get('Origin');
  const ours = site
    ? site === 'same-origin' || site === 'none'
    : origin === null || [request.url, peer.baseUrl].some((url) => hostOf(url) === hostOf(origin));
  if (!ours) throw new Refusal('forbidden', 'A page from another origin cannot change anything here');
}
