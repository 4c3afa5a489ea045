import { afterEach, beforeEach, expect, test } from 'vitest';
import { YAMLError, YAMLParseError, YAMLWarning } from 'yaml';
import { readYaml } from '../../lib/formats/yaml/read.ts';

// A million of the library's errors take seconds to make if they have stack traces, so count those.
let made = 0;
let traced = 0;
class Counted extends YAMLError {
  constructor(...parts) {
    super(...parts);
    made++;
    if (this.stack.includes('\n')) traced++;
  }
}
const deriveFrom = (base) => [YAMLParseError, YAMLWarning].map((kind) => Object.setPrototypeOf(kind, base));
beforeEach(() => {
  [made, traced] = [0, 0];
  deriveFrom(Counted);
});
afterEach(() => deriveFrom(YAMLError));

const read = (text) => readYaml(Buffer.from(text), 'It', 100_000).value;

test.each([
  ['in a map', `a:\n  - { b: c${'{'.repeat(2000)} }`],
  ['in a list', `a:\n  - [${','.repeat(2000)}]`],
  ['after the document', `a: b\n${'}'.repeat(2000)}`],
])('YAML with a run of faults %s is refused at the first', (_, text) => {
  expect(() => read(text)).toThrow(/^It cannot be read as YAML: line 2: /);
  expect(traced).toBe(0);
  expect(made).toBeLessThan(2 * text.length);
});

test('YAML with a run of warnings makes no stack traces', () => {
  expect(() => read('- !unknown a\n'.repeat(2000))).toThrow(/unsupported tag/);
  expect(traced).toBe(0);
  expect(made).toBeLessThanOrEqual(2000);
  expect(new Error('later').stack).toContain('\n');
});

test('YAML with a run of bad escapes in one token is refused at the first', () => {
  expect(() => read(`a: b\nc: "${'\\q'.repeat(2000)}"`)).toThrow(/line 2: a backslash/);
  expect(made).toBe(1);
  expect(read('|\n"\\q"\n')).toBe('"\\q"\n');
});
