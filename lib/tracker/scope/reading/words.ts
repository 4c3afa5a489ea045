const IPV4 = String.raw`\d{1,3}(?:\.\d{1,3}){3}`;
const ADDRESS = String.raw`(?:${IPV4}|[\da-f]{0,4}(?::[\da-f]{0,4}){2,7})`;
const START = String.raw`(?<![\w.:/])`;

/** Each makes one word of a range that was written with spaces. */
const JOINS: [RegExp, string][] = [
  [
    new RegExp(
      String.raw`${START}(${IPV4}) ?[ /(] ?(?:(?:subnet |net)?mask:? ?)?((?:255\.\d{1,3}|0\.0)(?:\.\d{1,3}){2})\)?`,
      'gi',
    ),
    '$1/$2',
  ],
  [new RegExp(String.raw`${START}(${ADDRESS}) ?/ ?(\d{1,3})(?!\.?\d)`, 'gi'), '$1/$2'],
  [new RegExp(String.raw`\bbetween (${ADDRESS}) and (${ADDRESS})`, 'gi'), '$1-$2'],
  [
    new RegExp(
      String.raw`${START}(${ADDRESS}) ?(?:-+>?|[→~]|\bto\b|\bthrough\b|\.{2,3}) ?(${ADDRESS})`,
      'gi',
    ),
    '$1-$2',
  ],
  [new RegExp(String.raw`${START}(${IPV4}) ?(?:-|to|through) ?\.?(\d{1,3})(?!\.?[\w-])`, 'gi'), '$1-$2'],
];

/** A URL and nmap's lists of octets keep their commas. */
const WORD =
  /\b[a-z]{2,5}:\/\/(?:(?![,;|][a-z]{2,5}:\/\/)[^\s<>"])+|(?<![\w.*-])(?:[\d*-]+(?:,[\d-]+)*\.){3}[\d*-]+(?:,[\d-]+)*(?:\/\d+)?(?![^\s,;|()<>"!.]|\.\w)|[^\s,;|()<>"!]+/gi;
/** `Hosts:192.0.2.1` is a word and a value. */
const LEAD = /^(?![\da-f]{1,4}:)\p{L}[\p{L}-]*[:=](?!\/\/|\d+$)/iu;
const ADDRESS_LIKE =
  /\d\.[\w*,-]+\.[\w*,-]+[./]|^\d+\.\d+\.\d{1,3}$|^\.\d{1,3}$|^\d+\.\d+\/\d|[\da-f]::|::[\da-f/]|(:[\da-f]+){3}/i;
const NAME_LIKE = /[^.]\.\p{L}[\p{L}\d-]/u;
const FILE_NAME =
  /^[^/]+\.(txt|csv|tsv|lst|list|xlsx?|docx?|pptx?|pdf|xml|json|ya?ml|html?|php|aspx?|js|png|jpe?g|gif|exe|apk|ipa|log|conf|msg|eml|gz)$/i;

export const ONE_WORD = /^[\p{L}\p{N}_-]+$/u;

export interface Words {
  /** What looks like an address, a range, a name or a URL, whether or not it is one. */
  values: string[];
  /** The text around them. */
  rest: string;
}

function withoutPunctuation(word: string): string {
  const isUrl = word.includes('://');
  let end = word.length;
  while (end > 0) {
    const sign = word.charAt(end - 1);
    const isOwn =
      (sign === ')' && word.includes('(')) || (sign === ':' && word.charAt(end - 2) === ':' && !isUrl);
    if (isOwn || !`'\`.,;?!:)`.includes(sign)) break;
    end--;
  }
  return word
    .slice(0, end)
    .replace(/^['`]+/, '')
    .replace(/^(\*\*?)([^.*].*)\1$/, '$2')
    .replace(/^\[([^:]*)\]$/, '$1');
}

function isValueLike(word: string): boolean {
  if (word.includes('://')) return true;
  if (word.includes('@') || FILE_NAME.test(word)) return false;
  return ADDRESS_LIKE.test(word) || NAME_LIKE.test(word);
}

/** Finds the values in a cell by their shape. The words around them are left for a person to interpret. */
export function readWords(cell: string): Words {
  const text = JOINS.reduce(
    (joined, [pattern, word]) => joined.replace(pattern, word),
    cell.replace(/[^\S\n]+/g, ' '),
  );
  const values: string[] = [];
  const rest = text.replace(WORD, (typed) => {
    const lead = LEAD.exec(typed)?.[0] ?? '';
    const word = withoutPunctuation(typed.slice(lead.length));
    if (!isValueLike(word)) return typed;
    values.push(word);
    return `${lead} ${typed.endsWith('?') && !word.includes('://') ? '?' : ''}`;
  });
  return { values, rest: /[^\s,;|"'`<>().]/.test(rest) ? rest.replace(/\s+/g, ' ').trim() : '' };
}
