import { Refusal } from '../../core/refusal.ts';
import { looksLikeRange, parseRange, rangeText } from './addresses.ts';
import { hostOf, hostWithPort, tryAssetValue } from './asset-value.ts';

/** What a searched text can stand for, since hosts are stored in one spelling and typed in many. */
export interface SearchTerm {
  /** The text as typed, and as it would be stored. */
  spellings: string[];
  /** The host that it is, or that it leads to. */
  host?: string;
  port?: number;
  /** In canonical form, if it is a URL. */
  url?: string;
}

/** A scheme, a host with any user before it, a port, and the rest. */
const PLACE = /^([a-z][\w+.-]*:\/\/)?((?:[^/?#@]*@)?(?:\[[^\]]*\]|[^/:?#]*))(?::(\d{1,5}))?([/?#].*)?$/is;

function tryRange(text: string): string[] {
  try {
    return [rangeText(parseRange(text))];
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}

export function readSearchTerm(text: string): SearchTerm {
  if (looksLikeRange(text)) return { spellings: [text, ...tryRange(text)] };
  const [whole, scheme, typedHost = text, port = '', rest = ''] = PLACE.exec(text) ?? [];
  const bare = typedHost.replace(/\.$/, '');
  // An IPv6 address without brackets does not fit the pattern.
  const host = whole ? hostOf(bare) : tryAssetValue(text, 'ip')?.value;
  if (!host || /\s/.test(text)) return { spellings: [text] };

  const place = { host, port: port ? Number(port) : undefined };
  if (scheme) {
    const respelled = `${scheme}${hostWithPort(host, port)}${rest}`;
    const url = tryAssetValue(respelled)?.value ?? respelled;
    return { ...place, url, spellings: [...new Set([text, url])] };
  }
  // `www.` is the start of a name, and `admin@example.com` is not every mention of its domain.
  const isMoreThanHost = bare.includes('@') || (bare !== typedHost && !host.includes('.'));
  // A port's row has an IPv6 address without brackets.
  const stored = port ? [hostWithPort(host, port), `${host}:${port}`] : [host];
  const spellings = isMoreThanHost ? [text] : [text, ...stored.map((start) => start + rest)];
  return { ...place, spellings: [...new Set(spellings)] };
}
