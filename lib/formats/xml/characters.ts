const FORBIDDEN = /[^\t\n\r\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;
const REPLACEMENT = '\uFFFD';

export const REFERENCE = /&(amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);/g;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

const PIECES_PER_JOIN = 8192;

/** `String.replace` holds every match at once, which for millions of them costs gigabytes. */
function replaceEach(text: string, pattern: RegExp, replace: (match: RegExpExecArray) => string): string {
  let done = '';
  let pieces: string[] = [];
  let copiedTo = 0;
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    pieces.push(text.slice(copiedTo, match.index), replace(match));
    copiedTo = match.index + match[0].length;
    pattern.lastIndex = copiedTo;
    if (pieces.length < PIECES_PER_JOIN) continue;
    done += pieces.join('');
    pieces = [];
  }
  return copiedTo === 0 ? text : done + pieces.join('') + text.slice(copiedTo);
}

const [TAB, LINE_FEED, RETURN, SPACE] = [9, 10, 13, 32];
const DROPPED = -1;

/** Changes single code units. Where millions change, this is many times quicker than a match for each. */
function mapUnits(text: string, change: (unit: number, at: number) => number): string {
  let done = '';
  for (let start = 0; start < text.length; start += PIECES_PER_JOIN) {
    const end = Math.min(start + PIECES_PER_JOIN, text.length);
    const units = new Array<number>(end - start);
    let kept = 0;
    for (let at = start; at < end; at++) {
      const unit = change(text.charCodeAt(at), at);
      if (unit !== DROPPED) units[kept++] = unit;
    }
    units.length = kept;
    done += String.fromCharCode(...units);
  }
  return done;
}

/** The offset of the first character that XML forbids, or -1. */
export function findForbidden(text: string): number {
  return text.search(FORBIDDEN);
}

/** Replaces NUL, other control characters and lone surrogates with U+FFFD. */
export function replaceForbidden(text: string): string {
  if (findForbidden(text) < 0) return text;
  const isPairAt = (at: number): boolean => (text.codePointAt(at) ?? 0) > 0xffff;
  return mapUnits(text, (unit, at) => {
    if (unit < SPACE) return unit === TAB || unit === LINE_FEED || unit === RETURN ? unit : 0xfffd;
    if (unit < 0xd800 || (unit > 0xdfff && unit < 0xfffe)) return unit;
    return isPairAt(at) || isPairAt(at - 1) ? unit : 0xfffd;
  });
}

/** The character that `amp`, `#38` or `#x26` stands for; undefined if XML forbids it. */
export function resolveReference(name: string): string | undefined {
  if (name[0] !== '#') return ENTITIES[name];
  const code = name[1] === 'x' ? Number.parseInt(name.slice(2), 16) : Number(name.slice(1));
  if (code > 0x10ffff) return undefined;
  const character = String.fromCodePoint(code);
  return findForbidden(character) < 0 ? character : undefined;
}

function resolveReferences(source: string): string {
  if (!source.includes('&')) return source;
  return replaceEach(source, REFERENCE, ([, name = '']) => resolveReference(name) ?? REPLACEMENT);
}

function normaliseLineEnds(source: string): string {
  if (!source.includes('\r')) return source;
  return mapUnits(source, (unit, at) => {
    if (unit !== RETURN) return unit;
    return source.charCodeAt(at + 1) === LINE_FEED ? DROPPED : LINE_FEED;
  });
}

/** Line ends are normalised before references are resolved, so that `&#13;` survives. */
export function unescapeText(source: string): string {
  return resolveReferences(normaliseLineEnds(source));
}

export function unescapeAttribute(source: string): string {
  if (!/[\t\n\r]/.test(source)) return resolveReferences(source);
  return resolveReferences(
    mapUnits(normaliseLineEnds(source), (unit) => (unit === TAB || unit === LINE_FEED ? SPACE : unit)),
  );
}

function toReference([character]: RegExpExecArray): string {
  return ESCAPES[character] ?? `&#${character.charCodeAt(0)};`;
}

/** Escapes `&` alone, so that `unescapeText` gives the text back. */
export function escapeAmpersands(text: string): string {
  return replaceEach(text, /&/g, toReference);
}

/** For writing between tags. Characters that XML forbids become U+FFFD; all others read back the same. */
export function escapeText(text: string): string {
  return replaceEach(replaceForbidden(text), /[&<>\r]/g, toReference);
}

/** Like `escapeText`, for an attribute value in either kind of quotes. */
export function escapeAttribute(value: string): string {
  return replaceEach(replaceForbidden(value), /[&<>"'\t\n\r]/g, toReference);
}
