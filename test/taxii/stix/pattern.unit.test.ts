import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_PATTERN_DEPTH, MAX_PATTERN_LENGTH, parsePattern } from '../../../lib/taxii/patterns/parse.ts';
import { PatternError } from '../../../lib/taxii/patterns/tokens.ts';

test('returns each comparison in order', () => {
  expect(
    parsePattern(`[file:hashes.'SHA-256' == 'ab' AND (x-a:b[*].'*'[-1] NOT IN (1, 'c') OR NOT EXISTS file:size)]
      FOLLOWEDBY [url:value <> 'd']`),
  ).toMatchObject([
    {
      objectType: 'file',
      path: ['hashes', 'SHA-256'],
      operator: '=',
      negated: false,
      values: [{ kind: 'string', text: 'ab' }],
    },
    {
      objectType: 'x-a',
      path: ['b', { index: '*' }, '*', { index: -1 }],
      operator: 'IN',
      negated: true,
      values: [
        { kind: 'integer', text: '1' },
        { kind: 'string', text: 'c' },
      ],
    },
    { objectType: 'file', path: ['size'], operator: 'EXISTS', negated: true, values: [] },
    {
      objectType: 'url',
      path: ['value'],
      operator: '!=',
      negated: false,
      values: [{ kind: 'string', text: 'd' }],
    },
  ]);
});

test.each([
  ["'C:\\\\a\\'s ] /*'", 'string', "C:\\a's ] /*"],
  ['9007199254740993', 'integer', '9007199254740993'],
  ['-.5', 'float', '-.5'],
  ['false', 'boolean', 'false'],
  ["'true'", 'string', 'true'],
  ["t'2016-12-31T23:59:60.1Z'", 'timestamp', '2016-12-31T23:59:60.1Z'],
  ["h'ffD8'", 'hex', 'ffD8'],
  ["b'YQ=='", 'binary', 'YQ=='],
])('reads the literal %s', (literal, kind, text) => {
  expect(parsePattern(`[a:b=${literal}]`)[0]?.values).toEqual([{ kind, text }]);
});

test.each([
  ['[a:b<1 OR a:b<=+1 OR a:b>1.5 OR a:b NOT>=0]', 4],
  ["[a:b LIKE 'c%' AND a:b NOT MATCHES '^c' AND a:b ISSUBSET '10.0.0.0/8' AND a:b ISSUPERSET '::1']", 4],
  ['[a:b IN ()] OR [EXISTS a:b]', 2],
  ['(([a:b=1] AND [a:b=2]) WITHIN 1.5 SECONDS) REPEATS 5 TIMES WITHIN 9 SECONDS', 2],
  ["[a:b=1] START t'2024-01-01T00:00:00Z' STOP t'2024-01-02T00:00:00Z'", 1],
  ["[a:b=1] START '2024-01-01T00:00:00Z' STOP '2024-01-02T00:00:00Z'", 1],
  ['\u00a0[ a : b /* c */ = // d\r\n 1 ]\n', 1],
  [`${'('.repeat(MAX_PATTERN_DEPTH)}[a:b=1]${')'.repeat(MAX_PATTERN_DEPTH)}`, 1],
  [`[${'a:b=1 OR '.repeat(20_000)}a:b=1]`, 20_001],
])('accepts pattern %#', (pattern, count) => {
  expect(parsePattern(pattern)).toHaveLength(count);
});

