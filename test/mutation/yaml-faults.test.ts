import { afterEach, beforeEach, expect, test } from 'vitest';
import { YAMLError, YAMLParseError, YAMLWarning } from 'yaml';
import { readYaml } from '../../lib/formats/yaml/read.ts';

// A million of the library's errors take seconds to make, so count them as they are constructed.
let made = 0;
class Counted extends YAMLError {
  constructor(...parts) {
    super(...parts);
    made++;
  }
}
const deriveFrom = (base) => [YAMLParseError, YAMLWarning].map((kind) => Object.setPrototypeOf(kind, base));
beforeEach(() => {
  made = 0;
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
  expect(made).toBeLessThan(10);
});

test('YAML with a run of warnings keeps none', () => {
  expect(() => read('- !unknown a\n'.repeat(2000))).toThrow(/unsupported tag/);
  expect(made).toBe(0);
});
