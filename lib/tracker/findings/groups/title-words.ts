/** Ways of saying one thing. Earlier lines apply first. */
const SYNONYMS: [RegExp, string][] = [
  [/cross site scripting/g, 'xss'],
  [/cross site request forgery|xsrf/g, 'csrf'],
  [/server side request forgery/g, 'ssrf'],
  [/xml external entit(?:y|ies)(?: injection| attack)?/g, 'xxe'],
  [/cross origin resource sharing/g, 'cors'],
  [/content security policy/g, 'csp'],
  [/strict transport security/g, 'hsts'],
  [/x frame options|frameable|click jacking/g, 'clickjacking'],
  [/\bsqli\b/g, 'sql injection'],
  [/\b(?:os|operating system) command/g, 'command'],
  [/(?:file path|directory) traversal/g, 'path traversal'],
  [/directory (?:browsing|indexing)|browsable (?:web )?director(?:y|ies)/g, 'directory listing'],
  [/\bhttp only\b/g, 'httponly'],
  [/\bsame site\b/g, 'samesite'],
  [/\bssl\b/g, 'tls'],
  [/\b(?:tls|ssl)v(?=\d)/g, 'tls '],
  [/\bpersistent\b/g, 'stored'],
  [/\bcredentials?\b/g, 'password'],
  [/\b(?:clear text|plain ?text|unencrypted)\b/g, 'cleartext'],
  [/\b(?:submission|transmits|transmitted)\b/g, 'transmission'],
  [/\bredirection\b/g, 'redirect'],
  [/\bexpiry\b/g, 'expired'],
  [/\b(?:disclosed|leak(?:s|age)?|exposed|exposure|revealed)\b/g, 'disclosure'],
  [/\b(?:missing or permissive|without|no|not|absence|absent|lack)\b/g, 'missing'],
];

const FILLER = new Set(
  `a an the of in on to for from with is are and or via by based web application server http response header
  flag attribute set enabled enforced implemented present supported allowed detect detected detection found
  identified check scanner report reporting potential potentially possible vulnerable vulnerability`.split(
    /\s+/,
  ),
);

/** These flaws are named both for the attack and for the defence that is missing. */
const ATTACKS = ['clickjacking', 'csrf'];
const DEFENCE = ['missing', 'anti', 'token', 'protection'];

/** One form for singular and plural, which need not be a word. */
function stem(word: string): string {
  if (/^(?:tls|hsts|cors|https)$/.test(word) || word.length < 4) return word;
  return word.replace(/ies?$/, 'y').replace(/(?<=ss)es$|(?<![su])s$/, '');
}

/** The words of a title that carry its meaning, in one spelling, sorted. */
export function titleWords(title: string): string[] {
  let text = title.toLowerCase().replace(/(?:[^\p{L}\p{N}.]|\.(?!\d))+/gu, ' ');
  for (const [pattern, word] of SYNONYMS) text = text.replace(pattern, word);
  const words = new Set(
    text
      .split(' ')
      .map(stem)
      .filter((word) => word && !FILLER.has(word)),
  );
  if (ATTACKS.some((attack) => words.has(attack))) for (const word of DEFENCE) words.delete(word);
  return [...words].sort();
}
