import { getDomain } from 'tldts';
import { type ClientDetails, ENCODED, REFERENCE_SITES } from './details.ts';
import { holdsHost, isIpv4, isIpv6, isVersion, plain } from './hosts.ts';

// Every pattern is bounded or cannot start inside its own match, so a long text takes linear time.
const PLACEHOLDER = /(\[(?:client|engagement|finding|host|URL|email|address)\])/;
const EVIDENCE =
  /!?\[(?:[^\]\\\n]|\\.){0,1000}\]\(\s{0,9}<?attachment:[^)]{0,1000}\)|^ {0,3}\[[^\]\n]{1,200}\]: *<?attachment:.*|attachment:\d+/gim;
const INVISIBLE = /[\u00ad\u200b\u2060\ufeff]/g;
const PATH = String.raw`(?:[^\s<>"\x60()[\]]|\([^\s()]{0,200}\)|\[[^\s[\]]{0,200}\](?!\())*`;
const LINK = new RegExp(String.raw`[a-z][a-z\d+]{1,15}\\?://${PATH}`, 'gi');
const REFERENCE = /(https?:\/\/[\w.-]{1,253})(?:\/[\w./%~+-]*)?/gi;
const DOT = String.raw`(?:\\?\.|\[\.\])`;
const IPV4 = new RegExp(
  String.raw`(?:(?<!\d\.?)|(?<=${ENCODED}))\d{1,3}(?:${DOT}\d{1,3}){3}(?!\d|\.\d)`,
  'gi',
);
const IPV6 =
  /(?<![a-z\d])[\da-f]{0,4}(?::[\da-f]{0,4}){1,7}:(?:\d{1,3}(?:\.\d{1,3}){3}|[\da-f]{1,4}|(?<=::))(?![a-z\d])/gi;
const HOST_IN_USE = new RegExp(
  String.raw`(?<![\p{L}\p{N}._%+'-])([\p{L}\p{N}._%+'-]+(?:\\?@|%(?:25)?40))\[host\]|\[host\](?:(?::|%3[Aa])\d+)?((?:/|%(?:25)?2[Ff])${PATH})`,
  'gu',
);
// Chinese and Japanese put no spaces between words. The first pattern takes only letters that have a case,
// so it finds a Latin host name inside such text. The second finds names in any script.
const WORDS = [String.raw`\p{Lu}\p{Ll}\d`, String.raw`\p{L}\p{M}\p{N}`].map(
  (letters) =>
    new RegExp(
      String.raw`${ENCODED}|[${letters}]+(?:(?:${DOT}|%(?:25)?2[Ee]|(?:\\?[_-]){1,3})[${letters}]+)*`,
      'gu',
    ),
);

/** The punctuation after a link, which belongs to the sentence. */
function ending(link: string): string {
  return /[.,;:!?*_']{1,5}$/.exec(link)?.[0] ?? '';
}

function between(kept: RegExp, text: string, change: (part: string) => string): string {
  return text
    .split(kept)
    .map((part, at) => (at % 2 ? part : change(part)))
    .join('');
}

function replaceLinks(text: string, details: ClientDetails): string {
  return text.replace(LINK, (link) => {
    const authority = plain(link).split('/')[2]?.split(/[?#]/)[0] ?? '';
    const host = authority
      .slice(authority.lastIndexOf('@') + 1, authority.length - ending(authority).length)
      .replace(/:\d*$/, '');
    const isTheirs = isIpv4(host) || isIpv6(host.slice(1, -1)) || holdsHost(host, details);
    return isTheirs ? `[URL]${ending(link)}` : link;
  });
}

function replaceAddresses(text: string, details: ClientDetails): string {
  return text
    .replace(IPV6, (word) => (isIpv6(word) ? '[address]' : word))
    .replace(IPV4, (word, at: number, whole: string) =>
      isIpv4(word) && !isVersion(word, whole.slice(Math.max(0, at - 20), at), details) ? '[address]' : word,
    );
}

function replaceHosts(text: string, details: ClientDetails): string {
  let result = text;
  for (const words of WORDS) {
    result = between(PLACEHOLDER, result, (part) =>
      part.replace(words, (word) => (holdsHost(word, details) ? '[host]' : word)),
    );
  }
  return result.replace(HOST_IN_USE, (whole, mailbox) => (mailbox ? '[email]' : `[URL]${ending(whole)}`));
}

const [IN_SITE, IN_PATH] = [1, 2];

/** For each character, which part of a link to a reference site it is in, or 0. */
function referenceParts(text: string): Uint8Array {
  const parts = new Uint8Array(text.length);
  for (const { 0: link, 1: site = '', index } of text.matchAll(REFERENCE)) {
    if (REFERENCE_SITES.has(getDomain(site) ?? ''))
      parts.fill(IN_PATH, index, index + link.length).fill(IN_SITE, index, index + site.length);
  }
  return parts;
}

function replaceName(text: string, pattern: RegExp, kind: string): string {
  const parts = referenceParts(text);
  return text.replace(pattern, (name, at: number) => {
    // An engagement with the code WEB must not break a link to OWASP's web testing guide.
    const isCommonWord = kind === 'engagement' && /^[A-Z]?[a-z]+$/.test(name);
    const stays = parts[at + name.length - 1] === IN_SITE || (parts[at] === IN_PATH && isCommonWord);
    return stays ? name : `[${kind}]`;
  });
}

function replaceNames(text: string, { refs, names }: ClientDetails): string {
  let result = text;
  for (const [pattern, kind] of [[refs, 'finding'] as const, ...names])
    result = between(PLACEHOLDER, result, (part) => replaceName(part, pattern, kind));
  return result;
}

/** The text without its evidence, and with a placeholder for each of the client's details. */
export function cleanText(text: string, details: ClientDetails): string {
  const written = text.normalize('NFC').replace(INVISIBLE, '').replace(EVIDENCE, '');
  const placeless = replaceHosts(replaceAddresses(replaceLinks(written, details), details), details);
  return replaceNames(placeless, details).trimEnd();
}