test.each([
  ['expected "[" or "(" but found the end at character 1', ''],
  ['expected an object type but found "]" at character 2', '[]'],
  ['in single quotes if it has a hyphen) but found "SHA-256" at character 14', "[file:hashes.SHA-256 = 'a']"],
  ['expected a comparison operator', "[a:b '=' 1]"],
  ['expected a value but found "c"', '[a:b = c]'],
  ['unexpected "\\"" at character 8', '[a:b = "c"]'],
  ['unclosed string at character 8', "[a:b = 'c]"],
  ['a backslash must be doubled or come before a quote at character 11', "[a:b = 'C:\\d']"],
  ['expected AND, OR or "]" but found "and"', '[a:b = 1 and a:b = 2]'],
  ['but found "FOLLOWEDBY"', '[a:b = 1 FOLLOWEDBY a:b = 2]'],
  ['but found "7"', '[a:b = 07]'],
  ['a value that can be ordered', '[a:b > true]'],
  ['a string in single quotes', '[a:b LIKE 1]'],
  ['expected "EXISTS"', '[NOT a:b = 1]'],
  ['expected a value', '[a:b IN (1,)]'],
  ['an index or "*"', '[a:b[c] = 1]'],
  ['a real timestamp', "[a:b = t'2023-02-29T00:00:00Z']"],
  ['pairs of hex digits', "[a:b = h'f']"],
  ['base64', "[a:b = b'YQ=']"],
  ['a number of seconds', '[a:b = 1] WITHIN -1 SECONDS'],
  ['a whole number of times', '[a:b = 1] REPEATS 1.5 TIMES'],
  ['a timestamp such as', "[a:b = 1] START 'now' STOP 'later'"],
  ['or the end but found "["', '[a:b = 1] [a:b = 2]'],
  ['unclosed comment', '[a:b = 1] /*/'],
  [`more than ${MAX_PATTERN_DEPTH} nested`, `[${'('.repeat(100_000)}`],
  [`limit of ${MAX_PATTERN_LENGTH} characters`, ' '.repeat(MAX_PATTERN_LENGTH + 1)],
])('refuses with: %s', (message, pattern) => {
  expect(() => parsePattern(pattern)).toThrow(message);
});

test('any string comes back from its literal', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."'\\a\n]$é🔥") }), (text) => {
      expect(parsePattern(`[a:b = '${text.replace(/['\\]/g, '\\$&')}']`)[0]?.values[0]?.text).toBe(text);
    }),
    { seed: 5 },
  );
});

test('a damaged pattern parses or gives a position within it', () => {
  const sound = "([a:b[*].'c' NOT IN (1, h'ff') OR EXISTS a:b] AND [a:b > -1.5]) WITHIN 5 SECONDS /* d */";
  fc.assert(
    fc.property(fc.nat(sound.length), fc.nat(9), fc.string({ maxLength: 3 }), (at, removed, added) => {
      const pattern = sound.slice(0, at) + added + sound.slice(at + removed);
      try {
        parsePattern(pattern);
      } catch (error) {
        expect(error).toBeInstanceOf(PatternError);
        expect((error as PatternError).position).toBeLessThanOrEqual(pattern.length + 1);
      }
    }),
    { seed: 6, numRuns: 1000 },
  );
});

test.each([
  [`[file:hashes.MD5 = 'a' AND file:hashes.'SHA-256' = 'b' AND file:size = 5]`, ['b']],
  [`[(file:hashes.MD5 = 'a' AND file:hashes.SHA256 = 'b') AND file:hashes.'SHA-1' = 'c']`, ['b']],
  [`[(file:hashes.MD5 = 'a' AND file:hashes.SHA256 = 'b') AND file:name = 'c']`, []],
  [`[file:hashes.MD5 != 'a' AND file:hashes.'SHA-256' = 'b']`, []],
  [`[file:hashes.'SHA-256' = 'a' AND file:hashes.'SHA-256' = 'b']`, []],
  [`[file:hashes.MD5 = 'a'] AND [file:hashes.'SHA-256' = 'b']`, []],
  [`[file:hashes.MD5 = 'a' AND file:hashes.'SHA-256' = 'b'] REPEATS 2 TIMES`, []],
])("a SHA-256 settles only its own file's other hashes and size: %s", (pattern, alone) => {
  const values = parsePattern(pattern).flatMap((comparison) => (comparison.alone ? comparison.values : []));
  expect(values.map(({ text }) => text)).toEqual(alone);
});
