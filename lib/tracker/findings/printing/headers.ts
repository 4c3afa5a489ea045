// The values of cookie and authorization headers. Names, attributes and schemes stay, since findings are about them.
import { ANY_QUOTE, closing, endingAt, endOf, matchAt, type Secret, secretBetween } from './values.ts';

const NAME = 'set-cookie2?|cookie|(?:proxy-)?authorization';
const OPENING = `(?:\\[\\s{0,40})?(?<after>${ANY_QUOTE})?`;
const HEADER = new RegExp(
  [
    // As it is sent, or in JSON, a command or a script.
    `(?<before>${ANY_QUOTE})?(?:\\b|(?<=\\\\n|HTTP_))(?<name>${NAME})` +
      `(?:${ANY_QUOTE}(?:,\\s{0,40}"value")?)? {0,20}:(?:\\*\\*)?[ \\t]{0,20}${OPENING}`,
    // In a server's environment, as a debug page shows it.
    `HTTP_(?<variable>${NAME})${ANY_QUOTE}?\\]? ?(?:=>? ?|</td><td[^<>]{0,40}>)(?<assigned>['"])?`,
    `(?<=\\s)(?<option>-b|--cookie)[ =](?<argument>['"])?(?=[\\w.-]{1,100}=)`,
  ].join('|'),
  'gi',
);
/** Unlike a value, a header goes on after an attack. */
const HEADER_ENDS: Record<string, RegExp> = {
  '': /[\r\n]|\\r\\n|\\x0d|<\/td>/g,
  ' ': /\s/g,
  "'": /[\r\n]|(?<!\\|\\')'(?=$|[\r\n,;)}\]]| +(?:[-\\'"]|http))/g,
};
/** From one quoted value of a header to its next. */
const NEXT_IN_LIST = new RegExp(`(${ANY_QUOTE}),\\s{0,40}\\1(?=[\\w.-]{1,200}=)`, 'y');
/** ZAP's evidence of a cookie is the header with the cookie's name alone. */
const BEFORE_NAME_ALONE = /Evidence:\s{1,4}`{3,9}\s{1,2}$/;

const COOKIE_ATTRIBUTE = /^(?:expires|max-age|domain|path|samesite|priority|version|comment)$/i;
/** A comma comes before the next cookie where a tool has joined several headers. */
const COOKIE_NAME = /(?:^|[;,…]) {0,20}([^\s=;,]{1,200})=/g;
/** Quotes at the end are a scanner's probe for an injection. */
const COOKIE_END = endingAt(/'{0,2}(?:;|$)|, ?[\w.-]{1,200}=(?!=|;|$)| …/);
const NAMELESS_COOKIE = /^(?:[^\s=;]+(?=;|$)|[\w+/]{20,}={1,2}$)/;

function cookieValues(header: string, hasAttributes: boolean): Secret[] {
  const secrets = secretBetween(header, 0, NAMELESS_COOKIE.exec(header)?.[0].length ?? 0);
  COOKIE_NAME.lastIndex = 0;
  for (let pair = COOKIE_NAME.exec(header); pair; pair = COOKIE_NAME.exec(header)) {
    if (hasAttributes && pair.index > 0 && COOKIE_ATTRIBUTE.test(pair[1] as string)) continue;
    const start = COOKIE_NAME.lastIndex;
    COOKIE_NAME.lastIndex = endOf(header, start, COOKIE_END);
    for (const secret of secretBetween(header, start, COOKIE_NAME.lastIndex))
      secrets.push({ ...secret, mayBeSetting: true });
  }
  return secrets;
}

/** A known scheme, or any word before a single value. */
const SCHEME =
  /^(?:(?:basic|bearer|digest|negotiate|ntlm|kerberos|oauth|token|api-?key|jwt|dpop|hawk|aws[\w-]{0,30})(?: +|$)|[a-z-]{2,20} +(?=\S+$))/i;
const SENTENCE = /^\p{L}+,? \p{L}+[ ,.]/u;
const [AT_SPACE, AT_END] = [endingAt(/\s/), endingAt()];

function credentials(header: string): Secret[] {
  const start = SCHEME.exec(header)?.[0].length ?? 0;
  const rest = header.slice(start);
  if (SENTENCE.test(rest)) return [];
  const isOneWord = start > 0 && !/^\w{1,50}=[^=\s]/.test(rest);
  return secretBetween(header, start, endOf(header, start, isOneWord ? AT_SPACE : AT_END));
}

/** The secrets of one header, whose value begins `text`. */
function secretsOf(text: string, name: string, quote: string): Secret[] {
  const secrets: Secret[] = [];
  for (let start = 0; ; ) {
    const end = endOf(text, start, HEADER_ENDS[quote] ?? closing(quote));
    const value = text.slice(start, end).trimEnd();
    for (const secret of /cookie/i.test(name) ? cookieValues(value, /^set/i.test(name)) : credentials(value))
      secrets.push({ ...secret, start: start + secret.start, end: start + secret.end });
    const next = matchAt(NEXT_IN_LIST, text, end);
    if (!next) return secrets;
    start = end + next[0].length;
  }
}

export function headerSecrets(text: string): Secret[] {
  return [...text.matchAll(HEADER)].flatMap(({ 0: lead, index, groups = {} }, at, all) => {
    const { before, after, assigned, argument, option } = groups;
    const name = groups.name ?? groups.variable ?? 'cookie';
    const start = index + lead.length;
    const rest = text.slice(start, all[at + 1]?.index);
    const isAfterLabel = BEFORE_NAME_ALONE.test(text.slice(Math.max(0, index - 30), index));
    if (isAfterLabel && /^set/i.test(name) && /^[^\s=;]+\r?\n/.test(rest)) return [];
    return secretsOf(rest, name, after ?? assigned ?? argument ?? before ?? (option ? ' ' : '')).map(
      (secret) => ({ ...secret, start: start + secret.start, end: start + secret.end }),
    );
  });
}
