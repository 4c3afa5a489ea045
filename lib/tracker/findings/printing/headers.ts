// The values of cookie and authorization headers. Names, attributes and schemes stay, since findings are about them.
import { ANY_QUOTE, closing, endingAt, endOf, matchAt, type Secret, secretBetween } from './values.ts';

const HEADER = new RegExp(
  `(?<before>${ANY_QUOTE})?(?:\\b|(?<=\\\\n|HTTP_))(?<name>set-cookie2?|cookie|(?:proxy-)?authorization)` +
    `(?:${ANY_QUOTE}(?:, ?"value")?)? {0,20}:(?:\\*\\*)?[ \\t]{0,20}\\[?(?<after>${ANY_QUOTE})?` +
    `|(?<=\\s)(?:-b|--cookie)[ =](?<argument>['"])?(?=[\\w.-]{1,100}=)`,
  'gi',
);
const SCHEME =
  /(?:basic|bearer|digest|negotiate|ntlm|kerberos|oauth|token|api-?key|jwt|dpop|hawk|ssws|splunk|aws[\w-]{0,30})(?: +|$)/iy;
/** Any other scheme is a word before one long value. */
const OTHER_SCHEME = /[a-z-]{2,20} +(?=\S{12,}$)/iy;
const SENTENCE = /^\p{L}+,? \p{L}+[ ,.]/u;
const COOKIE_ATTRIBUTE = /^(?:expires|max-age|domain|path|samesite|priority|version|comment)$/i;
/** A comma comes before the next cookie where a tool has joined several headers. */
const COOKIE_NAME = /(?:^|[;,…]) *([^\s=;,]{1,200})=/g;
const COOKIE_END = endingAt(/;|, [\w.-]{1,200}=| …|"[,\]}]/);
const AT_SPACE = endingAt(/\s/);

function cookieValues(header: string, hasAttributes: boolean): Secret[] {
  const secrets: Secret[] = [];
  COOKIE_NAME.lastIndex = 0;
  for (let pair = COOKIE_NAME.exec(header); pair; pair = COOKIE_NAME.exec(header)) {
    if (hasAttributes && pair.index > 0 && COOKIE_ATTRIBUTE.test(pair[1] as string)) continue;
    const start = COOKIE_NAME.lastIndex;
    COOKIE_NAME.lastIndex = endOf(header, start, COOKIE_END);
    for (const secret of secretBetween(header, start, COOKIE_NAME.lastIndex))
      secrets.push({ ...secret, mayBeSetting: true });
  }
  // A cookie may have no name.
  return /^[\w+/.%-]{16,}={0,2}$/.test(header) && secrets.length === 0
    ? secretBetween(header, 0, header.length)
    : secrets;
}

function credentials(header: string): Secret[] {
  const scheme = (matchAt(SCHEME, header, 0) ?? matchAt(OTHER_SCHEME, header, 0))?.[0] ?? '';
  const rest = header.slice(scheme.length);
  if (SENTENCE.test(rest)) return [];
  const hasParameters = /^\w{1,50}=[^=\s]/.test(rest);
  return secretBetween(
    header,
    scheme.length,
    hasParameters ? header.length : endOf(header, scheme.length, AT_SPACE),
  );
}

/** Unlike a value, a header goes on after an attack. */
const HEADER_ENDS: Record<string, RegExp> = {
  '': /[\r\n]|\\r\\n|\\x0d/g,
  "'": /[\r\n]|(?<!\\|\\')'(?=$|[\r\n,)}\]]| +(?:[-\\'"]|http))/g,
};

export function headerSecrets(text: string): Secret[] {
  return [...text.matchAll(HEADER)].flatMap((found, at, all) => {
    const { name = 'cookie', before, after, argument } = found.groups as Record<string, string | undefined>;
    const quote = after ?? argument ?? before ?? '';
    const start = found.index + found[0].length;
    const rest = text.slice(start, all[at + 1]?.index);
    const header = rest.slice(0, endOf(rest, 0, HEADER_ENDS[quote] ?? closing(quote))).trimEnd();
    const secrets = /cookie/i.test(name) ? cookieValues(header, /^set/i.test(name)) : credentials(header);
    return secrets.map((secret) => ({ ...secret, start: start + secret.start, end: start + secret.end }));
  });
}
