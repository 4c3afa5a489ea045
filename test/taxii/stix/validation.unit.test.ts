import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toInstant } from '../../../lib/formats/text/timestamp.ts';
import { standardTypes } from '../../../lib/taxii/stix/standard-types.ts';
import { read, stix, UUID } from './entries.ts';

const CREATED = '2024-01-02T03:04:05.000Z';
const REF = `tool--${UUID}`;
const implied = { spec_version: undefined };
const tool = (more = {}) => stix('tool', { name: 'a', ...more });
const indicator = (more = {}) =>
  stix('indicator', { pattern: "[url:value = 'a']", pattern_type: 'stix', ...more });
const extended = (extension_type: string) => ({
  extensions: { [`extension-definition--${UUID}`]: { extension_type } },
});

async function judge(object: object, allowCustomProperties = true) {
  return (await read(JSON.stringify({ objects: [object] }), allowCustomProperties))[0];
}

test.each([
  [
    'modified over created',
    tool({ created: CREATED, modified: '2024-02-29T00:00:00Z' }),
    { version: '2024-02-29T00:00:00.000000Z' },
  ],
  [
    'nanoseconds',
    tool({ modified: '2024-01-02T00:00:00.123456789Z' }),
    { version: '2024-01-02T00:00:00.123456Z' },
  ],
  ['null for modified', tool({ created: CREATED, modified: null }), { versionText: CREATED }],
  ['no timestamps', stix('file', { name: 'a' }), { versionText: '1970-01-01T00:00:00.000000Z' }],
  ['no spec_version', tool(implied), { specVersion: '2.0', specVersionImplied: true }],
  ['a stated 2.0', tool({ spec_version: '2.0' }), { specVersion: '2.0', specVersionImplied: false }],
  [
    'an observable',
    stix('url', { value: 'a', ...implied }),
    { specVersion: '2.1', specVersionImplied: true },
  ],
  ['a custom observable', stix('x-a', implied), { specVersion: '2.1' }],
  ['a custom 2.0 object', stix('x-a', { created: CREATED, ...implied }), { specVersion: '2.0' }],
  ['a 2.0 indicator', indicator({ pattern_type: undefined, ...implied }), {}],
  ['another pattern language', indicator({ pattern_type: 'yara', pattern: 'rule a {}' }), {}],
  ['any UUID', tool({ id: 'tool--ABCDEF00-0000-0000-0000-000000000000' }), {}],
  ['a nameless malware sample', stix('malware', { is_family: false }), {}],
  ['a type named like a built-in', stix('constructor'), {}],
  ['the longest type', stix('x'.repeat(50)), {}],
])('valid: %s', async (_, object, expected) => {
  expect(await judge(object)).toMatchObject({ valid: true, ...expected });
});

test.each([
  ['type is required', { id: REF }],
  ['type must be up to 50 lower-case', stix('Tool')],
  ['type must be up to 50', stix('x'.repeat(51))],
  ['type is "bundle"', stix('bundle')],
  ['id is required', tool({ id: undefined })],
  ['id must be "tool--" and a UUID', tool({ id: `file--${UUID}` })],
  ['id must be', tool({ id: `${REF}\n` })],
  ['id must be', stix('malware', { id: `malware-analysis--${UUID}` })],
  ['spec_version must be the text "2.1" or "2.0"', tool({ spec_version: 2.1 })],
  ['spec_version must be', tool({ spec_version: null })],
  ['modified must be a real timestamp', tool({ modified: '2023-02-29T00:00:00Z' })],
  ['created must be a real timestamp', stix('x-a', { created: 5, modified: CREATED })],
  ['modified must be a real timestamp', tool({ modified: `2024-01-01T00:00:00.${'0'.repeat(50)}Z` })],
  ['valid_until must be a real timestamp', indicator({ valid_until: 'never' })],
  ['name is required', stix('tool')],
  ['name must be text', tool({ name: ['a'] })],
  ['name is required', stix('malware', { is_family: true })],
  ['one of hashes, name is required', stix('file', { size: 1 })],
  ['hashes must be an object', stix('file', { hashes: 'abc' })],
  ['number must be a whole number', stix('autonomous-system', { number: '1' })],
  [
    'target_ref must be a STIX id',
    stix('relationship', { relationship_type: 'uses', source_ref: REF, target_ref: 'b' }),
  ],
  ['pattern is required', indicator({ pattern: undefined })],
  ['pattern_type is required', indicator({ pattern_type: undefined })],
  [
    'pattern is not a valid STIX pattern: expected ":" but found the end at character 6',
    indicator({ pattern: '[oops' }),
  ],
  ['pattern is not a valid', indicator({ pattern: '', pattern_type: undefined, ...implied })],
])('invalid: %s (%#)', async (reason, object) => {
  expect(await judge(object)).toMatchObject({
    valid: false,
    reason: expect.stringContaining(`objects[0]: ${reason}`),
  });
});

