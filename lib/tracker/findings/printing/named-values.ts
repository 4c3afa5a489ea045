// Values that their name gives away: in headers, query strings, forms, JSON, XML and a tool's output.
import { secrecyOf } from './names.ts';
import {
  ANY_QUOTE,
  AT_LINE_END,
  closing,
  endingAt,
  endOf,
  matchAt,
  type Secret,
  secretBetween,
} from './values.ts';

/** Markdown puts a backslash before some underscores. */
const NAME = /%[\da-f]{2}|[a-z_][\w-]*(?:\\_[\w-]*)*/gi;
/** What must follow a doubtful name: a long run with a digit before a letter, and no algorithm's name. */
const RANDOM_VALUE = /['"]? ?[:=>] ?['"]?(?!sha\d|md5)(?=[\w%+/.-]{16})[\w%+/.-]{0,40}?\d[a-z][a-z\d]{6}/iy;
/** In a URL these doubtful names need no long value. */
const SESSION_PARAMETER = /(?<=[?&;](?:sid|auth|ticket|sig))=[\w%+/.-]{6}/iy;

const NAME_END = `(?:${ANY_QUOTE}|\\*\\*)?(?:\\\\?\\]|%5d)?`;
const sticky = (source: string): RegExp => new RegExp(source, 'iy');

/** What may follow a name, up to its value, and what ends that value. A quote that opens the value ends it too. */
const FORMS: { lead: RegExp; ending?: RegExp; applies?: (before: string, value: string) => boolean }[] = [
  // <input name="password" value="x">, and a list of names and values in JSON.
  {
    lead: sticky(
      `\\]?${ANY_QUOTE}(?:[^<>{}\\n]{0,200}? (?:value|content)=|,\\s{0,40}"value": ?)(${ANY_QUOTE})`,
    ),
    applies: (before) => /(?:name|key|id|type)\\?"?[=:] ?\S{0,60}$/i.test(before),
  },
  // ZAP names a parameter in brackets, and may give its value alone as the evidence.
  {
    lead: /`?\)\s{1,4}Evidence:\s{1,4}(?:`{3,9}\s{1,2})?(?=(?=[^\s\d]{0,99}\d)[\w%+/.:-]{8,2000}={0,2}\r?\n)/y,
  },
  // A part of a multipart form.
  {
    lead: /\]?"\r?\n(?:content-[^\n]{1,200}\n){0,3}\r?\n/iy,
    applies: (before) => /name="\S{0,60}$/.test(before),
  },
  {
    lead: /(?: [^<>\n]{0,200})?>(?:\s{1,40}(?=[^<]{0,500}<[/!]))?(?:<!\[CDATA\[)?/y,
    ending: endingAt(/\\?<|\]\]>/),
    applies: (before) => /<(?:\w{1,20}:)?$/.test(before),
  },
  // "password": "x", password = 'x' and 'password' => 'x'.
  { lead: sticky(`${NAME_END} {0,40}(?:=>|[:=]|%3a)(?:\\*\\*)?[ \\t]{0,40}\\[?(${ANY_QUOTE})`) },
  // define('DB_PASSWORD', 'x').
  { lead: sticky(`${ANY_QUOTE}, ?(${ANY_QUOTE})`), applies: (before) => /\w\( ?['"]$/.test(before) },
  { lead: sticky(`${ANY_QUOTE} ?: ?(?=\\d{4})`), ending: endingAt(/\D/) },
  // A query string or a form, also inside another URL.
  {
    lead: /(?:\\?\]|%5d)?=(?!=)/iy,
    ending: endingAt(/&|[\s"]|\\"|\\?<\/?[a-z]+[ />]|'(?![\w\\])|;(?:$|\s|[\w ]{1,30}=)|\?\w{1,50}=/),
    applies: (_, value) => !isCode(value),
  },
  { lead: /%3d/iy, ending: endingAt(/%26|[&\s"'<]/) },
  // A header in a command, which ends with the quote before its name.
  { lead: /(?<=(['"])[\w-]{1,100}): ?/y, applies: (before) => /(?:-H|--header)[ =]?['"]$/.test(before) },
  // "Password : x" as a line of its own.
  {
    lead: /(?:\*\*)?[ \t.]{0,40}[:=](?:\*\*)?[ \t]{0,40}/y,
    applies: (before, value) =>
      /(?:^|\n)[ \t|>*+-]{0,40}(?:[\w.-]{1,30}[ .]){0,2}$/.test(before) &&
      !isCode(value) &&
      !isSentence(value),
  },
  // The same inside a sentence, or as an option of a command.
  {
    lead: /(?:\*\*)? ?:(?:\*\*)? | = /y,
    ending: endingAt(/[,;.)]?(?:\s|$)/),
    applies: (_, value) => !isCode(value) && !/^\p{L}+,? \p{Ll}+\b(?! ?[:=])/u.test(value),
  },
  {
    lead: sticky(` (?:is |of |was )?(${ANY_QUOTE})(?=[^\\s,.)>])`),
    applies: (before) => /(?:^|[\s-])$/.test(before),
  },
  { lead: / (?!-)/y, ending: endingAt(/\s/), applies: (before) => /(?:^|\s)--$/.test(before) },
];

/** Scripts and pages assign to such names too. */
function isCode(value: string): boolean {
  return /^(?:[\w$.]{1,60}\([\w$.,'"]{0,60}\)|(?:this|window|document|[a-z])\.[a-z]|(?:null|true|false|![01]|[a-z])[,;)}]|(?:function|new|void) |\\?<\/?[a-z]+[ />]|[{[]\s|&nbsp;)/.test(
    value,
  );
}

function isSentence(value: string): boolean {
  return (
    /^\p{L}+,? /u.test(value) &&
    / (?:the|an?|of|is|are|to|not|be|for|and|at|in) /.test(value.split('\n', 1)[0] as string)
  );
}

/** How far the text around a name is read to tell what it is. */
const CONTEXT_LENGTH = 120;

/** Where the value after a name lies, if one follows. */
function valueAfter(
  text: string,
  nameStart: number,
  nameEnd: number,
): [start: number, end: number] | undefined {
  const before = text.slice(Math.max(0, nameStart - CONTEXT_LENGTH), nameStart);
  if (before.endsWith('etc/')) return undefined;
  for (const { lead, ending, applies } of FORMS) {
    const found = matchAt(lead, text, nameEnd);
    if (!found) continue;
    const start = nameEnd + found[0].length;
    if (applies && !applies(before, text.slice(start, start + CONTEXT_LENGTH))) continue;
    const quote = found[1];
    // In href="/reset?token=" the quote closes the link.
    if (quote && /^=.$/.test(found[0]) && /[?&]$/.test(before) && /[\s>+]/.test(text[start] ?? ''))
      return undefined;
    return [start, endOf(text, start, quote ? closing(quote) : (ending ?? AT_LINE_END))];
  }
  return undefined;
}

export function namedSecrets(text: string): Secret[] {
  const secrets: Secret[] = [];
  NAME.lastIndex = 0;
  for (let name = NAME.exec(text); name; name = NAME.exec(text)) {
    const secrecy = secrecyOf(name[0]);
    if (!secrecy) continue;
    const isTelling = (value: RegExp): unknown => matchAt(value, text, NAME.lastIndex);
    if (secrecy === 'if_random' && ![RANDOM_VALUE, SESSION_PARAMETER].some(isTelling)) continue;
    const value = valueAfter(text, name.index, NAME.lastIndex);
    if (!value) continue;
    secrets.push(...secretBetween(text, ...value));
    NAME.lastIndex = value[1];
  }
  return secrets;
}
