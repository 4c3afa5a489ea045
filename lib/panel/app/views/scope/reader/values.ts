import { Refusal } from '../../../../../http/errors.ts';
import { parseAssetValue } from '../../../../../tracker/assets/values.ts';
import {
  addressNumber,
  addressText,
  looksLikeRange,
  parseRange,
  rangeText,
} from '../../../../../tracker/scope/addresses.ts';

export interface Found {
  kind?: string;
  /** Canonical. Absent when the text was not understood. */
  value?: string;
  /** Why it was not understood, or why it may say more than was meant. */
  doubt?: string;
}

const IPV4 = String.raw`\d{1,3}(?:\.\d{1,3}){3}`;
const ADDRESS = String.raw`(?:${IPV4}|[\da-f]{0,4}(?::[\da-f]{0,4}){2,7})`;
const SPAN = new RegExp(
  String.raw`(?<![\w.:])(${ADDRESS})\s*(?:-+|\bto\b|\bthrough\b|\.{2,3})\s*(${ADDRESS})`,
  'gi',
);
const BETWEEN = new RegExp(`between (${ADDRESS}) and (${ADDRESS})`, 'gi');
const SHORT_SPAN = new RegExp(
  String.raw`(${IPV4}) *(?:-|to|through) *\.?(\d{1,3})(?= *(?:$|[,;|\t(#"]|- |exc|but ))`,
  'gi',
);
const NETMASK = new RegExp(
  String.raw`(${IPV4})[\s/,;(]+(?:(?:subnet |net)?mask:? *)?(255(?:\.\d{1,3}){3})\)?`,
  'gi',
);
const PREFIX = new RegExp(String.raw`(?<![\w.:/])(${ADDRESS})\s*/ *(\d{1,3})(?![\d.])`, 'gi');
const FILE_NAME =
  /\.(txt|csv|tsv|lst|list|xlsx?|docx?|pptx?|pdf|xml|json|ya?ml|html?|php|aspx?|js|png|jpe?g|gif|exe|apk|ipa|log|conf|msg|eml|gz)$/i;

/** Undoes what word processors and mail filters do to a line. */
export function plainLine(line: string): string {
  return line
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .replace(/[\p{Pd}−]/gu, '-')
    .replace(/[‘’]/g, "'")
    .replace(/[“”„]/g, '"')
    .replace(/ ?[[({](?:\.|dot)[\])}] ?/gi, '.')
    .replace(/\[(:|:\/\/|@)\]/g, '$1')
    .replace(/\[at\]/gi, '@')
    .replace(/\bhxxp/gi, 'http')
    .replace(/ +/g, ' ');
}

function withPrefix(_whole: string, base: string, mask: string): string {
  const bits = addressNumber(mask).toString(2);
  return `${base}/${/^1+0*$/.test(bits) && bits.length === 32 ? bits.lastIndexOf('1') + 1 : mask} `;
}

/** Makes each range one word. */
export function joinRanges(text: string): string {
  return text
    .replace(NETMASK, withPrefix)
    .replace(PREFIX, '$1/$2')
    .replace(BETWEEN, '$1-$2')
    .replace(SPAN, '$1-$2')
    .replace(SHORT_SPAN, '$1-$2');
}

function readRange(text: string): Found {
  const interval = parseRange(text);
  const value = rangeText(interval);
  const [base = '', prefix] = text.split('/');
  if (prefix && parseRange(base).first !== interval.first)
    return { kind: 'range', value, doubt: `This may mean the one host ${base}, not its whole network.` };
  if (/^(0\.0\.0\.0|::)$/.test(addressText(interval.first)))
    return { kind: 'range', value, doubt: 'This starts at the very first address.' };
  return { kind: 'range', value };
}

function readValue(word: string): Found {
  const starred = /^((?:\d+\.){3})[*x]$/i.exec(word);
  if (starred) return readRange(`${starred[1]}0/24`);
  if (looksLikeRange(word)) return readRange(word);
  const [, host, port] = /^([^:/]+|\[.*\]):(\d+)$/.exec(word) ?? [];
  if (host)
    return { ...readValue(host), doubt: `Only port ${port} is named, and a marking covers the whole host.` };
  if (/^[^:]+\//.test(word))
    return { ...readValue(`https://${word}`), doubt: 'It has a path and no scheme, so https is a guess.' };
  if (/^[\d.]+[-.].*[*x-]$|^\d+\.\d+\.\d+\.\d+[a-z-]/i.test(word) && !/\.[a-z]{2,}$/i.test(word))
    return { doubt: `${word} is not an address or a range.` };
  const { kind, value } = parseAssetValue(word);
  if (/^(0|255)\.[\d.]+$/.test(value)) return { doubt: `${word} looks like a netmask.` };
  if (/^\*\.[^.]+$/.test(value)) return { kind, value, doubt: 'This covers a whole top-level domain.' };
  if (kind === 'domain' && /\.(zip|sh|py|md|mov)$/.test(value))
    return { kind, value, doubt: 'This may be the name of a file.' };
  return { kind, value };
}

/** Nothing for a word of prose. */
export function readWord(word: string): Found | undefined {
  if (!word.includes('://')) {
    if (/.@./.test(word)) return { doubt: `${word} is an e-mail address, not a host.` };
    if (FILE_NAME.test(word) && !word.includes('/')) return { doubt: `${word} is a file name, not a host.` };
    const isAddress = /\d\.[\d*-]+\.[\d*x-]+[./]|^\d+\.\d+\.\d{1,3}$|::|(:[\da-f]+){3}/i.test(word);
    if (!isAddress && !/[^.]\.\p{L}[\p{L}\d-]/u.test(word)) return undefined;
  }
  try {
    return readValue(word);
  } catch (error) {
    if (error instanceof Refusal) return { doubt: `${error.message}.` };
    throw error;
  }
}