test.each([
  ['property "x_score"', tool({ x_score: 1 })],
  ['property "pattern"', tool({ pattern: 'a' })],
  ['type "x-a"', stix('x-a')],
  ['type "x-a"', stix('x-a', extended('property-extension'))],
  ['property "rank"', tool({ rank: 1, ...extended('property-extension') })],
  ['extension "x-a-ext"', stix('file', { name: 'a', extensions: { 'x-a-ext': {} } })],
  ['property "extensions.pdf-ext.x_a"', stix('file', { name: 'a', extensions: { 'pdf-ext': { x_a: 1 } } })],
  ['property "external_references[0].x_a"', tool({ external_references: [{ source_name: 'a', x_a: 1 }] })],
  ['type "x-b"', stix('observed-data', { objects: { 0: { type: 'x-b' } } })],
])('custom: %s (%#)', async (what, object) => {
  expect(await judge(object)).toMatchObject({ valid: true });
  expect(await judge(object, false)).toMatchObject({
    reason: `objects[0]: ${what} is custom, and allow_custom_properties is false`,
  });
});

test.each([
  indicator({
    created: CREATED,
    labels: ['a'],
    kill_chain_phases: [{ kill_chain_name: 'a', phase_name: 'b' }],
  }),
  stix('file', { name: 'a', defanged: true, extensions: { 'pdf-ext': { version: '1.7' } } }),
  tool(extended('property-extension')),
  tool({ rank: 1, ...extended('toplevel-property-extension') }),
  stix('my-type', { anything: 1, ...extended('new-sdo') }),
])('not custom: $type (%#)', async (object) => {
  expect(await judge(object, false)).toMatchObject({ valid: true });
});

test('a version is a real instant that is spelled with Z', async () => {
  const digits = (max: number) => fc.nat(max).map((n) => String(n).padStart(2, '0'));
  const ending = fc.constantFrom('Z', '.5Z', '.123456Z', '.1234567Z', '.Z', '+01:00', '');
  const timestamps = fc
    .tuple(
      fc.constantFrom('0000', '1900', '2024', '9999'),
      digits(13),
      digits(32),
      digits(24),
      digits(60),
      digits(61),
      ending,
    )
    .map(
      ([year, month, day, hour, minute, second, end]) =>
        `${year}-${month}-${day}T${hour}:${minute}:${second}${end}`,
    );
  await fc.assert(
    fc.asyncProperty(timestamps, async (modified) => {
      const entry = await judge(tool({ modified }));
      expect(entry?.valid ? entry.version : undefined).toBe(
        modified.endsWith('Z') ? toInstant(modified.replace('Z', '+00:00')) : undefined,
      );
    }),
    { seed: 4, numRuns: 1000 },
  );
});

test('a value of any kind in any standard property gets a verdict', async () => {
  const values = [null, true, 0, '', [], [null], {}, { a: null }];
  const objects = [...standardTypes].flatMap(([type, { known }]) =>
    [...known].flatMap((property) => values.map((value) => stix(type, { name: 'a', [property]: value }))),
  );
  expect(await read(JSON.stringify({ objects }), false)).toHaveLength(objects.length);
});
