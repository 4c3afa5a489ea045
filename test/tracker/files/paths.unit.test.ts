import { posix, win32 } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Refusal } from '../../../lib/core/refusal.ts';
import { attachmentHeaders } from '../../../lib/tracker/files/download.ts';
import { canonicalPath, nameOf, parentsOf } from '../../../lib/tracker/files/paths.ts';
import { SafeNames } from '../../../runtimes/adapters/safe-names.ts';

const seeded = { seed: 4, numRuns: 1000 };
const pieces = [
  '/',
  '\\',
  '.',
  '..',
  ' ',
  'a',
  'A',
  'é',
  'e\u0301',
  '%2e',
  'C:',
  'nul',
  '.lnk',
  ' (2)',
  '"',
  '😀',
];
const anyText = fc
  .array(
    fc.oneof(
      { weight: 20, arbitrary: fc.constantFrom(...pieces) },
      { weight: 2, arbitrary: fc.string({ unit: 'binary', maxLength: 3 }) },
      { weight: 1, arbitrary: fc.constantFrom('\0', '\r\n', '\ud800', '語'.repeat(80)) },
    ),
  )
  .map((parts) => parts.join(''));

function accepted(text) {
  try {
    return canonicalPath(text);
  } catch (error) {
    expect(error).toBeInstanceOf(Refusal);
    return fc.pre(false);
  }
}

test('an accepted path stays in its folder on any system, and is stable', () => {
  fc.assert(
    fc.property(anyText, (text) => {
      const path = accepted(text);
      expect(canonicalPath(path)).toBe(path);
      expect(posix.join('/top', path)).toBe(path ? `/top/${path}` : '/top');
      expect(win32.join('C:\\top', path)).toMatch(/^C:\\top(\\|$)/);
      expect([...parentsOf(path), path].map(nameOf).join('/')).toBe(path);
    }),
    seeded,
  );
});

test('every spelling of a path gives the same one', () => {
  fc.assert(
    fc.property(anyText, fc.constantFrom('/', '\\', '//', '/./'), (text, separator) => {
      const path = accepted(text);
      expect(canonicalPath(['', ...path.normalize('NFD').split('/'), ''].join(separator))).toBe(path);
    }),
    seeded,
  );
});

test('a step up is refused wherever it stands', () => {
  fc.assert(
    fc.property(anyText, anyText, fc.constantFrom('/../', '\\..\\'), (before, after, step) => {
      expect(() => canonicalPath(before + step + after)).toThrow('must not contain ".."');
    }),
    seeded,
  );
});

test('limits count bytes', () => {
  expect(canonicalPath('語'.repeat(85))).toHaveLength(85);
  expect(() => canonicalPath('語'.repeat(86))).toThrow('255 bytes');
  expect(() => canonicalPath(`${'語'.repeat(85)}/`.repeat(5))).toThrow('1024 bytes');
});

test('any name makes one well-formed header', () => {
  fc.assert(
    fc.property(anyText, (name) => {
      expect(attachmentHeaders(name, 'text/plain')['Content-Disposition']).toMatch(
        /^attachment; filename="[ !#-[\]-~]*"(; filename\*=UTF-8''[\w%.!~-]+)?$/,
      );
    }),
    seeded,
  );
});

test('the names of a revealed copy are plain and distinct', () => {
  fc.assert(
    fc.property(fc.array(anyText.filter(Boolean)), (wanted) => {
      const names = new SafeNames();
      const given = [...wanted, ...wanted].map((name) => names.add(name));
      expect(new Set(given.map((name) => name.normalize().toLowerCase())).size).toBe(given.length);
      for (const name of given) {
        expect(name).not.toMatch(/^$|^\.|[. ]$|[/\\:"\p{C}]|^nul(\.|$)|\.lnk$/iu);
        expect(Buffer.byteLength(name)).toBeLessThanOrEqual(255);
      }
    }),
    seeded,
  );
});
