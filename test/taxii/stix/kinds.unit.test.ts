import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { read, stix, UUID } from './entries.ts';

const [EARLY, LATE] = ['2024-01-02T03:04:05Z', '2024-01-02T03:04:05.5Z'];
const TOOL = `tool--${UUID}`;
const tool = (more: object) => stix('tool', { name: 'a', ...more });
const file = (more: object) => stix('file', { name: 'a', ...more });
const indicator = (more: object) => stix('indicator', { pattern: 'a', pattern_type: 'yara', ...more });
const relationship = (more: object) =>
  stix('relationship', { relationship_type: 'uses', source_ref: TOOL, target_ref: TOOL, ...more });
const observed = (observable: unknown) =>
  stix('observed-data', { spec_version: '2.0', objects: { 0: observable } });

async function reasons(body: string) {
  return (await read(body)).map((entry) => (entry.valid ? 'valid' : entry.reason));
}

test.each([
  [
    'stix-confidence-as-text.json',
    ['objects[0]: confidence must be a whole number from 0 to 100, not "80"', 'valid'],
  ],
  [
    'stix-loose-timestamps.json',
    [expect.stringMatching(/created must be .* with T and Z.* not "2026-03-04 10:00:00"/)],
  ],
])('%s', async (name, expected) => {
  expect(await reasons(readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8'))).toEqual(expected);
});

test.each([
  ['confidence must be a whole number', indicator({ confidence: 'high' })],
  ['confidence must be a whole number from 0 to 100, not 101', tool({ confidence: 101 })],
  ['confidence must be a whole number', stix('x-a', { confidence: 0.5 })],
  ['revoked must be true or false', tool({ revoked: 'false' })],
  ['description must be text', tool({ description: { en: 'a' } })],
  ['labels[1] must be text', tool({ labels: ['a', null] })],
  ['object_marking_refs must be a list', indicator({ object_marking_refs: `marking-definition--${UUID}` })],
  [
    'object_marking_refs[0] must be a STIX id (marking-definition--UUID)',
    file({ object_marking_refs: ['TLP:RED'] }),
  ],
  ['created_by_ref must be a STIX id (identity--UUID)', tool({ created_by_ref: TOOL })],
  ['object_refs[0] must be a STIX id', stix('report', { name: 'a', object_refs: [`${TOOL}0`] })],
  ['external_references[0] must be an object', tool({ external_references: ['a'] })],
  ['external_references[0].external_id must be text', tool({ external_references: [{ external_id: 7 }] })],
  ['kill_chain_phases[0].phase_name must be text', tool({ kill_chain_phases: [{ phase_name: ['a'] }] })],
  ['granular_markings[0].selectors must be a list', tool({ granular_markings: [{ selectors: 'name' }] })],
  ['hashes.sha256 must be 64 hexadecimal digits', file({ hashes: { sha256: 'abcd' } })],
  ['hashes.other must be text', file({ hashes: { other: 1 } })],
  ['hashes must not be empty', file({ hashes: {} })],
  ['hashes has the key "SHA 1"', file({ hashes: { 'SHA 1': 'a' } })],
  ['magic_number_hex must be pairs', file({ magic_number_hex: 'abc' })],
  ['extensions.x-a must be an object', file({ extensions: { 'x-a': 1 } })],
  [
    'extensions.ntfs-ext.alternate_data_streams[0].size must be',
    file({ extensions: { 'ntfs-ext': { alternate_data_streams: [{ size: '1' }] } } }),
  ],
  ['payload_bin must be base64', stix('artifact', { payload_bin: 'abcde' })],
  ['dst_port must be a whole number from 0 to 65535', stix('network-traffic', { dst_port: 65536 })],
  ['latitude must be a number from -90 to 90', stix('location', { latitude: 91 })],
  ['opinion must be one of strongly-disagree', stix('opinion', { opinion: 'yes' })],
  ['definition.tlp must be text', stix('marking-definition', { definition: { tlp: 4 } })],
  ['objects.0 must be an object', observed('a')],
  ['objects.0.accessed must be a real timestamp', observed({ type: 'file', accessed: '2024-01-02' })],
  ['objects.0.src_ref must be text', observed({ type: 'network-traffic', src_ref: 1 })],
  ['valid_from must be a real timestamp', indicator({ valid_from: '2024-01-02T03:04:05' })],
  ['modified must be a real timestamp', tool({ modified: '2024-01-02T03:04:05+00:00' })],
  ['created must be a real timestamp', tool({ created: '2024-01-02t03:04:05z' })],
  ['valid_until must be later than valid_from', indicator({ valid_from: LATE, valid_until: EARLY })],
  ['valid_until must be later', indicator({ valid_from: EARLY, valid_until: EARLY.replace('Z', '.000Z') })],
  ['stop_time must be no earlier than start_time', relationship({ start_time: LATE, stop_time: EARLY })],
  ['last_seen must be no earlier', stix('campaign', { name: 'a', first_seen: LATE, last_seen: EARLY })],
  ['end must be no earlier', stix('network-traffic', { start: LATE, end: EARLY })],
])('invalid: %s (%#)', async (reason, object) => {
  expect(await reasons(JSON.stringify({ objects: [object] }))).toEqual([
    expect.stringContaining(`objects[0]: ${reason}`),
  ]);
});

test.each([
  ['null and empty lists', tool({ confidence: null, labels: [], external_references: [{ url: null }] })],
  ['custom properties of any kind', tool({ x_a: [null], count: 'many', constructor: 1 })],
  ["another type's property on a custom type", stix('x-a', { name: 1, first_seen: 'long ago' })],
  ['times of different precision', indicator({ valid_from: EARLY, valid_until: LATE })],
  ['a relationship of one moment', relationship({ start_time: EARLY, stop_time: EARLY })],
  ['modified before created', tool({ created: LATE, modified: EARLY })],
  ['references by key inside observed data', observed({ type: 'network-traffic', src_ref: '1' })],
  ['known and unknown hashes', file({ hashes: { MD5: 'aB'.repeat(16), SSDEEP: '3:a:b' } })],
  ['base64 in lines', stix('artifact', { payload_bin: 'YWJj\r\nZA==' })],
])('valid: %s', async (_, object) => {
  expect(await reasons(JSON.stringify({ objects: [object] }))).toEqual(['valid']);
});
