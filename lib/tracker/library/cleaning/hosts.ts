// Every pattern is bounded or runs once over a part of the text, so a long text takes linear time.
import { domainOf } from '../../reports/checks/own-hosts.ts';
import { findAddresses } from '../../reports/text/addresses.ts';
import { findNames } from '../../reports/text/host-names.ts';
import { isPublicSite, isReferenceSite } from '../../reports/text/public-sites.ts';
import type { Span } from '../../reports/text/span.ts';
import { isTellingAddress } from './addresses.ts';
import type { Detail } from './detail.ts';
import type { ClientDetails } from './details.ts';
import { hasDomainEnding, hostNameIn, isMachineName, type Surroundings } from './host-shapes.ts';

const SCHEME =
  /(?<=([a-z][a-z\d+]{1,15})((?:\\?:|\[:\]|%(?:25)?3A)(?:\\?\/|%(?:25)?2F){2}(?:[^\s/]{0,200}@)?\[?|\[:\/\/\]))/iy;
const REST_OF_USER = /(?::[^\s/?#,]{0,200})?@/y;
const MAILBOX = /(?<=([\p{Lu}\p{Ll}\p{N}._+'-]{1,64}(?:\\?@|%(?:25)?40|\[@\]|\[at\])))/uy;
const PATH = String.raw`(?:[^\s<>"\x60()[\]]|\([^\s()]{0,200}\)|\[[^\s[\]]{0,200}\](?!\())*`;
const REST_OF_URL = new RegExp(String.raw`(?:(?::|%3A)\d+)?((?:[/?#]|\\/|%(?:25)?2F)${PATH})?`, 'iy');
/** After others, such as php://filter, comes no host. */
const NETWORK_SCHEME =
  /(?:h[tx]{2}p|ws|ftp|ldap|ssh|smb|nfs|rdp|rmi|file|s3|sql|sqlserver|postgres|mongodb|redis|amqp)s?$/i;
/** The start of a UNC path, but no escaped backslash inside a longer path. */
const UNC_LEAD = /(?:^|[\s"'`(=*])(?:\\{2,4}|\/\/)$/;
/** Reserved for documentation, or what payloads use for a host that does not matter. */
const STAND_IN =
  /(?:^|\.)(?:example(?:\.(?:com|net|org))?|invalid|localhost(?:\.localdomain)?|(?:attacker|evil|victim)\.(?:com|net|org|test)|burpcollaborator\.net|oastify\.com|interact\.sh|metadata\.google\.internal)$|^(?:host|hostname|server|target|attacker|victim|domain|etc|usr|var|tmp|c)$/;
/** Public sites where people keep their own documents. */
const DOCUMENTS =
  /^(?:docs|drive|sites|groups|meet|script|teams|forms)\.google\.com$|^(?:teams|forms)\.microsoft\.com$|^gist\.github\.com$/;
const MAX_NAME_LENGTH = 253;

function matchAt(pattern: RegExp, text: string, at: number): string[] {
  pattern.lastIndex = at;
  return pattern.exec(text) ?? [];
}

function surroundings(text: string, { start, end }: Span): Surroundings {
  return {
    before: text.slice(Math.max(0, start - 24), start),
    written: text.slice(start, end),
    after: text.slice(end, end + 16),
  };
}

/** The host that a word stands for, going by its shape and its place. */
function hostAt(text: string, span: Span, name: string): string | undefined {
  const around = surroundings(text, span);
  const [, scheme] = matchAt(SCHEME, text, span.start);
  if (scheme && NETWORK_SCHEME.test(scheme))
    return matchAt(REST_OF_USER, text, span.end)[0] ? undefined : name;
  const isShare = UNC_LEAD.test(around.before) && (/^[\\/]/.test(around.after) || isMachineName(name));
  if (isShare && !/^(?:.{1,2}|x[\da-f]{2}|u[\da-f]{4})$/.test(name)) return name;
  const isMailHost = around.before.endsWith('@') && (hasDomainEnding(name) || isMachineName(name));
  if (isMailHost && matchAt(MAILBOX, text, span.start)[1]) return name;
  if (/\nHost: $/.test(around.before) && /^(?::\d+)?\r?(?:\n|$)/.test(around.after)) return name;
  if (/^ip(?:-\d{1,3}){4}$/.test(name)) return name;
  return name.includes('.') ? hostNameIn(name.slice(-MAX_NAME_LENGTH), around) : undefined;
}

function isTellingName(text: string, span: Span, name: string, { hosts }: ClientDetails): boolean {
  if (!/\p{L}/u.test(name)) return false;
  if (hosts.areIn(name)) return true;
  const after = text.slice(span.end, span.end + 3);
  if (hosts.has(name) && name !== 'localhost' && /^:\d\d/.test(after)) return true;
  if (hosts.isWindowsDomain(name) && /^\\{1,2}\p{L}/u.test(after) && text[span.start - 1] !== '\\')
    return true;
  const host = hostAt(text, span, name);
  if (!host || STAND_IN.test(host)) return false;
  const domain = domainOf(host) ?? '';
  if (!isPublicSite(domain) || DOCUMENTS.test(host)) return true;
  // SSH names its algorithms as in aes128-gcm@openssh.com.
  const [, mailbox = 'git@'] = matchAt(MAILBOX, text, span.start);
  return mailbox !== 'git@' && !isReferenceSite(domain);
}

/** The host with the rest of its link or its mailbox. */
function widened(text: string, { start, end, placeholder }: Detail): Detail {
  const [, scheme = '', rest = ''] = matchAt(SCHEME, text, start);
  const [, mailbox] = matchAt(MAILBOX, text, start);
  if (!scheme && mailbox && placeholder === '[host]')
    return { start: start - mailbox.replace(/^['_.]+/, '').length, end, placeholder: '[email]' };
  // A prefix length, a port's protocol, or a folder that is named after a host.
  const isNoLink =
    /^(?:\/\d{1,3}|:\d+\/(?:tcp|udp))(?![\w/])/.test(text.slice(end, end + 12)) ||
    /[^/]\/$/.test(text.slice(Math.max(0, start - 2), start));
  if (!scheme && isNoLink) return { start, end, placeholder };
  const hostEnd = rest.endsWith('[') && text[end] === ']' ? end + 1 : end;
  const [tail = '', path = ''] = matchAt(REST_OF_URL, text, hostEnd);
  // The punctuation after a link belongs to the sentence.
  const ending = /[.,;:!?*_']{1,5}$/.exec(path)?.[0].length ?? 0;
  if (!scheme && path.length === ending) return { start, end, placeholder };
  return {
    start: start - scheme.length - rest.length,
    end: hostEnd + tail.length - ending,
    placeholder: '[URL]',
  };
}

/** Hosts, addresses and the links and mailboxes on them, apart from public references. */
export function findHosts(text: string, details: ClientDetails): Detail[] {
  const inOtherScripts = /\p{Lo}/u.test(text) ? findNames(text, 'any') : [];
  const names = [
    ...findNames(text).filter(({ name, ...span }) => isTellingName(text, span, name, details)),
    ...inOtherScripts.filter(
      ({ name, start }) =>
        /^[^a-z]*\p{Lo}[^a-z]*\./u.test(name.slice(0, 64)) &&
        (details.hosts.areIn(name) || matchAt(SCHEME, text, start)[1]),
    ),
  ];
  const addresses = findAddresses(text).filter(({ address, ...span }) =>
    isTellingAddress(address, surroundings(text, span), details),
  );
  const hosts = [
    ...addresses.map(({ start, end }) => ({ start, end, placeholder: '[address]' })),
    ...names.map(({ start, end }) => ({ start, end, placeholder: '[host]' })),
  ].sort((one, other) => one.start - other.start || other.end - one.end);
  const found: Detail[] = [];
  for (const host of hosts) if (host.end > (found.at(-1)?.end ?? 0)) found.push(widened(text, host));
  return found;
}

/** The registered domains of public sites, where a client's name is a coincidence. */
export function findPublicDomains(text: string): Span[] {
  return findNames(text).flatMap(({ name, end }) => {
    const domain = (name.includes('.') && domainOf(name)) || '';
    return isPublicSite(domain) ? { start: end - domain.length, end } : [];
  });
}
