// Passwords as scanners report them in words, and as commands take them.
import { matchAt, type Secret, secretInGroup, secretsMatching } from './values.ts';

/** One word, without the punctuation of its sentence. */
const WORD = /(?!['"`(<•])(\S{1,200}?)(?=[.,;)'"`]{0,3}(?:\s|$))/.source;

const PHRASES = [
  // The value may be on the next line.
  `(?:\\b(?:the|following|default)\\s{1,40}password|\\bcommunity\\s{1,40}(?:string|name)s?) ?:\\s{1,60}(?:- )?(?=\\S{1,200} ?(?:[\\r\\n]|$))${WORD}`,
  `\\b(?:as|user|username) \\S{1,100} (?:with|and) (?:the )?password (?!of |is |that |: )${WORD}`,
  `\\b(?:with|and|using) (?:the )?password (?=[a-z]{0,100}[\\d@#$%!])${WORD}`,
  `\\bcredentials?:? [('"\`]?(?!and/or)[\\w.@\\\\-]{1,60}(?:[:/](?!/)| / )${WORD}`,
].map((phrase) => new RegExp(phrase, 'dgi'));

const COMMANDS = [
  /(?<=\s)(?:-u|--user|--proxy-user)[ =]?['"]?[^\s:'"/]{1,200}:(?!\/\/)([^\s'"`]+)/dg,
  /\b(?:sshpass -p ?|(?:mysql\w{0,5}|mariadb) (?:\S{1,100} ){0,8}?-p)(?:'([^'\n]{1,200})'|"([^"\n]{1,200})"|([^\s'"`]+))/dg,
  // FTP and POP3.
  /^PASS (\S+)\r?$/dgm,
];

const LIST_HEADING = /(?:credentials|accounts?(?:\(s\))?|<password>) ?:?(?= ?\r?\n)/gi;
const LISTED_LOGIN =
  /[\s|*\\_-]{1,80}[^\s:]{1,100}:(?!\/\/)(\S{1,200})(?: - Valid.{0,40})?(?= ?(?:[\r\n]|$))/dy;

/** Lines of `user:password` under a heading. */
function listedPasswords(text: string): Secret[] {
  const secrets: Secret[] = [];
  let at = 0;
  for (const { 0: heading, index } of text.matchAll(LIST_HEADING)) {
    at = Math.max(at, index + heading.length);
    for (let line = matchAt(LISTED_LOGIN, text, at); line; line = matchAt(LISTED_LOGIN, text, at)) {
      secrets.push(...secretInGroup(text, line));
      at += line[0].length;
    }
  }
  return secrets;
}

export function loginSecrets(text: string): Secret[] {
  return [...secretsMatching(text, [...PHRASES, ...COMMANDS]), ...listedPasswords(text)];
}
