/** Repeatable choices: the same text gives the same sequence. */
export function randomFrom(seed: string) {
  let state = [...seed].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 0x01000193), 7);
  function below(limit: number) {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return Math.floor((((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32) * limit);
  }
  return { below, pick: (items) => items[below(items.length)], oneIn: (odds: number) => below(odds) === 0 };
}

const ODD_WORDS = [
  ...[
    '',
    ' ',
    '\0',
    '\r',
    '\n',
    '\t',
    '\x1b',
    '\x7f',
    '\ud800',
    '\ufeff',
    '\uffff',
    '\u2028',
    'İ',
    'ß',
    '😀',
  ],
  ...'< > </ /> <!-- <![CDATA[ ]]> <? & &#0; &#xD800; &#x110000; &amp; xmlns:a="" { } [ ] {{ }}'.split(' '),
  ...'" \' ` \\ \\u0000 \\ud800 % %00 %ff %s $& , : ; | ( ) * *a &a ! # - . .. / // @ = ? _ ~'.split(' '),
  ...'0 -0 -1 0.5 1e999 NaN 0x10 256 65536 2147483648 9007199254740993 253402300800 null true'.split(' '),
  ...'__proto__ constructor toString length :: ::ffff:0:0 xn-- 0000-00-00 2023-02-29 infinity'.split(' '),
  ...['0001-01-01T00:00:00+23:59', '9999-12-31T23:59:60.9999999-23:59', '9999-12-31', '9'.repeat(30)],
];
const ODD_VALUES = [
  ...[null, true, false, 0, -1, 0.5, 65_536, 2 ** 31, 2 ** 53, 1e308],
  ...[[], [null], [[]], ['\0'], {}, { '\0': '\ud800' }, { toString: 1, valueOf: 1 }, { length: 1e9 }],
  JSON.parse('{"__proto__": {"a": 1}}'),
  JSON.parse(`${'['.repeat(300)}${']'.repeat(300)}`),
];

function spanIn(random, text: string) {
  const start = random.below(text.length + 1);
  if (random.oneIn(2)) return [start, start + random.below(random.pick([2, 4, 20, 200]))];
  // A whole word, value or element leaves the syntax around it intact, so the change gets further.
  const shape = random.pick([/\w+/g, /(?<=[">])[^"<>]+(?=["<])/g, /<([\w:]+)[^<>]*(\/>|>[^<]*<\/\1>)|.+\n/g]);
  const found = shape.exec(text.slice(start, start + 1000));
  return found ? [start + found.index, start + found.index + found[0].length] : [start, start];
}

/** One to three edits. `spell` gives the form in which a word is put in. */
export function mutateText(random, seed: string, spell = (word: string) => word) {
  let text = seed;
  for (let edits = random.pick([1, 1, 2, 3]); edits > 0; edits--) {
    const [start, end] = spanIn(random, text);
    const part = text.slice(start, end);
    const word = spell(random.pick(ODD_WORDS));
    const repeated = (unit: string) =>
      unit.repeat(random.pick([300, 3000, 3000, 40_000]) / (unit.length || 1));
    const replacement = random.pick([
      () => '',
      () => word,
      () => word,
      () => word + part,
      () => part + part,
      () => String.fromCharCode(random.below(256)),
      () => seed.slice(...spanIn(random, seed)),
      () => repeated(random.oneIn(2) ? part : word),
    ])();
    text = text.slice(0, start) + (random.oneIn(30) ? '' : replacement + text.slice(end));
  }
  return text;
}

/** Changes, drops or repeats one member of a JSON value, at any depth. */
export function mutateValue(random, value) {
  if (typeof value === 'string' && !random.oneIn(3))
    return random.oneIn(3) ? random.pick(ODD_WORDS) : mutateText(random, value);
  const entries = value && typeof value === 'object' ? Object.entries(value) : [];
  if (entries.length === 0 || random.oneIn(12)) return structuredClone(random.pick(ODD_VALUES));
  const at = random.below(entries.length);
  const [key, member] = entries[at];
  if (random.oneIn(10)) entries.splice(at, 1);
  else if (random.oneIn(9)) entries.push([mutateText(random, key), member]);
  else entries[at] = [key, mutateValue(random, member)];
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** A changed file. An object stands for its JSON, and mostly stays JSON. */
export function mutateFile(random, seed): Buffer {
  if (seed.constructor === Object || Array.isArray(seed)) {
    if (random.oneIn(4)) return mutateFile(random, JSON.stringify(seed));
    return Buffer.from(JSON.stringify(mutateValue(random, seed)));
  }
  const asBytes = (content) => Buffer.from(content).toString('latin1');
  const bytes = Buffer.from(mutateText(random, asBytes(seed), asBytes), 'latin1');
  return typeof seed === 'string' && random.oneIn(30) ? Buffer.from(`\ufeff${bytes}`, 'utf16le') : bytes;
}
