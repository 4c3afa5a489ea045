import { secretsIn } from '../../findings/printing/mask.ts';
import { MASK } from '../../findings/printing/values.ts';
import { joined, type Span, spansOf } from './span.ts';

const NAMES =
  'pass(?:word|phrase|code|wort)s?|kennwort|pwd|pw|psk|pin|credentials|creds|log[io]n|secret|token|key|community string';
/** A name, and the rest of its sentence: "the VPN password for both accounts is …". */
const SENTENCE = new RegExp(String.raw`(?<![\p{L}\p{N}/.-])(?:${NAMES})\b(?=([ :=][^\n]{4,120}))`, 'giu');
/** In "key systems" and "login page" the name only describes the next word. */
const OTHER_SUBJECT =
  /^(?:key|log[io]n|token) (?!(?:is|was|are|were|ist|for|of|to|on|at|in|as|with|that|which|we|used|found|details|data|value)\b)\p{L}+[ :]/iu;
const MAX_WORDS_BETWEEN = 8;
/** What may come right before a value that does not follow its name at once. */
const LEADS_TO_VALUE = /(?:^(?:is|was|are|were|to|be|ist|\/|-|–)|[:=])$/i;
/** "We logged in as bob:…" and "Test account: bob / …", where no word says that a password follows. */
const LOGIN_PAIR =
  /\b(?:(?:log(?:ged|ging|s)?|sign(?:ed|ing|s)?)[ -]?[io]n (?:to (?:\S{1,100} ){1,3}?)?(?:as|with|using)|(?:account|user(?:name)?)s?:?) [\w.@\\-]{1,60}(?::| ?\/ ?)(\S{1,200})/dgi;
