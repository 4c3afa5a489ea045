import { toUrl } from '../../../formats/text/url.ts';
import { domainOf } from '../../reports/checks/own-hosts.ts';
import { findAddresses } from '../../reports/text/addresses.ts';
import { findNames } from '../../reports/text/host-names.ts';
import { isPublicSite } from '../../reports/text/public-sites.ts';
import { hostOf, isIpAddress } from '../../values/asset-value.ts';
import { isMachineName } from './host-shapes.ts';
import { isOrdinary } from './ordinary-words.ts';

/** Enough for a domain with many hyphens, and it keeps the search linear. */
const MAX_NAME_PIECES = 12;
/** People also name a file as what is affected. */
const FILE =
  /\.(?:php|aspx?|jsp|html?|[jt]s|json|xml|config|conf|py|sh|md|txt|exe|dll|ya?ml|ini|java|rb|cs|cgi)$/;

function asAscii(name: string): string {
  return (/\P{ASCII}/u.test(name) && name.length <= 253 && toUrl(`http://${name}`)?.hostname) || name;
}

/** The hosts that an engagement has on record. */
export class KnownHosts {
  /** Each stands for the names below it too. */
  readonly #hosts = new Set<string>();
  readonly #windowsDomains = new Set<string>();

  /** A host that is not a `target` was only seen, so it does not count if it is a public site. */
  add(place: string, isTarget: boolean): void {
    const host = (hostOf(place) ?? place.toLowerCase()).replace(/^\*\./, '');
    const domain = domainOf(host) ?? host;
    if (isTarget || !isPublicSite(domain)) this.#hosts.add(host);
    if (isPublicSite(domain) || isIpAddress(host)) return;
    this.#hosts.add(domain);
    const [first = '', ...above] = host.split('.');
    if (isMachineName(first)) this.#hosts.add(first);
    for (const label of [...above.slice(0, -1), domain.split('.')[0] ?? '']) this.#windowsDomains.add(label);
  }

  /** Takes the hosts out of free text, where a bare word counts only as a machine's name or an item of a list. */
  addFrom(text: string, isList: boolean): void {
    const items = new Set(isList ? text.split(/[,;]| and /).map((item) => item.trim().toLowerCase()) : []);
    const pathless = text.replace(/(?<![:/])\/[^\s,;]*/g, '');
    for (const { address } of findAddresses(pathless)) this.add(address, false);
    for (const { name } of findNames(pathless)) {
      const isHost = name.includes('.')
        ? /\.\p{L}[^.]+$/u.test(name) && !FILE.test(name)
        : isList && (isMachineName(name) || items.has(name));
      if (isHost) this.add(name, false);
    }
  }

  has(host: string): boolean {
    return this.#hosts.has(host);
  }

  /** As in CORP\alice. */
  isWindowsDomain(name: string): boolean {
    return this.#windowsDomains.has(name);
  }

  /** Whether a word is one of the hosts, lies below one or holds one, as "example.com.pem" does. */
  areIn(word: string): boolean {
    const name = asAscii(word);
    if (this.#hosts.has(name)) return !isOrdinary(name);
    const parts = name.split(/([._-])/);
    for (let first = 0; first < parts.length; first += 2) {
      let span = '';
      for (let last = first; last < Math.min(parts.length, first + 2 * MAX_NAME_PIECES); last += 2) {
        span += (last > first ? parts[last - 1] : '') + (parts[last] ?? '');
        // A host called "zeus" must not match "zeus-like".
        if (this.#hosts.has(span) && /[.\d]/.test(span) && !isOrdinary(span)) return true;
      }
    }
    return false;
  }
}
