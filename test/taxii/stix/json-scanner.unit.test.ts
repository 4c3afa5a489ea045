import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Refusal } from '../../../lib/core/refusal.ts';
import { MAX_JSON_DEPTH } from '../../../lib/formats/json/bounds.ts';
import { JsonScanner, MAX_NUMBER_LENGTH } from '../../../lib/formats/json/byte-scanner.ts';

const encode = (text: string) => new TextEncoder().encode(text);
const parse = (bytes: Uint8Array) =>
  JSON.parse(new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes));

/** Builds the document again from the spans alone, or gives the refusal. */
function scan(bytes: Uint8Array, chunkSize = bytes.length) {
  const keys: string[] = [];
  const levels: [string, unknown][][] = [];
  const scanner = new JsonScanner('The file', {
    key(depth, start, end) {
      keys[depth] = parse(bytes.subarray(start, end));
    },
    value(depth, start, end) {
      const [inner = []] = levels.splice(depth + 1);
      const opener = String.fromCharCode(bytes[start] ?? 0);
      let value = parse(bytes.subarray(start, end));
      if (opener === '[') value = inner.map(([, item]) => item);
      if (opener === '{') value = Object.fromEntries(inner);
      levels[depth] ??= [];
      levels[depth].push([keys[depth] ?? '', value]);
    },
  });
  try {
    for (let at = 0; at < bytes.length; at += chunkSize) scanner.write(bytes.slice(at, at + chunkSize));
    scanner.end();
    return { value: levels[0]?.[0]?.[1] };
  } catch (error) {
    if (error instanceof Refusal) return { refusal: error.message };
    throw error;
  }
}

function expectAgreement(bytes: Uint8Array, chunkSize: number) {
  const whole = scan(bytes);
  expect(scan(bytes, chunkSize)).toEqual(whole);
  let expected: object;
  try {
    expected = { value: parse(bytes) };
  } catch {
    expected = { refusal: expect.any(String) };
  }
  expect(whole).toEqual(expected);
}

const documents = fc
  .tuple(
    fc.jsonValue({ stringUnit: 'binary', maxDepth: 3 }),
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom('', '\t', '\r\n '),
  )
  .map(([unicode, ascii, indent]) => encode(JSON.stringify([unicode, ascii], null, indent)));
const chunkSizes = fc.integer({ min: 1, max: 9 });

test('finds every value of a document, however it is cut', () => {
  fc.assert(fc.property(documents, chunkSizes, expectAgreement), { seed: 1, numRuns: 500 });
});

test('accepts a damaged document exactly when JSON.parse does', () => {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...encode('{}[]",:\\ue.-+0 \n')));
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.array(byte, { maxLength: 2 })), {
    minLength: 1,
    maxLength: 2,
  });
  fc.assert(
    fc.property(documents, edits, chunkSizes, (document, changes, chunkSize) => {
      const bytes = [...document];
      for (const [at, removed, added] of changes) bytes.splice(at % (bytes.length + 1), removed, ...added);
      expectAgreement(Uint8Array.from(bytes), chunkSize);
    }),
    { seed: 2, numRuns: 3000 },
  );
});

test('judges each byte in a string, and the edges of UTF-8, as JSON.parse does', () => {
  const inString = (...bytes: number[]) =>
    expectAgreement(Uint8Array.of(0x22, ...bytes, 0x61, 0x61, 0x61, 0x22), 1);
  for (let byte = 0; byte < 256; byte++)
    for (const before of ['', 'a', 'aa', 'aaa', '\\', '\\u']) inString(...encode(before), byte);
  for (const lead of [0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xed, 0xef, 0xf0, 0xf1, 0xf4, 0xf5])
    for (const second of [0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0])
      for (const rest of [[], [0x80], [0xbf, 0xbf]]) inString(lead, second, ...rest);
});

test.each([
  ['', 'it is empty'],
  ['{"a": [1, 2', 'it ends early (line 1, byte 12)'],
  ['{"a": "b', 'it ends early'],
  ['{\n"a": 1,\n}', 'expected a quoted key but found "}" (line 3, byte 11)'],
  ['[1 2]', 'expected "," or "]" but found "2"'],
  ['[1}', 'expected "," or "]" but found "}"'],
  ['{"a" 1}', 'expected ":"'],
  ['{} {}', 'expected the end of the document'],
  ['[NaN]', '"NaN" is not a value (line 1, byte 2)'],
  ['01', '"01" is not a value'],
  ['["C:\\Windows"]', 'bad backslash escape'],
  ['["a\nb"]', 'raw line break'],
  ['['.repeat(MAX_JSON_DEPTH + 1), `more than ${MAX_JSON_DEPTH} levels`],
  ['1'.repeat(MAX_NUMBER_LENGTH + 1), `more than ${MAX_NUMBER_LENGTH} characters`],
])('refusal %# names the cause and place', (text, cause) => {
  expect(scan(encode(text)).refusal).toContain(cause);
});

test('accepts the deepest nesting allowed', () => {
  expectAgreement(encode('['.repeat(MAX_JSON_DEPTH) + ']'.repeat(MAX_JSON_DEPTH)), 7);
});