/** A second user, as in "tester1 / tester2". */
const USER_NAME = /^[a-z._-]+\d{1,2}$/;
const PUNCTUATION = /^["'“‘(*]*(.*?)["'”’),.;:*]*$/ds;
/** Names of algorithms, products and standards, sizes and versions mix letters with digits too. */
const TECHNICAL =
  /^(?:[A-Z\d_+/-]+|v?\d[\d.,]*-?[a-z]{0,10}|(?:sha|md|aes|rsa|base|argon|pbkdf|ntlm|net-?ntlm|oauth|ed|curve|x|utf|tls|ssl|ssh|snmp|smb|ipv|ike|log|http|hmac|ec|secp|nistp|pkcs|win|diffie|fido|wpa)[a-z#-]{0,15}\d[\w./-]*)$/;
const ADDRESS = /:\/\/|^[/\\.]|^\S+@\S+\.\w+$|^[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:\/\S*)?$|\(|[a-z]=/i;
/** Variables, and words that stand for a value. */
const STAND_IN =
  /^(?:\$\{?[A-Za-z_]+\}?|%\w+%|\$\(.*|[<[{].*[>\]}]|[A-Z]+(?:_[A-Z]+)+|your[\w-]*|redacted|removed|token|password|secret|value|…|\.{3}.*)$/i;
/** ZAP's evidence of a cookie. */
const COOKIE_NAME_ALONE = /(?<=^Evidence:\nSet-Cookie: )[^\s=;]+$/gim;
const LONG_RUN = /(?<![\w+/%.=-])[A-Za-z\d][\w+-]{27,}={0,2}(?![\w+/%=-]|\.\w)/g;
const TABLE_HEAD =
  /^(?:\| [^|\n]{0,40} ){0,10}?\| (?:pass(?:word|phrase|code|wort)|secret|token|api key)s? \|.*\n/gim;

function looksLikePassword(word: string): boolean {
  if (word.length < 6 || ADDRESS.test(word) || !/\p{L}/u.test(word)) return false;
  const isTechnical =
    TECHNICAL.test(word) ||
    (!/^[A-Z][a-z]+\d/.test(word) && /^\p{Lu}{2}/u.test(word) && TECHNICAL.test(word.toLowerCase()));
  return /[\d!@#$%^&*]/.test(word) && !isTechnical;
}

/** The words after a name that could be a password. In "tester2 / …" the first of them is the user. */
function inSentences(text: string): Span[] {
  return [...text.matchAll(SENTENCE)].flatMap(({ 0: name, 1: rest = '', index }) => {
    if (OTHER_SUBJECT.test(name + rest) && !rest.includes(' / ')) return [];
    const spans: Span[] = [];
    let before = ':';
    for (const { 0: written, index: at } of [...rest.matchAll(/[^\s:=]+[:=]?|[:=]/g)].slice(
      0,
      MAX_WORDS_BETWEEN,
    )) {
      const [from = 0, to = 0] = PUNCTUATION.exec(written)?.indices?.[1] ?? [];
      const start = index + name.length + at;
      if (LEADS_TO_VALUE.test(before) && looksLikePassword(written.slice(from, to)))
        spans.push({ start: start + from, end: start + to });
      else if (spans.length > 0 && written !== '/') break;
      if (/[.;]$/.test(written)) break;
      before = written;
    }
    return spans;
  });
}

function inLogins(text: string): Span[] {
  return [...text.matchAll(LOGIN_PAIR)].flatMap(({ 1: written = '', indices }) => {
    const [from = 0, to = 0] = PUNCTUATION.exec(written)?.indices?.[1] ?? [];
    const [start = 0] = indices?.[1] ?? [];
    const value = written.slice(from, to);
    return looksLikePassword(value) && !USER_NAME.test(value) ? { start: start + from, end: start + to } : [];
  });
}

/** The cells below a heading such as "Password". */
function inTables(text: string): Span[] {
  const spans: Span[] = [];
  const row = /\|.*\n/y;
  TABLE_HEAD.lastIndex = 0;
  for (let head = TABLE_HEAD.exec(text); head; head = TABLE_HEAD.exec(text)) {
    const column = head[0].split('|').findIndex((cell) => /^ (?:pass|secret|token|api key)\w* $/i.test(cell));
    row.lastIndex = TABLE_HEAD.lastIndex;
    for (let line = row.exec(text); line; line = row.exec(text)) {
      const cells = line[0].split('|', column + 1);
      const value = cells[column]?.trim() ?? '';
      const end = line.index + cells.join('|').length - 1;
      if (looksLikePassword(value)) spans.push({ start: end - value.length, end });
      TABLE_HEAD.lastIndex = row.lastIndex;
    }
  }
  return spans;
}

/** Words in CamelCase change between small letters, capitals and digits far less often. */
function looksRandom(run: string): boolean {
  if (![/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(run))) return false;
  return (run.match(/[A-Z]?[a-z]{2,}|[a-z]|[A-Z]+|\d+/g) ?? []).length >= run.length * 0.4;
}

/** The mask would rather hide too much. A check stops a report, so it needs more to go on. */
function maskable(text: string): Span[] {
  const cookieNames = new Set(text.match(COOKIE_NAME_ALONE));
  return secretsIn(text, 'everything').filter(({ start, end, mayBeSetting }) => {
    const value = text.slice(start, end);
    return value.length >= (mayBeSetting ? 8 : 4) && !cookieNames.has(value);
  });
}

/**
 * What deliverables mask in evidence. In what a person wrote, also a password in a sentence or a table, and a long
 * random word, unless it is inside longer code: a tool's output is full of those.
 */
export function findSecrets(text: string, isWritten: boolean, isCode: (at: number) => boolean): Span[] {
  const isRandom = ({ start, end }: Span): boolean =>
    !(isCode(start) && isCode(start - 1)) && looksRandom(text.slice(start, end));
  const written = isWritten
    ? [inSentences(text), inLogins(text), inTables(text), spansOf(text, LONG_RUN).filter(isRandom)]
    : [];
  return joined(
    [maskable(text), ...written].flat().filter(({ start, end }) => {
      const value = text.slice(start, end);
      return !value.startsWith(MASK.charAt(0)) && !STAND_IN.test(value);
    }),
  );
}
