import type { Settings } from '../../config/settings.ts';
import { quote, Refusal } from '../../core/refusal.ts';
import { toUrl } from '../../formats/text/url.ts';
import { isLoopback, type Peer } from '../../http/peer.ts';

function hostOf(url: string): string | undefined {
  return toUrl(url)?.host;
}

/** A web page can point its own name at 127.0.0.1, and would then count as this server's origin. */
export function requireKnownHost(request: Request, peer: Peer, settings: Settings): void {
  if (!isLoopback(settings.bind_address)) return;
  const { hostname } = new URL(request.url);
  if (isLoopback(hostname) || (settings.domain && hostname === new URL(peer.baseUrl).hostname)) return;
  throw new Refusal(
    'forbidden',
    `This server does not answer to the name ${quote(hostname)}; set "domain" to allow it`,
  );
}

/** Refuses a change that a browser marks as coming from another site's page. Scripts send no mark. */
export function requireSameOrigin(request: Request, peer: Peer): void {
  const site = request.headers.get('Sec-Fetch-Site');
  const origin = request.headers.get('Origin');
  const ours = site
    ? site === 'same-origin' || site === 'none'
    : origin === null || [request.url, peer.baseUrl].some((url) => hostOf(url) === hostOf(origin));
  if (!ours) throw new Refusal('forbidden', 'A page from another origin cannot change anything here');
}
